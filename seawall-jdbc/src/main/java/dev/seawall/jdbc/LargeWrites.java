package dev.seawall.jdbc;

import dev.seawall.Invalidation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Outside transactions, all of a node's writes wait for the same thread, and their rows are stored again and again. So a very large set of keys is stored as one row that clears their cache.
 */
final class LargeWrites {
    static final int MAX_KEYS = 5000;

    private LargeWrites() {}

    /** Returns the clear that could replace these invalidations, or null unless they are all keys of one cache. */
    static @Nullable Invalidation clearFor(List<Invalidation> invalidations) {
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
        Invalidation clear = invalidations.size() > MAX_KEYS ? clearFor(invalidations) : null;
        return clear == null ? invalidations : List.of(clear);
    }
}
