package dev.seawall.jdbc;

import dev.seawall.Invalidation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Outside transactions, all of a node's writes wait for the same thread, and their rows are stored again and again. So one
 * row that clears a cache stands in for too many of its keys.
 */
final class Bulk {
    static final int MOST_KEYS = 5000;

    private Bulk() {}

    /** Returns what could stand in for these invalidations, or null unless they are all keys of one cache. */
    static @Nullable Invalidation standInFor(List<Invalidation> invalidations) {
        if (invalidations.isEmpty()) {
            return null;
        }
        String cache = invalidations.get(0).name();
        return invalidations.stream()
                        .allMatch(each -> each.kind() == Invalidation.Kind.KEY
                                && each.name().equals(cache))
                ? Invalidation.ofCache(cache)
                : null;
    }

    static List<Invalidation> shorten(List<Invalidation> invalidations) {
        Invalidation standIn = invalidations.size() > MOST_KEYS ? standInFor(invalidations) : null;
        return standIn == null ? invalidations : List.of(standIn);
    }
}
