package dev.seawall.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands between one node's caches and the database. A load passes its cache's {@link LoaderBreaker}, then the
 * {@link RateLimit}, then waits for one of the {@link Slots} that the {@link AdaptiveLimit} allows.
 *
 * <p>One lock guards all of that state. Nothing blocks or calls the user's code under it: futures to complete are
 * collected, and completed once it is released.
 */
public final class Gate implements AutoCloseable {
    static final int MAX_QUEUED_CALLERS = 65_536;
    static final int MAX_QUEUED_IN_BACKGROUND = 4_096;

    /** Deadlines move as load times are learnt, so the queues are swept rather than each waiter timed. */
    private static final long SWEEP_MILLIS = 50;

    private static final long WAIT_WITH_CONNECTION_NANOS = MILLISECONDS.toNanos(250);
    private static final long WAIT_WHILE_DRAINING_NANOS = SECONDS.toNanos(30);
    private static final long MIN_STALL_NANOS = MILLISECONDS.toNanos(25);

    private final ScheduledExecutorService timer;
    private final LongSupplier ticker;
    private final String capOption;
    private final Completions completions = new Completions();

    private final Object lock = new Object();
    private final AdaptiveLimit limit;
    private final RateLimit rate;
    private final Slots slots;
    private @Nullable Future<?> nextSweep;
    private boolean closed;

    public Gate(GateSettings settings, ScheduledExecutorService timer, LongSupplier nanoTicker, Peers peers) {
        this.timer = timer;
        this.ticker = nanoTicker;
        this.capOption = settings.capOption();
        long now = nanoTicker.getAsLong();
        this.limit = new AdaptiveLimit(settings.maxConcurrentLoads(), peers, now);
        this.slots = new Slots(limit);
        this.rate = new RateLimit(settings, peers.count(), now);
    }

    /** Adds a cache. Its breaker counts time-outs, and failures that match the predicate or have a cause that does. */
    public Lane lane(String cacheName, Predicate<Throwable> breakerFailures) {
        Lane lane = new Lane(this, cacheName, breakerFailures);
        synchronized (lock) {
            slots.add(lane);
        }
        return lane;
    }

    /** The most loads that can ever run at once, not counting nested ones. */
    public int ceiling() {
        return limit.ceiling();
    }

    /** How many loads may run at once just now. */
    public int limit() {
        synchronized (lock) {
            return limit.get();
        }
    }

    /** How many loads hold a slot. */
    public int running() {
        synchronized (lock) {
            return slots.running();
        }
    }

    /** How many loads wait for a slot. */
    public int queued() {
        synchronized (lock) {
            return slots.queued();
        }
    }

    /** Fails the waiters and admits nothing more. Running loads still return their permits. */
    @Override
    public void close() {
        List<Runnable> after = new ArrayList<>();
        synchronized (lock) {
            closed = true;
            if (nextSweep != null) {
                nextSweep.cancel(false);
            }
            slots.waitingLanes().forEach(lane -> failWaiters(lane, 0, Gate::closedException, after));
        }
        completions.run(after);
    }

    /** Takes back the slots of loads that will never return them, judged by how many nanoseconds they have run. */
    void writeOff(LongPredicate isLostAtAge) {
        List<Runnable> after = new ArrayList<>();
        synchronized (lock) {
            long now = ticker.getAsLong();
            slots.writeOff(permit -> isLostAtAge.test(now - permit.since));
            admitWaiters(now, after);
            if (slots.queued() > 0) {
                // The last sweep may have failed before it could schedule the next.
                boolean unused = scheduleSweep();
            }
        }
        completions.run(after);
    }

    CompletableFuture<Permit> enter(Lane lane, Priority priority, Object key, boolean holdsConnection) {
        Supplier<RuntimeException> refusal;
        synchronized (lock) {
            long now = ticker.getAsLong();
            refusal = lane.queue(priority).size() >= maxQueued(priority)
                    ? overloaded(lane, maxQueued(priority) + " loads are already waiting")
                    : refusal(lane, priority, key, /* nested= */ false, now);
            if (refusal == null) {
                Permit permit = new Permit(lane, priority, key, lane.breaker.admit(key, now), now);
                permit.holdsConnection = holdsConnection;
                limit.noteDemand(slots.running(), now);
                // Whenever room appears it is handed out, so room here means that nobody is overtaken.
                if (slots.hasRoom(lane, priority)) {
                    slots.occupy(permit, now);
                    return CompletableFuture.completedFuture(permit);
                }
                if (scheduleSweep()) {
                    return enqueue(permit);
                }
                refusal = Gate::closedException;
            }
        }
        return CompletableFuture.failedFuture(refusal.get());
    }

