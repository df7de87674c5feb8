package dev.seawall.internal.gate;

import dev.seawall.OverloadedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One cache's way through the gate, with its own queues, load times and breaker. */
public final class Lane {
    final Gate gate;
    final Predicate<Throwable> breakerFailures;
    private final String cacheName;

    // Guarded by the gate's lock.
    final LoadTimes times = new LoadTimes();
    final LoaderBreaker breaker = new LoaderBreaker();
    private final Set<Permit> callers = new LinkedHashSet<>();
    private final Set<Permit> background = new LinkedHashSet<>();
    int running;
    long lastTurn;
    long lastStartAt;
    long lastEndAt;
    final StallEvidence stalls = new StallEvidence();
    final QueueTrend trend = new QueueTrend();

    /** The gate's limit, and how many of this cache's loads hold a slot or wait for one. */
    public record Usage(int limit, int running, int queued) {
        public static final Usage WITHOUT_GATE = new Usage(Integer.MAX_VALUE, 0, 0);
    }

    Lane(Gate gate, String cacheName, Predicate<Throwable> breakerFailures) {
        this.gate = gate;
        this.cacheName = cacheName;
        this.breakerFailures = breakerFailures;
    }

    /**
     * Asks to load the key with this identity, or {@link BulkKeys}. The future is already complete if there was no need to wait. It fails with
     * {@link OverloadedException} if the load is shed, and with {@link IllegalStateException} if the gate is closed.
     *
     * <p>Cancelling it leaves the queue; if {@code cancel} returns false, a permit may have been granted and is the
     * caller's to return. Its callbacks run on the timer or on a thread that returned a permit, and must not block.
     */
    public CompletableFuture<Permit> enter(Priority priority, Object key) {
        return gate.enter(this, priority, key, /* holdsConnection= */ false);
    }

    /**
     * Like {@link #enter} for a caller that holds a pooled connection, which the running loads may be waiting for. After a
     * short wait it passes the adaptive limit, though never the ceiling.
     */
    public CompletableFuture<Permit> enterWithConnection(Object key) {
        return gate.enter(this, Priority.CALLER, key, /* holdsConnection= */ true);
    }

    /**
     * Admits a load made inside a loader. It takes no slot, because waiting for one while holding one could deadlock.
     *
     * @throws OverloadedException if the rate limit or the breaker refuses it
     * @throws IllegalStateException if the gate is closed
     */
    public Permit nested(Object key) {
        return gate.nested(this, key);
    }

    /** Returns the positions of the keys that keep failing, the one that failed longest ago first. They are best loaded apart. */
    public List<Integer> suspectsAmong(List<Object> keys) {
        return gate.suspectsAmong(this, keys);
    }

    public boolean isBreakerOpen() {
        return gate.isBreakerOpen(this);
    }

    /** Returns whether a load that nobody needs yet would run at once, with nobody waiting and the breaker closed. */
    public boolean hasSpareRoom() {
        return gate.hasSpareRoom(this);
    }

    public Usage usage() {
        return gate.usage(this);
    }

    @SuppressWarnings("ReferenceEquality") // A gate has no other identity.
    public boolean sharesGateWith(@Nullable Lane other) {
        return other != null && other.gate == gate;
    }

    /** The waiters of one priority, oldest first. */
    Set<Permit> queue(Priority priority) {
        return priority == Priority.CALLER ? callers : background;
    }

    int queued() {
        return callers.size() + background.size();
    }

    OverloadedException shed(String reason) {
        return new OverloadedException("A load of cache '" + cacheName + "' was shed: " + reason + ".");
    }
}
