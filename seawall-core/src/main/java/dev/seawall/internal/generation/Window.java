package dev.seawall.internal.generation;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code maxStaleness} under which some node reads a cache. It is declared in Redis for writers to see. */
public record Window(String cache, Duration length, boolean strong) {
    /** Stands for the cache in a window under which tagged entries are read. No cache has this name. */
    static final String TAGS = "";

    static final String KEY_SHAPE = "\tkeys:";

    private static final Pattern FIELD = Pattern.compile("w:(strong|bounded):(\\d{1,18}):(.*)", Pattern.DOTALL);

    /** Returns the declaration of how long a cache's tombstones must last. No cache's name has a control character. */
    static Window ofTombstones(String cache, Duration length) {
        return new Window(tombstonesOf(cache), length, false);
    }

    /** Returns the declaration that some node runs a cache in shadow until its mode is set. */
    static Window ofShadowStart(String cache) {
        return new Window("\tshadow:" + cache, Duration.ZERO, false);
    }

    /** Returns the declaration of one version of a key class. Its length is the fingerprint. */
    static Window ofKeyShape(String cache, String className, int fingerprint) {
        return new Window(
                KEY_SHAPE + cache + "\t" + className, Duration.ofNanos(Integer.toUnsignedLong(fingerprint)), false);
    }

    static String tombstonesOf(String cache) {
        return "\ttombstones:" + cache;
    }

    static @Nullable Window parse(String field) {
        Matcher parts = FIELD.matcher(field);
        return parts.matches()
                ? new Window(
                        parts.group(3),
                        Duration.ofNanos(Long.parseLong(parts.group(2))),
                        parts.group(1).equals("strong"))
                : null;
    }

    /** The other declarations stand for tags, or begin with a tab. */
    boolean isOfCache() {
        return !cache.equals(TAGS) && !cache.startsWith("\t");
    }

    String field() {
        return "w:" + (strong ? "strong" : "bounded") + ":" + length.toNanos() + ":" + cache;
    }
}
