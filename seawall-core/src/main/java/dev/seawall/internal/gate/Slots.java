package dev.seawall.internal.gate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who runs, who waits, and whose turn is next. Guarded by the gate's lock.
 *
 * <p>A free slot goes to the waiting cache that holds the fewest. That alone would not help against a cache whose loads
 * never end, so the last few slots are kept for caches that hold next to none. And since the limit can fall
 * below what such a cache already holds, a cache that holds nothing may pass the limit, though never the ceiling.
 */
final class Slots {
    private static final Comparator<Lane> TURN_ORDER =
            Comparator.<Lane>comparingInt(lane -> lane.running).thenComparingLong(lane -> lane.lastTurn);

    /** Below this limit, a reserve would idle too large a part of it. */
    private static final int MIN_LIMIT_FOR_RESERVE = 4;

    private static final int SLOTS_PER_RESERVED = 8;

    /** How far the tests of a stall may pass the limit. A database that hangs gets this many loads more. */
    private static final int MAX_STALL_TESTS = 16;

    private static final int STALL_TESTS_AT_ONCE = 4;

    private final Set<Lane> waitingLanes = new LinkedHashSet<>();
    private final Set<Permit> waitingWithConnection = new LinkedHashSet<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final Set<Permit> occupants = new HashSet<>();
    private final AdaptiveLimit limit;
    private int running;
    private int runningInBackground;
    private int runningStallTests;
    private long turns;

    Slots(AdaptiveLimit limit) {
        this.limit = limit;
    }

    void add(Lane lane) {
        lanes.add(lane);
    }

    int running() {
        return running;
    }

    int queued() {
        return waitingLanes.stream().mapToInt(Lane::queued).sum();
    }

    List<Lane> waitingLanes() {
        return List.copyOf(waitingLanes);
    }

    boolean hasRoom(Lane lane, Priority priority) {
        int free = limit.get() - running;
        int reserve = reserve();
        if (priority == Priority.BACKGROUND) {
            return free > reserve && runningInBackground < Math.max(1, limit.get() / 2);
        }
        if (lane.running == 0) {
            return running < limit.withExceptions();
        }
        return lane.running < reserve ? free + runningStallTests > 0 && running < limit.ceiling() : free > reserve;
    }

    private int reserve() {
        int slots = limit.get();
        return lanes.size() > 1 && slots >= MIN_LIMIT_FOR_RESERVE ? Math.max(1, slots / SLOTS_PER_RESERVED) : 0;
    }

    /** The waiter whose turn it is, if there is room for one. */
    @Nullable
    Permit next() {
        if (waitingLanes.isEmpty()) {
            return null;
        }
        Permit caller = next(Priority.CALLER);
        return caller != null ? caller : next(Priority.BACKGROUND);
    }

    private @Nullable Permit next(Priority priority) {
        return waitingLanes.stream()
                .filter(lane -> !lane.queue(priority).isEmpty() && hasRoom(lane, priority))
                .min(TURN_ORDER)
                .map(lane -> lane.queue(priority).iterator().next())
                .orElse(null);
    }

    /** The waiters that have held a connection since the given time, as far as there is room for them. */
    List<Permit> overdueWithConnection(long since) {
        return waitingWithConnection.stream()
                .takeWhile(permit -> permit.since - since <= 0)
                .limit(Math.max(0, limit.withExceptions() - running))
                .toList();
    }

    /**
     * The waiters that a cache's running loads most likely wait for, as far as there is room for them: the newest,
     * and the first few to arrive after the last load began.
     */
    List<Permit> stallTests(Lane lane) {
        Set<Permit> queue = lane.queue(Priority.CALLER);
        int room = Math.min(limit.get() + MAX_STALL_TESTS, limit.ceiling() - reserve()) - running;
        return room <= 0
                ? List.of()
                : Stream.concat(
                                queue.stream().reduce((older, newer) -> newer).stream(),
                                queue.stream().filter(permit -> permit.since - lane.lastStartAt > 0))
                        .distinct()
                        .limit(Math.min(room, STALL_TESTS_AT_ONCE))
                        .toList();
    }

    /** The longest that it is reasonable to wait behind any of the running loads. */
    long longestWaitNanos() {
        return lanes.stream()
                .filter(lane -> lane.running > 0)
                .mapToLong(lane -> lane.times.waitNanos())
                .max()
                .orElse(0);
    }

    void enqueue(Permit permit) {
        if (waitingLanes.add(permit.lane)) {
            permit.lane.trend.restart(limit.get(), permit.since);
        }
        permit.lane.queue(permit.priority).add(permit);
        permit.lane.trend.growth++;
        if (permit.holdsConnection) {
            waitingWithConnection.add(permit);
        }
    }

    void dequeue(Permit permit) {
        permit.lane.queue(permit.priority).remove(permit);
        waitingWithConnection.remove(permit);
        if (permit.lane.queued() == 0) {
            waitingLanes.remove(permit.lane);
        }
    }

    void occupy(Permit permit, long now) {
        if (permit.lane.running == 0) {
            permit.lane.lastEndAt = now; // A stall cannot be older than its loads.
        }
        occupants.add(permit);
        count(permit, 1);
        permit.lane.lastTurn = ++turns;
        permit.state = Permit.State.RUNNING;
        permit.since = now;
        if (!permit.testsStall) {
            permit.lane.lastStartAt = now;
        }
    }

    void vacate(Permit permit, long now) {
        occupants.remove(permit);
        count(permit, -1);
        permit.lane.lastEndAt = now;
    }

    /** Frees the slots of the loads that match, and counts the others afresh. */
    void writeOff(Predicate<Permit> lost) {
        for (Permit permit : occupants.stream().filter(lost).toList()) {
            permit.state = Permit.State.ENDED;
            occupants.remove(permit);
        }
        running = 0;
        runningInBackground = 0;
        runningStallTests = 0;
        lanes.forEach(lane -> lane.running = 0);
        occupants.forEach(permit -> count(permit, 1));
    }

    private void count(Permit permit, int change) {
        running += change;
        permit.lane.running += change;
        runningStallTests += permit.testsStall ? change : 0;
        if (permit.priority == Priority.BACKGROUND) {
            runningInBackground += change;
        }
    }
}
