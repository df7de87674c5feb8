package dev.seawall.internal.value;

import dev.seawall.CodecException;
import dev.seawall.internal.type.Property;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Looks behind Hibernate's proxies and collections without loading them, and without depending on Hibernate. */
final class HibernateObjects {
    private static final Set<String> STAND_INS =
            Set.of("org.hibernate.proxy.HibernateProxy", "org.hibernate.collection.spi.PersistentCollection");
    private static final Set<String> ENHANCED = Set.of("org.hibernate.engine.spi.PersistentAttributeInterceptable");

    private HibernateObjects() {}

    static boolean isStandIn(Class<?> type) {
        return implementsAny(type, STAND_INS);
    }

    /** Whether bytecode enhancement may leave fields of this class unloaded, and null. */
    static boolean isEnhanced(Class<?> type) {
        return implementsAny(type, ENHANCED);
    }

    /** Returns the entity behind a proxy, or a JDK collection with the elements of a persistent one. */
    static Object loaded(Object standIn) {
        if (!(Boolean) call("isInitialized", standIn)) {
            boolean collection = standIn instanceof Collection || standIn instanceof Map;
            throw unloaded(
                    collection
                            ? "a collection"
                            : "a " + standIn.getClass().getSuperclass().getName());
        }
        if (standIn instanceof SortedSet<?> set) {
            return new TreeSet<>(set);
        }
        if (standIn instanceof SortedMap<?, ?> map) {
            return new TreeMap<>(map);
        }
        if (standIn instanceof Collection<?> collection) {
            return collection instanceof Set ? new LinkedHashSet<>(collection) : new ArrayList<>(collection);
        }
        return standIn instanceof Map<?, ?> map ? new LinkedHashMap<>(map) : call("unproxy", standIn);
    }

    static void checkAttributesLoaded(Object entity, List<Property> attributes) {
        if (!(Boolean) call("isInitialized", entity)) {
            throw unloaded("a " + entity.getClass().getName());
        }
        for (Property attribute : attributes) {
            if (attribute.get(entity) == null && !(Boolean) call("isPropertyInitialized", entity, attribute.name())) {
                throw unloaded(attribute.toString());
            }
        }
    }

    private static UncacheableValueException unloaded(String what) {
        return new UncacheableValueException("The value refers to " + what + " that Hibernate has not loaded."
                + " Fetch the association in the loader, or cache a record with the fields that are needed.");
    }

    /** Calls a method of {@code org.hibernate.Hibernate} that takes an object, and perhaps a name. */
    private static Object call(String name, Object... arguments) {
        Class<?>[] parameters = Arrays.copyOf(new Class<?>[] {Object.class, String.class}, arguments.length);
        try {
            Method method = Class.forName(
                            "org.hibernate.Hibernate",
                            true,
                            arguments[0].getClass().getClassLoader())
                    .getMethod(name, parameters);
            return method.invoke(null, arguments);
        } catch (ReflectiveOperationException e) {
            throw new CodecException("Hibernate." + name + " failed. Cache a record instead of the entity.", e);
        }
    }

    private static boolean implementsAny(Class<?> type, Set<String> names) {
        return names.contains(type.getName())
                || Arrays.stream(type.getInterfaces()).anyMatch(parent -> implementsAny(parent, names))
                || (type.getSuperclass() != null && implementsAny(type.getSuperclass(), names));
    }
}
