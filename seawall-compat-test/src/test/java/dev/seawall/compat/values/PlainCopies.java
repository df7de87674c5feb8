package dev.seawall.compat.values;

import com.example.model.Shop.Order;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The manual's two exceptions to "same value", and the only samples that they apply to. A hit of one of these
 * must behave exactly as the miss did, or exactly as a modifiable JDK collection of the same elements does.
 */
public final class PlainCopies {
    /** A copy cannot be a view of anything. Spring refuses or changes each of these. */
    private static final Set<String> VIEWS =
            Set.of("keySet", "mapValues", "headSet", "weakMap", "transformedList", "filteredMap");

    /** JSON does not say that a collection was read-only, of fixed size, a view, or without an order. */
    private static final Set<String> IN_JSON = Set.of(
            "listOfTwo",
            "listOfNone",
            "listOfOptionals",
            "streamToList",
            "streamToListWithNull",
            "arraysAsList",
            "emptyList",
            "singletonList",
            "copies",
            "unmodifiableList",
            "unmodifiableLinkedList",
            "unmodifiableCollection",
            "setOf",
            "singleton",
            "unmodifiableSet",
            "mapOf",
            "singletonMap",
            "subMap",
            "intsAsList",
            "nestedPlainRecords",
            "hashSet",
            "hashMap",
            "groups");

    private PlainCopies() {}

    public static Optional<Object> of(String sample, Declaration declaration, Object value) {
        boolean applies = VIEWS.contains(sample) || (declaration.isJson() && IN_JSON.contains(sample));
        return applies ? Optional.of(copy(value)) : Optional.empty();
    }

    private static Object copy(Object value) {
        if (value instanceof Order order) {
            return new Order(order.id(), order.status(), new ArrayList<>(order.lines()), order.placed(), order.note());
        }
        if (value instanceof Map<?, ?> map) {
            return map instanceof SortedMap<?, ?> sorted ? new TreeMap<>(sorted) : new LinkedHashMap<>(map);
        }
        if (value instanceof Set<?> set) {
            return set instanceof SortedSet<?> sorted ? new TreeSet<>(sorted) : new LinkedHashSet<>(set);
        }
        return new ArrayList<>((Collection<?>) value);
    }
}
