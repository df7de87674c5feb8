package dev.seawall.internal.generation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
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

    /** No class's name begins with this. */
    private static final String PREFIX_MARK = "[";

    private static final int MAX_PREFIXES = 1024;
    private static final int MAX_PREFIX_LENGTH = 256;

    private final Generations generations;
    private final CacheGeneration cache;
    private final Set<Window> own = ConcurrentHashMap.newKeySet();
    private final Map<String, Window> prefixes = new ConcurrentHashMap<>();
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

    /** Declares a prefix of keys, as a class that has only one version. The empty one stands for those that do not fit. */
    public void declarePrefix(String prefix) {
        if (prefixes.containsKey(prefix)) {
            return;
        }
        String kept = prefixes.size() < MAX_PREFIXES && prefix.length() <= MAX_PREFIX_LENGTH ? prefix : "";
        if (!prefixes.containsKey(kept)) {
            prefixes.put(kept, Window.ofKeyShape(cache.name(), PREFIX_MARK + URLEncoder.encode(kept, UTF_8), 0));
            cache.doubt();
            generations.readSoon();
        }
    }

    /** Returns the classes among the names that nodes have declared. */
    public static Set<String> classesIn(Set<String> declared) {
        return declared.stream().filter(name -> !name.startsWith(PREFIX_MARK)).collect(Collectors.toUnmodifiableSet());
    }

    /** Returns the prefixes among the names that nodes have declared. */
    public static Set<String> prefixesIn(Set<String> declared) {
        return declared.stream()
                .filter(name -> name.startsWith(PREFIX_MARK))
                .map(name -> URLDecoder.decode(name.substring(PREFIX_MARK.length()), UTF_8))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Sets the action for when another version appears, whose keys earlier writes have missed. It must not block. */
    public void onNewRival(Runnable action) {
        onNewRival = action;
    }

    public boolean haveRivals() {
        return !rivals.isEmpty();
    }

    Stream<Window> windows() {
        return Stream.concat(own.stream(), prefixes.values().stream());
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
