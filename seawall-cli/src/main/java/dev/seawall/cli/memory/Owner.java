package dev.seawall.cli.memory;

import dev.seawall.cli.output.Formats;
import org.jspecify.annotations.Nullable;

/** What a key belongs to: a cache, a cache's filter, or one of Seawall's own kinds of key. */
record Owner(Kind kind, @Nullable String cache) {
    enum Kind {
        CACHE,
        FILTER,
        TAGS,
        LOCKS,
        ATOMICS,
        COUNTERS,
        BOOKKEEPING,
        OTHER
    }

    static final Owner OTHER = new Owner(Kind.OTHER, null);

    /** Reads a key without its namespace. */
    static Owner of(String name) {
        String[] parts = name.split(":", 4);
        if (parts.length == 1) {
            return OTHER;
        }
        if (!parts[0].isEmpty()) {
            return new Owner(Kind.CACHE, unescape(parts[0]));
        }
        return switch (parts[1]) {
            case "filter" -> parts.length > 2 ? new Owner(Kind.FILTER, unescape(parts[2])) : OTHER;
            case "tag", "tag-writes" -> new Owner(Kind.TAGS, null);
            case "lock", "updates" -> new Owner(Kind.LOCKS, null);
            case "atomic" -> new Owner(Kind.ATOMICS, null);
            case "counter" -> new Owner(Kind.COUNTERS, null);
            default -> new Owner(Kind.BOOKKEEPING, null);
        };
    }

    private static String unescape(String name) {
        return name.replace("%3A", ":").replace("%7B", "{").replace("%7D", "}").replace("%25", "%");
    }

    String label() {
        if (cache == null) {
            return "(" + Formats.of(kind) + ")";
        }
        return kind == Kind.CACHE ? cache : "(filter of " + cache + ")";
    }
}
