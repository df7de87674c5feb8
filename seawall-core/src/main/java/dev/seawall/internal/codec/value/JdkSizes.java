package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.HeapSize.REFERENCE;
import static dev.seawall.internal.codec.value.HeapSize.ofArray;
import static dev.seawall.internal.codec.value.HeapSize.ofObject;
import static dev.seawall.internal.codec.value.HeapSize.shallow;

import dev.seawall.internal.codec.type.Classes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.Collection;
import java.util.Currency;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The heap that instances of the JDK's classes take, worked out from what their public methods show. */
final class JdkSizes {
    private static final int DIGITS_IN_A_LONG = 18;
    private static final int SMALLEST_TABLE = 16;
    private static final int DATE_AND_TIME = shallow(LocalDate.class) + shallow(LocalTime.class);

    /** The JDK keeps one instance of each value of these. */
    private static final Set<Class<?>> INTERNED =
            Set.of(Boolean.class, Byte.class, Class.class, Currency.class, Locale.class, ZoneOffset.class);

    private static final Map<Class<?>, Integer> FIXED_PARTS = Map.of(
            LocalDateTime.class,
            DATE_AND_TIME,
            OffsetTime.class,
            shallow(LocalTime.class),
            OffsetDateTime.class,
            shallow(LocalDateTime.class) + DATE_AND_TIME,
            ZonedDateTime.class,
            shallow(LocalDateTime.class) + DATE_AND_TIME + ofObject(2, 0));

    /** For each scalar, the bytes that do not depend on its value. */
    private static final ClassValue<Integer> FIXED = Classes.memoized(type -> {
        Class<?> named = Classes.nameable(type);
        if (named.isEnum() || INTERNED.contains(type)) {
            return 0;
        }
        return type.isArray() || Scalar.tagOf(named) < 0 ? -1 : shallow(type) + FIXED_PARTS.getOrDefault(type, 0);
    });

    private JdkSizes() {}

    /** Returns -1 for an object that may hold other values, and for an array. */
    static long ofScalar(Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short) {
            long number = ((Number) value).longValue();
            if (number == (byte) number) {
                // Boxing shares the small ones.
                return 0;
            }
        }
        int fixed = FIXED.get(value.getClass());
        return fixed <= 0 ? fixed : fixed + variablePartOf(value);
    }

    private static long variablePartOf(Object scalar) {
        if (scalar instanceof BigDecimal number) {
            return number.precision() > DIGITS_IN_A_LONG ? ofScalar(number.unscaledValue()) : 0;
        }
        if (scalar instanceof BigInteger number) {
            return ofArray(number.bitLength() / Integer.SIZE + 1, Integer.BYTES);
        }
        if (scalar instanceof URI uri) {
            // The whole, and then its parts.
            return 2 * HeapSize.ofText(uri.toString()) + 2 * HeapSize.ofText("");
        }
        if (scalar instanceof BitSet bits) {
            return ofArray(bits.size() / Long.SIZE, Long.BYTES);
        }
        return scalar instanceof StringBuilder text ? ofArray(text.capacity(), 1) : 0;
    }

    /** Returns the size of a container's arrays and nodes, given how many elements, or keys and values, it has. */
    static long ofStorage(Object container, int parts) {
        if (parts == 0 || !Elements.isCollectionOrMap(container.getClass()) || container instanceof EnumSet) {
            return 0;
        }
        boolean isMap = !(container instanceof Collection);
        boolean isHashed = isMap || container instanceof Set;
        if (Container.isImmutable(container.getClass())) {
            // The smallest keep their elements in fields, and the hashed ones leave every other place empty.
            return parts <= 2 ? 0 : ofArray(isHashed ? 2L * parts : parts, REFERENCE);
        }
        if (container instanceof EnumMap) {
            return ofArray(parts, REFERENCE);
        }
        if (isHashed) {
            return isMap ? ofEntries(container, parts / 2) : shallow(HashMap.class) + ofEntries(container, parts);
        }
        boolean isLinked = container instanceof LinkedList
                || container instanceof ConcurrentLinkedQueue
                || container instanceof ConcurrentLinkedDeque;
        return isLinked ? (long) parts * ofObject(3, 0) : ofArray(parts, REFERENCE);
    }

    private static long ofEntries(Object container, long entries) {
        long linkedNodes = entries * ofObject(5, Integer.BYTES);
        if (container instanceof SortedMap || container instanceof SortedSet) {
            return linkedNodes;
        }
        boolean isLinked = container instanceof LinkedHashMap || container instanceof LinkedHashSet;
        long table = Math.max(SMALLEST_TABLE, 2 * Long.highestOneBit((4 * entries - 1) / 3));
        return ofArray(table, REFERENCE) + (isLinked ? linkedNodes : entries * ofObject(3, Integer.BYTES));
    }
}