    boolean isBreakerOpen(Lane lane) {
        synchronized (lock) {
            return lane.breaker.isOpen();
        }
    }

    List<Integer> suspectsAmong(Lane lane, List<Object> keys) {
        synchronized (lock) {
            return lane.breaker.suspectsAmong(keys, ticker.getAsLong());
        }
    }

    boolean hasSpareRoom(Lane lane) {
        synchronized (lock) {
            return slots.queued() == 0 && slots.hasRoom(lane, Priority.BACKGROUND) && !lane.breaker.isOpen();
        }
    }

    Lane.Usage usage(Lane lane) {
        synchronized (lock) {
            return new Lane.Usage(limit.get(), lane.running, lane.queued());
        }
    }

    Permit nested(Lane lane, Object key) {
        Supplier<RuntimeException> refusal;
        synchronized (lock) {
            long now = ticker.getAsLong();
            refusal = refusal(lane, Priority.CALLER, key, /* nested= */ true, now);
            if (refusal == null) {
                Permit permit = new Permit(lane, Priority.CALLER, key, lane.breaker.admit(key, now), now);
                permit.state = Permit.State.NESTED;
                return permit;
            }
        }
        throw refusal.get();
    }

    void end(Permit permit, Outcome outcome, boolean returned) {
        List<Runnable> after = new ArrayList<>();
        synchronized (lock) {
            long now = ticker.getAsLong();
            switch (permit.state) {
                case ENDED -> {
                    return;
                }
                case WAITING -> slots.dequeue(permit);
                case RUNNING -> {
                    if (returned) {
                        limit.noteReturn(permit.since, now);
                    }
                    adapt(permit, outcome, now);
                    slots.vacate(permit, now);
                }
                case NESTED -> {}
            }
            permit.state = Permit.State.ENDED;
            if (outcome == Outcome.NEVER_RAN) {
                rate.refund();
            }
            Lane lane = permit.lane;
            if (lane.breaker.record(permit.key, outcome, permit.breakerEpoch, now)) {
                failWaiters(lane, 0, () -> lane.shed(LoaderBreaker.OPEN), after);
            }
            admitWaiters(now, after);
        }
        completions.run(after);
    }

