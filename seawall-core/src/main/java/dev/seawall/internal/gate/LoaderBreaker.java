package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a key whose loads keep failing, and all of a cache's loads if many different keys fail. Either gets one
 * probe a second until a load is answered. Guarded by the gate's lock.
 */
final class LoaderBreaker {
    static final int MAX_FAILING_KEYS = 1_024;

    private static final int FAILURES = 10;
    private static final int OUT_OF = 20;
    private static final int FAILURES_OF_A_KEY = 3;
    private static final long PROBE_INTERVAL = SECONDS.toNanos(1);

    static final String OPEN = "its loader's breaker is open, because " + FAILURES + " of the last " + OUT_OF
            + " keys timed out or threw an exception named in breakOn. It closes when a probe succeeds";
    private static final String KEY_HELD_BACK = "this key is held back, because its last " + FAILURES_OF_A_KEY
            + " loads timed out or threw an exception named in breakOn. It is tried again once a second";

    private record FailingKey(int failures, long nextProbeAt) {}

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
        FailingKey known = failing(key);
        // A probe's loader may read another key of its own cache, and could never succeed if that were refused.
        if (open && !(nested && probing) && now - (known == null ? nextProbeAt : nextProbeOfFailingKeyAt) < 0) {
            return OPEN;
        }
        return known != null && known.failures >= FAILURES_OF_A_KEY && now - known.nextProbeAt < 0
                ? KEY_HELD_BACK
                : null;
    }

    /** Notes that a load goes ahead, and returns the epoch to record its outcome under. */
    int admit(Object key, long now) {
        probing = open;
        setNextProbe(key, now + PROBE_INTERVAL);
        return epoch;
    }

    boolean isFailing(Object key) {
        return failing(key) != null;
    }

    /** Returns whether this outcome opened the breaker. */
    boolean record(Object key, Outcome outcome, int admittedIn, long now) {
        boolean failed = outcome == Outcome.FAILED;
        FailingKey before = (failed || outcome == Outcome.ANSWERED) && isFailing(key) ? failing.remove(key) : null;
        if (failed) {
            int failures = before == null ? 1 : Math.min(FAILURES_OF_A_KEY, before.failures + 1);
            failing.put(key, new FailingKey(failures, now + PROBE_INTERVAL));
            if (failing.size() > MAX_FAILING_KEYS) {
                failing.remove(failing.keySet().iterator().next());
            }
        }
        if (admittedIn != epoch) {
            return false; // The load began before the breaker last opened or closed.
        }
        probing = false;
        if (outcome == Outcome.NEVER_RAN) {
            setNextProbe(key, now);
        } else if (outcome == Outcome.ANSWERED || (failed && before == null)) {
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

    private void setNextProbe(Object key, long at) {
        FailingKey known = failing(key);
        if (known == null) {
            nextProbeAt = at;
        } else {
            nextProbeOfFailingKeyAt = at;
            failing.put(key, new FailingKey(known.failures, at));
        }
    }

    private @Nullable FailingKey failing(Object key) {
        return failing.isEmpty() ? null : failing.get(key);
    }
}
