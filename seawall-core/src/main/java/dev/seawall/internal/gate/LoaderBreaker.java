package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.failsafe.CircuitBreaker;

/**
 * Stops one cache's loads while they keep failing, and lets a probe through each second until one is answered.
 *
 * <p>Probes are timed here, not by Failsafe's permits: those follow the system clock, and a probe that hangs would
 * keep the only one for ever. Guarded by the gate's lock.
 */
final class LoaderBreaker {
    private static final int FAILURES = 10;
    private static final int OUT_OF = 20;
    private static final long PROBE_INTERVAL = SECONDS.toNanos(1);

    static final String OPEN = "its loader's breaker is open, because " + FAILURES + " of the last " + OUT_OF
            + " loads timed out or threw an exception named in breakOn. It closes when a probe succeeds";

    private final CircuitBreaker<Object> breaker = CircuitBreaker.builder()
            .withFailureThreshold(FAILURES, OUT_OF)
            .withSuccessThreshold(1)
            .build();
    private long nextProbeAt;
    private boolean probing;
    private int epoch;

    boolean isOpen() {
        return !breaker.isClosed();
    }

    /** A probe's loader may read another key of its own cache, and could never succeed if that were refused. */
    boolean allows(boolean nested, long now) {
        return breaker.isClosed() || now - nextProbeAt >= 0 || (nested && probing);
    }

    /** Notes that an allowed load goes ahead, and returns the epoch to record its outcome under. */
    int admit(long now) {
        if (!breaker.isClosed()) {
            probing = true;
            nextProbeAt = now + PROBE_INTERVAL;
        }
        return epoch;
    }

    /** Returns whether this outcome tripped the breaker. */
    boolean record(Outcome outcome, int admittedIn, long now) {
        if (admittedIn != epoch) {
            return false; // A straggler from before the breaker last opened or closed.
        }
        boolean wasClosed = breaker.isClosed();
        if (!wasClosed) {
            probing = false;
            breaker.halfOpen();
        }
        switch (outcome) {
            case ANSWERED -> breaker.recordSuccess();
            case FAILED -> breaker.recordFailure();
            case NEVER_RAN -> nextProbeAt = now;
            case UNKNOWN -> {}
        }
        if (breaker.isClosed() == wasClosed) {
            return false;
        }
        epoch++;
        nextProbeAt = now + PROBE_INTERVAL;
        return wasClosed;
    }
}
