package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a field that only remembers what its object can work out again, such as a hash code, from one that holds data.
 * It calls the getters of a copy that is thrown away, and never those of the caller's value.
 */
final class DerivedFields {
    /** The methods without parameters that return something, by their names in lower case. */
    private static final ClassValue<Map<String, Method>> GETTERS = Classes.memoized(type -> Stream.of(type.getMethods())
            .filter(method -> method.getParameterCount() == 0 && method.getReturnType() != void.class)
            .filter(method -> !Modifier.isStatic(method.getModifiers()) && method.trySetAccessible())
            .collect(Collectors.toMap(
                    method -> method.getName().toLowerCase(Locale.ROOT),
                    method -> method,
                    (one, bridge) -> one,
                    TreeMap::new)));

    private DerivedFields() {}

    /** Reading a copy back may hash it or make a view of it, which nobody has done to the original. */
    static boolean isMemo(@Nullable Object value, Object copy) {
        return value instanceof Integer hash
                ? isHashOf(hash, copy)
                : value != null && CollectionClasses.isView(value.getClass());
    }

    /**
     * Whether a field of a serializable collection holds a service that filled it, as a page of PageHelper's keeps the
     * interceptors of its query. That is known only by an interface, and could never be stored.
     */
    static boolean isHelperOfCollection(Property field, Object owner) {
        Class<?> declared = field.field().getType();
        return owner instanceof Serializable
                && Elements.isCollectionOrMap(owner.getClass())
                && declared.isInterface()
                && !Classes.isJdk(declared)
                && !Elements.isCollectionOrMap(declared)
                && !(field.get(owner) instanceof Serializable);
    }

    /** Whether plain data is gone. Hooks may rebuild a table in another layout, but then it is not empty. */
    static boolean isEmptied(@Nullable Object expected, @Nullable Object actual) {
        return isPlainData(expected) && !isEmpty(expected) && isEmpty(actual);
    }

    /** The JDK's other collections are views, which are made again on demand. */
    private static boolean isPlainData(@Nullable Object value) {
        Class<?> type = value == null ? Void.class : value.getClass();
        return Scalar.isBasic(type)
                || (Classes.isJdk(type) && Elements.isCollectionOrMap(type) && Modifier.isPublic(type.getModifiers()));
    }

    private static boolean isEmpty(@Nullable Object value) {
        return value == null
                || (Elements.isCollectionOrMap(value.getClass())
                        && Elements.of(value).limit(1).count() == 0);
    }

    /** Whether a caller can read the field, directly or by a method of its name. */
    static boolean isVisible(Property field, Object owner) {
        return Modifier.isPublic(field.field().getModifiers())
                || accessorOf(field, owner).isPresent();
    }

    /** Whether the copy fills a field that is unset, or answers for it, in a way that {@code isRight} accepts. */
    static boolean isRecomputed(Property field, Object copy, Predicate<@Nullable Object> isRight) {
        try {
            Optional<Method> accessor = accessorOf(field, copy);
            if (accessor.isPresent() && isRight.test(accessor.get().invoke(copy))) {
                return true;
            }
            if (!field.isUnset(field.get(copy))) {
                return isRight.test(field.get(copy));
            }
            var unusedHash = copy.hashCode();
            if (!field.isUnset(field.get(copy)) && field.get(copy) instanceof Integer) {
                // It may rest on identities, and so differ between any two copies.
                return true;
            }
            var unusedText = copy.toString();
            for (Method getter : GETTERS.get(copy.getClass()).values().stream()
                    .filter(each -> couldReturn(each, field))
                    .toList()) {
                if (field.isUnset(field.get(copy))) {
                    getter.invoke(copy);
                }
            }
            return isRight.test(field.get(copy));
        } catch (ReflectiveOperationException | RuntimeException | StackOverflowError needsTheFieldOrHasACycle) {
            return false;
        }
    }

    private static boolean isHashOf(int hash, Object object) {
        try {
            return hash == object.hashCode();
        } catch (StackOverflowError hasACycle) {
            return false;
        }
    }

    /** Whether a transient number or flag gets its value back once the copy has recomputed its other transient fields. */
    static boolean isFlagOfOthers(Property flag, Object original, Object copy) {
        if (!flag.isTransient() || !flag.field().getType().isPrimitive()) {
            return false;
        }
        Classes.readable(copy.getClass()).stream()
                .filter(field -> field.isTransient() && !field.isUnset(field.get(original)))
                .forEach(field -> isRecomputed(field, copy, any -> true));
        return Objects.equals(flag.get(original), flag.get(copy));
    }

    private static boolean couldReturn(Method getter, Property field) {
        Class<?> returned = DeclaredType.of(getter.getReturnType()).boxed();
        Class<?> held = DeclaredType.of(field.field().getType()).boxed();
        return getter.getName().matches("(get|is)(?!And)\\p{Lu}.*")
                && (returned.isAssignableFrom(held) || held.isAssignableFrom(returned));
    }

    private static Optional<Method> accessorOf(Property field, Object owner) {
        Map<String, Method> getters = GETTERS.get(owner.getClass());
        String name = field.name().toLowerCase(Locale.ROOT);
        return Optional.ofNullable(
                getters.getOrDefault(name, getters.getOrDefault("get" + name, getters.get("is" + name))));
    }
}