    /** Why a load may not even wait, or null if it may: it has then been counted against the rate. */
    private @Nullable Supplier<RuntimeException> refusal(
            Lane lane, Priority priority, Object key, boolean nested, long now) {
        if (closed) {
            return Gate::closedException;
        }
        String broken = lane.breaker.refusal(key, nested, now);
        if (broken != null) {
            return () -> lane.shed(broken);
        }
        return rate.tryAcquire(priority, now) ? null : () -> lane.shed(rate.describe());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The failure is the caller's to see.
    private CompletableFuture<Permit> enqueue(Permit permit) {
        slots.enqueue(permit);
        permit.granted.whenComplete((granted, failure) -> {
            if (failure != null) {
                permit.abandon();
            }
        });
        return permit.granted;
    }

    private void adapt(Permit permit, Outcome outcome, long now) {
        Lane lane = permit.lane;
        long nanos = now - permit.since;
        limit.noteDemand(slots.running(), now);
        if (outcome == Outcome.ANSWERED) {
            // On a database that crawls, a test may be answered first by chance.
            boolean prompt = nanos < lane.times.waitNanos();
            lane.times.answered(nanos);
            if (permit.testsStall && prompt && lane.lastEndAt - permit.since < 0) {
                lane.stalls.testAnsweredFirst(permit.since, now);
                limit.makeRoom(lane.queued(), /* proven= */ false, now);
            } else if (lane.stalls.ended(permit.since, now)) {
                limit.makeRoom(lane.queued(), /* proven= */ true, now);
            }
            limit.record(lane.times, nanos, /* failed= */ false, slots.running(), now);
        } else if (outcome == Outcome.FAILED && !lane.breaker.isFailing(permit.key)) {
            limit.record(lane.times, nanos, /* failed= */ true, slots.running(), now);
        }
    }

    private void admitWaiters(long now, List<Runnable> after) {
        for (Permit next = slots.next(); next != null; next = slots.next()) {
            admit(next, now, after);
        }
    }

    private void admit(Permit permit, long now, List<Runnable> after) {
        slots.dequeue(permit);
        slots.occupy(permit, now);
        permit.lane.trend.growth--;
        after.add(() -> {
            if (!permit.granted.complete(permit)) {
                permit.abandon();
            }
        });
    }

    /** Returns false if the timer was shut down, so that no deadline could be kept. */
    private boolean scheduleSweep() {
        try {
            if (nextSweep == null) {
                nextSweep = timer.schedule(this::sweep, SWEEP_MILLIS, MILLISECONDS);
            }
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    private void sweep() {
        List<Runnable> after = new ArrayList<>();
        synchronized (lock) {
            nextSweep = null;
            long now = ticker.getAsLong();
            slots.overdueWithConnection(now - WAIT_WITH_CONNECTION_NANOS).forEach(permit -> admit(permit, now, after));
            long longestWait = slots.longestWaitNanos();
            boolean stands = false;
            for (Lane lane : slots.waitingLanes()) {
                testStall(lane, now, after);
                // A cache that holds no slot is waiting for other caches' loads, so their times count too.
                long wait = Math.max(lane.times.waitNanos(), lane.running == 0 ? longestWait : 0);
                if (lane.trend.isDraining(wait / 3, limit.get(), now) || limit.isToBlameForQueue(now)) {
                    wait = Math.max(wait, WAIT_WHILE_DRAINING_NANOS);
                } else {
                    stands |= lane.trend.hasStood();
                }
                String reason = "no slot came free within " + NANOSECONDS.toMillis(wait) + " ms";
                failWaiters(lane, wait, overloaded(lane, reason), after);
            }
            if (slots.queued() > 0) {
                limit.noteQueue(slots.queued() + slots.running(), stands, now);
                admitWaiters(now, after);
            }
            if (slots.queued() > 0 && !scheduleSweep()) {
                slots.waitingLanes().forEach(lane -> failWaiters(lane, 0, Gate::closedException, after));
            }
        }
        completions.run(after);
    }

    /**
     * If none of a cache's loads ends, either the database hangs or they wait, on other threads, for loads in the queue.
     * So a few waiters pass the limit. If one of them is answered first, the database is up and the limit makes room.
     */
    private void testStall(Lane lane, long now, List<Runnable> after) {
        // Once stalls have stretched a cache's load times, those say nothing of how long a stall is.
        long usualGap = lane.stalls.loadsWaitForQueuedLoads() ? 0 : 2 * lane.times.typicalNanos();
        // With the few slots of a fleet's search, long gaps are usual, and each test would be a large part of the
        // limit.
        long gap = limit.isSearchingTogether() ? 4 * usualGap : usualGap;
        if (now - lane.lastEndAt >= Math.max(MIN_STALL_NANOS, gap)) {
            for (Permit permit : slots.stallTests(lane)) {
                permit.testsStall = true;
                admit(permit, now, after);
            }
        }
    }

    /** Fails a cache's waiters that have waited for {@code nanos} or longer. */
    private void failWaiters(Lane lane, long nanos, Supplier<RuntimeException> failure, List<Runnable> after) {
        long now = ticker.getAsLong();
        for (Priority priority : Priority.values()) {
            Set<Permit> queue = lane.queue(priority);
            while (!queue.isEmpty()) {
                Permit oldest = queue.iterator().next();
                if (now - oldest.since < nanos) {
                    break;
                }
                slots.dequeue(oldest);
                oldest.state = Permit.State.ENDED;
                after.add(() -> oldest.granted.completeExceptionally(failure.get()));
            }
        }
    }

    private Supplier<RuntimeException> overloaded(Lane lane, String reason) {
        int running = slots.running();
        int allowed = limit.get();
        return () -> lane.shed(reason + ", with " + running + " running and a concurrency limit of " + allowed
                + (allowed == ceiling()
                        ? ". Raise " + capOption + " if the database can take more"
                        : ", which follows the database's latency up to " + capOption + "(" + ceiling() + ")"));
    }

    private static int maxQueued(Priority priority) {
        return priority == Priority.CALLER ? MAX_QUEUED_CALLERS : MAX_QUEUED_IN_BACKGROUND;
    }

    private static RuntimeException closedException() {
        return new IllegalStateException("This Seawall is closed");
    }
}
