package dev.seawall.spring.internal.cache;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import java.util.function.Supplier;

/**
 * Tells all nodes that a cache has keys whose text in Seawall is not Spring's, so that a delete cannot name them. The
 * node that deletes may never have seen such a key.
 */
final class OtherKeyTexts {
    /**
     * A cache declares a class in Redis once it is part of a key, and stores nothing until Redis has that. This one's name
     * is what other nodes look for. Do not rename or move it.
     */
    record Marker() {}

    private static final String MARKER = "OtherKeyTexts$Marker";

    private final Supplier<SeawallCache<Object, Object>> cache;
    private volatile boolean isDeclared;

    OtherKeyTexts(Supplier<SeawallCache<Object, Object>> cache) {
        this.cache = cache;
    }

    /** Call this before such a key is used. */
    void declare() {
        if (!isDeclared) {
            var unused = cache.get().invalidationOf(new Marker());
            isDeclared = true;
        }
    }

    boolean isDeclaredHere() {
        return isDeclared;
    }

    static boolean areDeclared(Seawall node, String cache) {
        return node.keyClassesOf(cache).contains(MARKER);
    }
}
