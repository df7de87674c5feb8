package dev.seawall.spring.internal.cache;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Where Spring's Redis cache would keep a cache's entries. */
public final class KeyLayout {
    private final UnaryOperator<String> prefixes;
    private final boolean isComputed;

    /**
     * @param prefixes returns what the keys of a cache name start with, on the calling thread
     * @param isComputed whether that is a function of the application's, which may add a tenant
     */
    public KeyLayout(UnaryOperator<String> prefixes, boolean isComputed) {
        this.prefixes = prefixes;
        this.isComputed = isComputed;
    }

    public boolean isComputed() {
        return isComputed;
    }

    public KeyLayout asComputed() {
        return new KeyLayout(prefixes, true);
    }

    /** Spring's default layout, after a fixed text. */
    public static KeyLayout after(String head) {
        return new KeyLayout(name -> head + name + "::", false);
    }

    /** Returns null if the application's function fails, as it may on a thread with no tenant. */
    public @Nullable String prefixIfKnown(String name) {
        try {
            return prefixes.apply(name);
        } catch (RuntimeException withoutContext) {
            return null;
        }
    }

    /** Returns the prefix that Seawall's keys need on the calling thread, or null for none. */
    public @Nullable String keyPrefixOf(String name) {
        return isComputed ? keyPrefixOf(name, prefixes.apply(name)) : null;
    }

    /** Seawall's keys hold the cache's name anyway, so a prefix that says no more is left out. */
    public @Nullable String keyPrefixOf(String name, String prefix) {
        int colons = prefix.length() - name.length();
        boolean isJustTheName =
                colons >= 1 && prefix.startsWith(name) && prefix.regionMatches(name.length(), "::", 0, colons);
        return !isComputed || isJustTheName ? null : prefix;
    }
}
