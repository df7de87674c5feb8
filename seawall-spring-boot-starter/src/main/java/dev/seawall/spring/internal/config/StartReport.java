package dev.seawall.spring.internal.config;

import dev.seawall.SeawallCache;
import dev.seawall.spring.internal.cache.CacheDefinition.Summary;
import dev.seawall.spring.internal.cache.NamedCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** Says in a few lines which caches Seawall serves, with their TTLs, and what differs from Spring's Redis cache. */
final class StartReport {
    private final Map<String, SortedSet<String>> byTtl = new LinkedHashMap<>();
    private final Map<String, SortedSet<String>> byDifference = new LinkedHashMap<>();
    private final Map<String, SortedSet<String>> others = new LinkedHashMap<>();
    private final Map<String, SortedSet<String>> byMethodTtl = new TreeMap<>();
    private int served;

    /** @param cache null if the manager has none, or does not tell outside a request */
    void add(String name, @Nullable Cache cache) {
        if (cache instanceof NamedCache ours) {
            Summary summary = ours.definition().summary().get();
            served++;
            put(byTtl, "TTL " + summary.ttl(), name);
            summary.differences().forEach(difference -> put(byDifference, difference, name));
        } else if (cache == null) {
            put(others, "Not known before their first call", name);
        } else if (cache.getNativeCache() instanceof SeawallCache) {
            put(others, "Behind the application's decorator, so their loads are neither shared nor gated", name);
        } else {
            put(others, "Not served by Seawall", name);
        }
    }

    /** @param ttl as the annotation spells it, which may be an expression */
    void addMethodTtl(String method, String ttl) {
        put(byMethodTtl, "TTL " + ttl + ", by @CacheTtl", method);
    }

    private static void put(Map<String, SortedSet<String>> groups, String heading, String name) {
        groups.computeIfAbsent(heading, first -> new TreeSet<>()).add(name);
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        lines.add(
                served == 0 && others.isEmpty()
                        ? "Seawall is ready, and builds each cache at its first use."
                        : "Seawall has found these caches at the start:");
        for (Map<String, SortedSet<String>> groups : List.of(byTtl, byMethodTtl, others)) {
            groups.forEach((heading, names) -> lines.add(heading + ": " + String.join(", ", names)));
        }
        byDifference.forEach((difference, names) -> lines.add("Unlike Spring's Redis cache, " + difference
                + (names.size() == served ? "." : ": " + String.join(", ", names))));
        return String.join(System.lineSeparator() + "  ", lines);
    }

    /** Spells a duration as a property would. */
    static String text(Duration time) {
        if (time.compareTo(CacheSetup.FOR_EVER) >= 0) {
            return "none";
        }
        return time.toDays() > 1 && time.equals(Duration.ofDays(time.toDays()))
                ? time.toDays() + "d"
                : time.toString().substring(2).toLowerCase(Locale.ROOT);
    }
}
