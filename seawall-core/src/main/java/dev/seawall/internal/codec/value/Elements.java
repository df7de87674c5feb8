package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a container holds, as its public methods show it. */
public final class Elements {
    /** Remembered, since a test for an interface is slow when it fails. */
    private static final ClassValue<Boolean> IS_COLLECTION_OR_MAP =
            Classes.memoized(type -> Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));

    private Elements() {}

    /** Returns the elements, or the keys and values in turn. Anything but a container has none. */
    public static Stream<? extends @Nullable Object> of(Object object) {
        if (object instanceof Collection<?> collection) {
            return collection.stream();
        }
        if (object instanceof Map<?, ?> map) {
            return map.entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()));
        }
        if (object instanceof Map.Entry<?, ?> entry) {
            return Stream.of(entry.getKey(), entry.getValue());
        }
        if (object instanceof Optional<?> optional) {
            return optional.stream();
        }
        if (object instanceof AtomicReference<?> reference) {
            return Stream.ofNullable(reference.get());
        }
        int length = object.getClass().isArray() ? Array.getLength(object) : 0;
        return IntStream.range(0, length).mapToObj(i -> Array.get(object, i));
    }

    /** Like {@link #of} and quicker, for a container. An empty {@code Optional} has one element, null. */
    static Object[] toArray(Object container) {
        if (container instanceof Optional<?> optional) {
            return new Object[] {optional.orElse(null)};
        }
        if (container instanceof Collection<?> collection) {
            return collection.toArray();
        }
        if (!(container instanceof Map<?, ?> map)) {
            return container instanceof Object[] array ? array : of(container).toArray();
        }
        List<Object> parts = new ArrayList<>(2 * map.size());
        map.forEach((key, value) -> {
            parts.add(key);
            parts.add(value);
        });
        return parts.toArray();
    }

    static boolean isCollectionOrMap(Class<?> type) {
        return IS_COLLECTION_OR_MAP.get(type);
    }

    static @Nullable Comparator<?> comparatorOf(Object object) {
        if (object instanceof SortedSet<?> set) {
            return set.comparator();
        }
        if (object instanceof SortedMap<?, ?> map) {
            return map.comparator();
        }
        return object instanceof PriorityQueue<?> queue ? queue.comparator() : null;
    }
}
