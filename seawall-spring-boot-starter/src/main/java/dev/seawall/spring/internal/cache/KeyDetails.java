package dev.seawall.spring.internal.cache;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The parts of a key that Spring's text shows and {@code equals} ignores: the order of a linked map or set, a transient
 * field, or the fields of a collection class. A method's result may depend on them, so keys that differ in them are
 * variants.
 *
 * <p>This record's name and component are part of the digest that is stored with a variant.
 */
record KeyDetails(List<Object> details) {
    /**
     * @param fields those that are part of the key and can hold details
     * @param printsMore whether its {@code toString} may show more than the key's fields or elements
     */
    private record Shape(List<Field> fields, boolean printsMore) {}

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            List<Field> all = new ArrayList<>();
            ReflectionUtils.doWithFields(type, all::add, KeyDetails::isOwn);
            boolean isContainer = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
            List<Field> counted = all.stream()
                    .filter(field -> !isContainer && !Modifier.isTransient(field.getModifiers()))
                    .filter(Field::trySetAccessible)
                    .toList();
            Class<?> printer = ClassUtils.getMethod(type, "toString").getDeclaringClass();
            return new Shape(
                    counted.stream()
                            .filter(field -> !isPlainType(field.getType()))
                            .toList(),
                    counted.size() < all.size() && !belongsToPlatform(printer));
        }
    };

    /** Returns null if the key has none. The key must have no cycle, which holds if it needs no variant for other reasons. */
    static @Nullable KeyDetails of(Object key) {
        List<Object> details = new ArrayList<>();
        collect(key, details);
        return details.isEmpty() ? null : new KeyDetails(details);
    }

    private static boolean isPlain(Object part) {
        return part instanceof String
                || part instanceof Long
                || part instanceof Integer
                || part instanceof Enum
                || (part.getClass().isArray() && !(part instanceof Object[]));
    }

    private static boolean isPlainType(Class<?> type) {
        return type.isPrimitive()
                || type.isEnum()
                || (Modifier.isFinal(type.getModifiers()) && Scalars.isScalarType(type));
    }

    private static void collect(@Nullable Object part, List<Object> details) {
        if (part == null || isPlain(part)) {
            return;
        }
        Shape shape = SHAPES.get(part.getClass());
        if (part instanceof Optional<?> optional) {
            collect(optional.orElse(null), details);
        } else if (part instanceof Map<?, ?> map) {
            collect(map.keySet(), details);
            map.values().forEach(value -> collect(value, details));
        } else if (Keys.isSequence(part)) {
            if (part instanceof Set<?> set && hasChosenOrder(set)) {
                details.add(new ArrayList<>(set));
            }
            Keys.elementsOf(part).forEach(element -> collect(element, details));
            if (!(part instanceof Collection)) {
                return;
            }
        } else if (Scalars.isScalar(part)) {
            return;
        } else {
            shape.fields().forEach(field -> collect(ReflectionUtils.getField(field, part), details));
        }
        if (shape.printsMore()) {
            details.add(part.toString());
        }
    }

    private static boolean hasChosenOrder(Set<?> set) {
        return set.size() > 1
                && (set instanceof SortedSet<?> sorted
                        ? sorted.comparator() != null
                        : set.spliterator().hasCharacteristics(Spliterator.ORDERED));
    }

    /** A field with a dollar sign belongs to a compiler or to a proxy, and may lead to an ORM's session. */
    private static boolean isOwn(Field field) {
        return !Modifier.isStatic(field.getModifiers())
                && !belongsToPlatform(field.getDeclaringClass())
                && !field.getName().contains("$");
    }

    private static boolean belongsToPlatform(Class<?> type) {
        return ClassUtils.isCacheSafe(type, ClassLoader.getPlatformClassLoader());
    }
}
