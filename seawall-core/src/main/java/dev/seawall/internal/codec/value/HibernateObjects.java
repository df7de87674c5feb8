package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Looks behind Hibernate's proxies and collections without loading them, and without depending on Hibernate. */
public final class HibernateObjects {
    private static final String COLLECTION = "org.hibernate.collection.spi.PersistentCollection";
    private static final Set<String> LAZY = Set.of("org.hibernate.proxy.HibernateProxy", COLLECTION);
    private static final Set<String> ENHANCED = Set.of("org.hibernate.engine.spi.PersistentAttributeInterceptable");

    /** Holds only the JDK's objects for the JDK's classes, which must not keep this class's loader alive. */
    private static final ClassValue<Optional<HibernateObjects>> OF_LAZY_CLASSES = Classes.memoized(
            type -> implementsAny(type, LAZY) ? Optional.of(new HibernateObjects(type)) : Optional.empty());

    private final Method isInitialized;
    private final Method isPropertyInitialized;
    private final Method unproxy;
    private final @Nullable Method getRole;

    /** Binds to the Hibernate that made a proxy or a collection, or enhanced a class. */
    HibernateObjects(Class<?> type) {
        try {
            Class<?> hibernate = Class.forName("org.hibernate.Hibernate", true, type.getClassLoader());
            isInitialized = hibernate.getMethod("isInitialized", Object.class);
            isPropertyInitialized = hibernate.getMethod("isPropertyInitialized", Object.class, String.class);
            unproxy = hibernate.getMethod("unproxy", Object.class);
            getRole = implementsAny(type, Set.of(COLLECTION)) ? type.getMethod("getRole") : null;
        } catch (ReflectiveOperationException e) {
            throw failed(e);
        }
    }

    /** Whether it is one of the proxies or collections that Hibernate loads on first use. */
    public static boolean isLazy(Class<?> type) {
        return OF_LAZY_CLASSES.get(type).isPresent();
    }

    /** Whether it is a proxy for an entity, and not a collection. */
    public static boolean isEntityProxy(Class<?> type) {
        return isLazy(type) && of(type).getRole == null;
    }

    static HibernateObjects of(Class<?> lazy) {
        return OF_LAZY_CLASSES.get(lazy).orElseThrow();
    }

    static boolean isUnloaded(Object object) {
        return isLazy(object.getClass()) && !(Boolean) call(of(object.getClass()).isInitialized, object);
    }

    /** Returns any other object as it is, and for a lazy one what is behind it, or null if that is not loaded. */
    public static @Nullable Object ifLoaded(Object object) {
        if (!isLazy(object.getClass())) {
            return object;
        }
        return isUnloaded(object) ? null : of(object.getClass()).loaded(object);
    }

    /** Returns any other object as it is, and for a proxy its entity, which this loads as any call of the proxy would. */
    public static Object unproxied(Object object) {
        return isEntityProxy(object.getClass()) ? call(of(object.getClass()).unproxy, object) : object;
    }

    /** Returns the id of a proxy's entity, or that of a collection's owner, without loading either. */
    public static Object identifierOf(Object lazy) {
        return of(lazy.getClass()).getRole != null
                ? get(lazy, "getKey")
                : get(get(lazy, "getHibernateLazyInitializer"), "getInternalIdentifier");
    }

    private static Object get(Object target, String getter) {
        try {
            return invoke(target.getClass().getMethod(getter), target);
        } catch (NoSuchMethodException e) {
            throw failed(e);
        }
    }

    /** Whether bytecode enhancement may leave fields of this class unloaded, with their initial values. */
    static boolean isEnhanced(Class<?> type) {
        return implementsAny(type, ENHANCED);
    }

    /** Returns the entity behind a proxy, or a JDK collection with the elements of a persistent one. */
    Object loaded(Object lazy) {
        if (!(Boolean) call(isInitialized, lazy)) {
            throw unloaded(
                    getRole == null
                            ? "a " + lazy.getClass().getSuperclass().getName()
                            : "the collection " + invoke(getRole, lazy));
        }
        if (lazy instanceof SortedSet<?> set) {
            return new TreeSet<>(set);
        }
        if (lazy instanceof SortedMap<?, ?> map) {
            return new TreeMap<>(map);
        }
        if (lazy instanceof Collection<?> collection) {
            return collection instanceof Set ? new LinkedHashSet<>(collection) : new ArrayList<>(collection);
        }
        return lazy instanceof Map<?, ?> map ? new LinkedHashMap<>(map) : call(unproxy, lazy);
    }

    void checkAttributesLoaded(Object entity, List<Property> attributes) {
        if (!(Boolean) call(isInitialized, entity)) {
            throw unloaded("a " + entity.getClass().getName());
        }
        for (Property attribute : attributes) {
            if (!(Boolean) call(isPropertyInitialized, entity, attribute.name())) {
                throw unloaded(attribute.toString());
            }
        }
    }

    private static UncacheableValueException unloaded(String what) {
        return new UncacheableValueException("The value refers to " + what + ", which Hibernate has not loaded."
                + " Fetch the association in the loader, or cache a record with the fields that are needed.");
    }

    private static Object call(Method utility, Object... arguments) {
        return invoke(utility, null, arguments);
    }

    private static Object invoke(Method method, @Nullable Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            throw failed(e);
        }
    }

    private static UncacheableValueException failed(ReflectiveOperationException cause) {
        return new UncacheableValueException("A call to Hibernate failed with "
                + cause.getClass().getName() + ". Cache a record instead of the entity.");
    }

    private static boolean implementsAny(Class<?> type, Set<String> names) {
        return Classes.supertypes(type).map(Class::getName).anyMatch(names::contains);
    }
}
