package dev.seawall.internal.codec.value;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a container holds, as its public methods show it. */
public final class Elements {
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
        return object instanceof Object[] array ? Arrays.stream(array) : Stream.empty();
    }

    static boolean isCollectionOrMap(Class<?> type) {
        return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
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
