package dev.seawall.internal.cache;

import dev.seawall.internal.type.Classes;
import dev.seawall.internal.type.Property;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Currency;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether two values hold the same data. Their {@code equals} cannot: it may be missing, or look only at an id. Nor can
 * their bytes alone, which depend on the order of sets and maps. So each is turned into a tree of lists and bags.
 */
final class Likeness {
    /** Shared objects are walked once per path to them, which a dense graph makes endless. */
    private static final int MAX_OBJECTS = 2_000_000;

    private static final int MAX_DEPTH = 1000;

    /** The objects on the way to the current one, each with its depth. */
    private final IdentityHashMap<Object, Integer> path = new IdentityHashMap<>();

    private final Map<Class<?>, Optional<List<Property>>> properties = new HashMap<>();
    private final boolean ignoresIdentities;
    private int objects;

    private record BackReference(int depth) {}

    private Likeness(boolean ignoresIdentities) {
        this.ignoresIdentities = ignoresIdentities;
    }

    /** Throws if either is too large or too deep to tell, or if they differ only in objects that cannot be compared. */
    static boolean holds(Object one, Object other) {
        if (new Likeness(false).treeOf(one).equals(new Likeness(false).treeOf(other))) {
            return true;
        }
        if (new Likeness(true).treeOf(one).equals(new Likeness(true).treeOf(other))) {
            throw new IllegalStateException(
                    "A value holds an object that is closed and has no equals. Set compareWith.");
        }
        return false;
    }

    private Object treeOf(@Nullable Object value) {
        if (value == null) {
            return Optional.empty();
        }
        if (++objects > MAX_OBJECTS || path.size() > MAX_DEPTH) {
            throw new IllegalStateException("A value is too large or too deep to compare. Set compareWith.");
        }
        Integer depth = path.putIfAbsent(value, path.size());
        if (depth != null) {
            return new BackReference(depth);
        }
        Object tree = partsOf(value);
        path.remove(value);
        return tree;
    }

    private Object partsOf(Object value) {
        Class<?> type = value.getClass();
        if (value instanceof Map<?, ?> map) {
            return bagOf(map.entrySet().stream());
        }
        if (value instanceof Map.Entry<?, ?> entry) {
            return listOf(Stream.of(entry.getKey(), entry.getValue()));
        }
        if (value instanceof Set<?> || value instanceof PriorityQueue<?>) {
            return bagOf(((Collection<?>) value).stream());
        }
        if (value instanceof Collection<?> items) {
            return listOf(items.stream());
        }
        if (value instanceof Optional<?> optional) {
            return listOf(optional.stream());
        }
        if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes);
        }
        if (type.isArray()) {
            return listOf(IntStream.range(0, Array.getLength(value)).mapToObj(index -> Array.get(value, index)));
        }
        if (value instanceof StringBuilder
                || value instanceof AtomicBoolean
                || value instanceof AtomicInteger
                || value instanceof AtomicLong) {
            return value.toString();
        }
        return properties
                .computeIfAbsent(type, Likeness::propertiesOf)
                .<Object>map(fields -> List.of(type, listOf(fields.stream().map(field -> field.get(value)))))
                .orElseGet(() -> ignoresIdentities && lacksEquals(type) ? type : value);
    }

    /** There is one instance of each currency and of each class, so these need none. */
    private static boolean lacksEquals(Class<?> type) {
        try {
            return type != Currency.class
                    && type != Class.class
                    && type.getMethod("equals", Object.class).getDeclaringClass() == Object.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Every class has equals", e);
        }
    }

    /** Empty for a class that only its own {@code equals} can compare, such as an enum or one of the JDK's. */
    private static Optional<List<Property>> propertiesOf(Class<?> type) {
        return Classes.whyOpaque(type).isPresent()
                ? Optional.empty()
                : Optional.of(Classes.open(type).stream()
                        .filter(field -> !field.isTransient())
                        .toList());
    }

    private List<Object> listOf(Stream<?> items) {
        return items.map(this::treeOf).toList();
    }

    private Map<Object, Long> bagOf(Stream<?> items) {
        return items.collect(Collectors.groupingBy(this::treeOf, Collectors.counting()));
    }
}
