package dev.seawall;

import dev.seawall.internal.redis.Keyspace;
import org.jspecify.annotations.Nullable;

/**
 * Names what a change of the database has made stale: a key, a tag or a whole cache. It is plain text, so it can be stored or
 * sent elsewhere, and any node of the namespace can {@linkplain Seawall#deliver deliver} it.
 *
 * @param kind what it names
 * @param name of the cache, or of the tag
 * @param keyText the key as it is written in Redis, after {@code namespace:cache:}; null unless the kind is {@link Kind#KEY}
 */
public record Invalidation(Kind kind, String name, @Nullable String keyText) {
    private static final int MAX_KEY_TEXT = 128;

    /** What an invalidation names. */
    public enum Kind {
        /** One key of a cache. */
        KEY,
        /** Every entry that has a tag, in all caches. */
        TAG,
        /** Every key of a cache. */
        CACHE
    }

    /** Refuses, with an {@link IllegalArgumentException}, a name or a text that no cache, tag or key can have. */
    public Invalidation {
        Keyspace.checkName(Checks.given("The kind", kind) == Kind.TAG ? "tag" : "cache name", name);
        Checks.that(
                (kind == Kind.KEY) == (keyText != null), "An invalidation has a key text exactly if it is of a key.");
        if (keyText != null
                && (keyText.length() > MAX_KEY_TEXT || keyText.chars().anyMatch(Invalidation::isEscaped))) {
            throw new IllegalArgumentException(
                    "No key of cache '" + name + "' has that text in Redis, where a key has at"
                            + " most " + MAX_KEY_TEXT + " characters and no space, brace or control character."
                            + " Use SeawallCache.invalidationOf, which encodes the key.");
        }
    }

    /**
     * Names a key by its text in Redis. That of a whole number, a UUID or a short string of letters and digits is its
     * {@code toString}. {@link SeawallCache#invalidationOf} works it out for any key.
     */
    public static Invalidation ofKey(String cache, String keyText) {
        return new Invalidation(Kind.KEY, cache, keyText);
    }

    /** Names every entry that has the {@linkplain SeawallCache.Builder#tags tag}. */
    public static Invalidation ofTag(String tag) {
        return new Invalidation(Kind.TAG, tag, null);
    }

    /** Names every key of a cache. */
    public static Invalidation ofCache(String cache) {
        return new Invalidation(Kind.CACHE, cache, null);
    }

    private static boolean isEscaped(int c) {
        return c == ' ' || c == '{' || c == '}' || Character.isISOControl(c);
    }
}
