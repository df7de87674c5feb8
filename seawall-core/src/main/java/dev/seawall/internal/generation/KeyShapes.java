package dev.seawall.internal.generation;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The versions of key classes that this node uses in one cache. A deploy that changes a key's fields changes its text, so
 * old and new nodes would miss each other's writes. Each therefore declares its versions as it does its window, and while
 * another is declared, a write clears the cache.
 */
public final class KeyShapes {
    /** Keys that reach into a library can hold many classes. The outermost ones come first. */
    private static final int MAX_CLASSES = 64;

    private final Generations generations;
    private final CacheGeneration cache;
    private final Set<Window> own = ConcurrentHashMap.newKeySet();
    private volatile Set<Window> rivals = Set.of();
    private volatile Runnable onNewRival = () -> {};

    KeyShapes(Generations generations, CacheGeneration cache) {
        this.generations = generations;
        this.cache = cache;
    }

    /** Declares a version of a class. The cache reads and stores nothing until Redis has it. */
    public void declare(String className, int fingerprint) {
        if (own.size() < MAX_CLASSES && own.add(Window.ofKeyShape(cache.name(), className, fingerprint))) {
            cache.doubt();
            check();
            generations.readSoon();
        }
    }

    /** Sets the action for when another version appears, whose keys earlier writes have missed. It must not block. */
    public void onNewRival(Runnable action) {
        onNewRival = action;
    }

    public boolean haveRivals() {
        return !rivals.isEmpty();
    }

    Stream<Window> windows() {
        return own.stream();
    }

    /** Compares this node's versions with those that are declared in Redis. */
    void check() {
        if (!own.isEmpty() && update()) {
            onNewRival.run();
        }
    }

    private synchronized boolean update() {
        Set<Window> known = rivals;
        rivals = own.stream()
                .flatMap(window -> generations.windowsOf(window.cache()).stream())
                .filter(window -> !own.contains(window))
                .collect(Collectors.toUnmodifiableSet());
        return !known.containsAll(rivals);
    }
}
