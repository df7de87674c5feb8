package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.io.Externalizable;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Hashes by which the elements of a set, or the keys of a map, find their copies without trying all the others. */
final class ElementHashes {
    private static final int FEW_LEVELS = 2;
    private static final int MANY_LEVELS = 5;
    private static final int MAX_ALIKE = 4;
    private static final int ELEMENTS_OF_A_LIST = 4;

    private ElementHashes() {}

    /** Returns a hash that is the same for an element and its copy. Every {@code width}th object is an element. */
    static ToIntFunction<@Nullable Object> choose(Object container, Object[] expected, Object[] actual, int width) {
        if (isHashed(container) && hashAlike(expected, actual, width)) {
            return Objects::hashCode;
        }
        int count = expected.length / width;
        long kinds = IntStream.range(0, count)
                .map(i -> structuralHash(expected[i * width], FEW_LEVELS))
                .distinct()
                .count();
        int levels = kinds * MAX_ALIKE >= count ? FEW_LEVELS : MANY_LEVELS;
        return each -> structuralHash(each, levels);
    }

    /** The elements of any other container may have a hashCode that never ends. */
    private static boolean isHashed(Object container) {
        return (container instanceof Set || container instanceof Map)
                && !(container instanceof SortedSet
                        || container instanceof SortedMap
                        || container instanceof IdentityHashMap);
    }

    /** Whether the elements' own hash codes, which tell them apart best, are the same in both. Those from identities are not. */
    private static boolean hashAlike(Object[] expected, Object[] actual, int width) {
        long difference = 0;
        for (int i = 0; i < expected.length; i += width) {
            difference += (long) Objects.hashCode(expected[i]) - Objects.hashCode(actual[i]);
        }
        return difference == 0;
    }

    /** A hash that is the same for objects that compare as the same. */
    @SuppressWarnings("JavaUtilDate") // It is the application's.
    private static int structuralHash(@Nullable Object given, int levels) {
        if (given == null || HibernateObjects.isUnloaded(given)) {
            return 0;
        }
        // A collection stays as it is: each child of a large parent gets here with all its siblings.
        Object value = HibernateObjects.unproxied(given);
        Class<?> type = value.getClass();
        if (Scalar.BASIC.contains(type) || value instanceof Enum) {
            return value.hashCode();
        }
        if (value instanceof Date date) {
            return Long.hashCode(date.getTime());
        }
        if (levels == 0) {
            return 0;
        }
        if (value instanceof Map.Entry<?, ?> entry && Classes.isJdk(type)) {
            return structuralHash(entry.getKey(), levels - 1);
        }
        if (value instanceof List<?> list) {
            return list.stream()
                    .limit(ELEMENTS_OF_A_LIST)
                    .mapToInt(element -> structuralHash(element, levels - 1))
                    .reduce(0, (hash, next) -> 31 * hash + next);
        }
        int hash = 0;
        if (!(SerialHooks.replaces(type) || value instanceof Externalizable || Elements.isCollectionOrMap(type))) {
            for (Property field : Classes.readable(type)) {
                hash = field.isTransient() ? hash : 31 * hash + structuralHash(field.get(value), levels - 1);
            }
        }
        return hash;
    }
}
