package dev.seawall.internal.gate;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Permission to run one load. It must be released or abandoned; only the first such call counts. */
public final class Permit {
    enum State {
        WAITING,
        RUNNING,
        NESTED,
        ENDED
    }

    final Lane lane;
    final Priority priority;
    final Object key;
    final int breakerEpoch;
    final CompletableFuture<Permit> granted = new CompletableFuture<>();

    // Guarded by the gate's lock.
    State state = State.WAITING;
    boolean holdsConnection;
    long since;
    boolean testsStall;

    Permit(Lane lane, Priority priority, Object key, int breakerEpoch, long now) {
        this.lane = lane;
        this.priority = priority;
        this.key = key;
        this.breakerEpoch = breakerEpoch;
        this.since = now;
    }

    /** The load ended, with this failure or with none. Its time and outcome feed the limit and the breaker. */
    public void release(@Nullable Throwable failure) {
        Outcome outcome = Outcome.UNKNOWN;
        try {
            outcome = Outcome.of(failure, lane.breakerFailures);
        } finally {
            lane.gate.end(this, outcome, /* returned= */ failure == null);
        }
    }

    /** The load never ran. */
    public void abandon() {
        lane.gate.end(this, Outcome.NEVER_RAN, /* returned= */ false);
    }
}
