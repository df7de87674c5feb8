package dev.seawall.internal.node;

import dev.seawall.HotKey;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** Ranks the keys of several caches in one list. */
public final class HottestKeys {
    private static final Comparator<HotKey> COOLEST_FIRST = Comparator.comparingDouble(HotKey::readsPerSecond)
            .thenComparing(Comparator.comparing(HotKey::cache)
                    .thenComparing(HotKey::key)
                    .reversed());

    private HottestKeys() {}

    /** Goes from the busiest cache down, and stops at one whose reads could not make the list even if all were of one key. */
    public static List<HotKey> of(Collection<NamedCache> caches, int limit) {
        List<Map.Entry<NamedCache, Double>> busiestFirst = caches.stream()
                .map(cache -> Map.entry(cache, cache.readsPerSecond()))
                .sorted(Map.Entry.<NamedCache, Double>comparingByValue().reversed())
                .toList();
        PriorityQueue<HotKey> top = new PriorityQueue<>(COOLEST_FIRST);
        for (Map.Entry<NamedCache, Double> busy : busiestFirst) {
            if (limit == 0
                    || (top.size() == limit && busy.getValue() < top.element().readsPerSecond())) {
                break;
            }
            busy.getKey().readsPerSecondByKey().forEach((key, rate) -> {
                top.add(new HotKey(busy.getKey().name(), key, rate));
                if (top.size() > limit) {
                    top.remove();
                }
            });
        }
        return top.stream().sorted(COOLEST_FIRST.reversed()).toList();
    }
}
