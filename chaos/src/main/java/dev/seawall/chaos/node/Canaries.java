package dev.seawall.chaos.node;

import static java.util.stream.Collectors.toMap;

import dev.seawall.Answer;
import dev.seawall.OverloadedException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.chaos.history.RunClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Entries that nobody writes, and that the workload does not read: what becomes of them shows whether a fault cleared every
 * cache. They also seem gone to a node that has lost Redis for a moment, or that failed to store them, so it tries again.
 */
final class Canaries {
    private static final List<Integer> KEYS = IntStream.range(0, 24).boxed().toList();
    private static final long PATIENCE = 10 * RunClock.SECOND;
    private static final int PAUSE_MILLIS = 50;
    private static final int LOOKS = 3;

    private final Seawall seawall;
    private final NodeRecorder history;
    private final SeawallCache<Integer, Integer> cache;

    Canaries(Seawall seawall, NodeRecorder history) {
        this.seawall = seawall;
        this.history = history;
        cache = seawall.cache("canaries", Integer.class, Integer.class)
                .ttl(Duration.ofDays(30))
                .maxLocalBytes(0)
                .build();
    }

    /** Returns whether all were missing from Redis, and puts them back. */
    boolean refill() {
        long deadline = history.now() + PATIENCE;
        int looks = 0;
        while (looks < LOOKS && history.now() < deadline && stored() == 0) {
            looks = seawall.stats().usingRedis() ? looks + 1 : 0;
            RunClock.sleep(PAUSE_MILLIS);
        }
        deadline = history.now() + PATIENCE;
        while (history.now() < deadline && stored() < KEYS.size()) {
            try {
                cache.getAll(KEYS, keys -> keys.stream().collect(toMap(key -> key, key -> key)));
            } catch (OverloadedException shed) {
                RunClock.sleep(PAUSE_MILLIS);
            }
        }
        return looks == LOOKS;
    }

    /** A node that has no Redis answers from what it has loaded itself. */
    private long stored() {
        List<CompletableFuture<@Nullable Answer<Integer>>> reads =
                KEYS.stream().map(cache::lookupIfPresentAsync).toList();
        long found =
                reads.stream().filter(read -> NodeRecorder.await(read) != null).count();
        return seawall.stats().usingRedis() ? found : 0;
    }
}
