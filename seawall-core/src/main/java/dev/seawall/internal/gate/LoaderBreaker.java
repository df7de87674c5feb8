package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a key whose loads keep failing, and all of a cache's loads if many different keys fail. Either gets one
 * probe a second until a load is answered.
 *
 * <p>The outcome of a bulk load is that of each of its keys. A key that has failed twice is a <em>suspect</em>, and is loaded
 * apart from the others, so that a bad key soon fails alone. Guarded by the gate's lock.
 */
final class LoaderBreaker {
    /** More than the largest bulk load has. */
    static final int MAX_FAILING_KEYS = 8_192;

    private static final int FAILURES = 10;
    private static final int OUT_OF = 20;
    private static final int FAILURES_OF_A_KEY = 3;
    private static final int FAILURES_OF_A_SUSPECT = 2;
    private static final long PROBE_INTERVAL = SECONDS.toNanos(1);

    static final String OPEN = "its loader's breaker is open, because " + FAILURES + " of the last " + OUT_OF
            + " keys timed out or threw an exception named in breakOn. It closes when a probe succeeds";
    private static final String KEY_HELD_BACK = "this key is held back, because its last " + FAILURES_OF_A_KEY
            + " loads timed out or threw an exception named in breakOn. It is tried again once a second";

    private record FailingKey(int failures, long failedAt, long nextProbeAt) {}

    /** The keys whose last load failed, oldest failure first. */
    private final Map<Object, FailingKey> failing = new LinkedHashMap<>();

    /** A bit for each recent load, set if it failed. */
    private int recent;

    private boolean open;
    private boolean probing;
    private int epoch;

    // Failing keys probe apart from the others, or a bad key in demand would take every probe.
    private long nextProbeAt;
    private long nextProbeOfFailingKeyAt;

    boolean isOpen() {
        return open;
    }

    /** Why this key may not be loaded now, or null if it may. */
    @Nullable
    String refusal(Object key, boolean nested, long now) {
        // A probe's loader may read another key of its own cache, and could never succeed if that were refused.
        if (open && !(nested && probing) && now - (isFailing(key) ? nextProbeOfFailingKeyAt : nextProbeAt) < 0) {
            return OPEN;
        }
        return !failing.isEmpty() && BulkKeys.in(key).stream().anyMatch(one -> isHeldBack(one, now))
                ? KEY_HELD_BACK
                : null;
    }

    private boolean isHeldBack(Object key, long now) {
        FailingKey known = failing.get(key);
        return known != null && known.failures >= FAILURES_OF_A_KEY && now - known.nextProbeAt < 0;
    }

    /** Returns the positions of the suspects among these keys, the one that failed longest ago first. */
    List<Integer> suspectsAmong(List<Object> keys, long now) {
        if (failing.isEmpty()) {
            return List.of();
        }
        Map<Integer, Long> ages = new TreeMap<>();
        for (int i = 0; i < keys.size(); i++) {
            FailingKey known = failing.get(keys.get(i));
            if (known != null && known.failures >= FAILURES_OF_A_SUSPECT) {
                ages.put(i, now - known.failedAt);
            }
        }
        return ages.entrySet().stream()
                .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Notes that a load goes ahead, and returns the epoch to record its outcome under. */
    int admit(Object key, long now) {
        probing = open;
        setNextProbe(key, now + PROBE_INTERVAL);
        return epoch;
    }

    /** Returns whether the last load of this key failed, or of each of these keys. Another failure is then no news. */
    boolean isFailing(Object key) {
        return !failing.isEmpty() && BulkKeys.in(key).stream().allMatch(failing::containsKey);
    }

    /** Returns whether this outcome opened the breaker. */
    boolean record(Object key, Outcome outcome, int admittedIn, long now) {
        boolean failed = outcome == Outcome.FAILED;
        boolean news = failed && !isFailing(key);
        if (failed) {
            BulkKeys.in(key).forEach(one -> noteFailure(one, now));
        } else if (outcome == Outcome.ANSWERED && !failing.isEmpty()) {
            BulkKeys.in(key).forEach(failing::remove);
        }
        if (admittedIn != epoch) {
            return false; // The load began before the breaker last opened or closed.
        }
        probing = false;
        if (outcome == Outcome.NEVER_RAN) {
            setNextProbe(key, now);
        } else if (outcome == Outcome.ANSWERED || news) {
            recent = ((recent << 1) | (failed ? 1 : 0)) & ((1 << OUT_OF) - 1);
            if (open ? !failed : Integer.bitCount(recent) >= FAILURES) {
                open = !open;
                epoch++;
                recent = 0;
                nextProbeAt = now + PROBE_INTERVAL;
                nextProbeOfFailingKeyAt = nextProbeAt;
                return open;
            }
        }
        return false;
    }

    private void noteFailure(Object key, long now) {
        FailingKey before = failing.remove(key);
        int failures = before == null ? 1 : Math.min(FAILURES_OF_A_KEY, before.failures + 1);
        failing.put(key, new FailingKey(failures, now, now + PROBE_INTERVAL));
        if (failing.size() > MAX_FAILING_KEYS) {
            failing.remove(failing.keySet().iterator().next());
        }
    }

    private void setNextProbe(Object key, long at) {
        if (isFailing(key)) {
            nextProbeOfFailingKeyAt = at;
            for (Object one : BulkKeys.in(key)) {
                failing.computeIfPresent(one, (same, known) -> new FailingKey(known.failures, known.failedAt, at));
            }
        } else {
            nextProbeAt = at;
        }
    }
}
