package dev.seawall.chaos.history;

import static dev.seawall.chaos.history.RunClock.MILLISECOND;
import static dev.seawall.chaos.history.RunClock.SECOND;

import java.util.List;
import java.util.stream.IntStream;

/** The caches of a run. Each has its own range of keys, so a key names its cache. */
public enum TestCache {
    BOUNDED(false, 256, 3600 * SECOND),
    STRONG(true, 256, 3600 * SECOND),

    // Clears and expiry wipe out the evidence of a lost write, so they get caches of their own.
    BOUNDED_CLEARED(false, 16, 3600 * SECOND),
    STRONG_CLEARED(true, 16, 3600 * SECOND),
    BRIEF(false, 16, SECOND),

    BOUNDED_FILTERED(false, 256, 3600 * SECOND),
    STRONG_FILTERED(true, 256, 3600 * SECOND),
    BOUNDED_TAGGED(false, 128, 3600 * SECOND),
    STRONG_TAGGED(true, 128, 3600 * SECOND),

    // These have no setting for tags. Their loaders and puts name them.
    BOUNDED_VALUE_TAGGED(false, 64, 3600 * SECOND),
    STRONG_VALUE_TAGGED(true, 64, 3600 * SECOND),

    // No write names these. Their entries depend on the SQL of their loaders.
    BOUNDED_TRACKED(false, 64, 3600 * SECOND),
    STRONG_TRACKED(true, 64, 3600 * SECOND);

    public static final String NAMESPACE = "chaos";

    /** Each node's {@code maxConcurrentLoads}. */
    public static final int LOAD_CAP = 4;

    public static final long OUTBOX_INTERVAL = 500 * RunClock.MILLISECOND;

    private static final int RANGE = 1000;
    private static final List<TestCache> ALL = List.of(values());

    private final boolean strong;
    private final int size;
    private final long ttl;

    TestCache(boolean strong, int size, long ttl) {
        this.strong = strong;
        this.size = size;
        this.ttl = ttl;
    }

    public static TestCache of(int key) {
        return ALL.get(key / RANGE);
    }

    public static IntStream allKeys() {
        return ALL.stream()
                .flatMapToInt(testCache -> IntStream.range(0, testCache.size).map(testCache::key));
    }

    /**
     * Every eighth version of a row stands for its deletion. Behind a filter a row is missing at first, and is inserted
     * and deleted by turns, so that each rebuild forgets keys that must be learned again.
     */
    public static boolean isAbsent(int key, int version) {
        return of(key).isFiltered() ? version % 2 == 0 : version % 8 == 7;
    }

    /** A tagged key has one tag that spans all tagged caches, and one within its own. */
    public static List<String> tagsOf(int key) {
        int index = key % RANGE;
        return of(key).isTagged() ? List.of("both-" + index / 4, of(key) + "-" + index % 32) : List.of();
    }

    public static String redisKey(int key) {
        return NAMESPACE + ":" + of(key) + ":" + key;
    }

    public int key(int index) {
        return ALL.indexOf(this) * RANGE + index;
    }

    public boolean isStrong() {
        return strong;
    }

    public boolean isFiltered() {
        return this == BOUNDED_FILTERED || this == STRONG_FILTERED;
    }

    public boolean isTagged() {
        return this == BOUNDED_TAGGED || this == STRONG_TAGGED || hasValueTags();
    }

    public boolean hasValueTags() {
        return this == BOUNDED_VALUE_TAGGED || this == STRONG_VALUE_TAGGED;
    }

    public boolean isTracked() {
        return this == BOUNDED_TRACKED || this == STRONG_TRACKED;
    }

    public int size() {
        return size;
    }

    public long ttl() {
        return ttl;
    }

    /** Returns its {@code maxStaleness}, the W of the contract. */
    public long window() {
        return (strong ? 100 : 250) * MILLISECOND;
    }
}
