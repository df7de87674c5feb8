package dev.seawall.internal.gate;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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

    private final Set<Lane> waitingLanes = new LinkedHashSet<>();
    private final Set<Lane> runningLanes = new LinkedHashSet<>();
    private final Set<Permit> waitingWithConnection = new LinkedHashSet<>();
    private final int ceiling;
    private int lanes;
    private int running;
    private int runningInBackground;
    private long turns;

    Slots(int ceiling) {
        this.ceiling = ceiling;
    }

    void addLane() {
        lanes++;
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

    boolean hasRoom(Lane lane, Priority priority, int limit) {
        int free = limit - running;
        int reserve = lanes > 1 && limit >= MIN_LIMIT_FOR_RESERVE ? Math.max(1, limit / SLOTS_PER_RESERVED) : 0;
        return switch (priority) {
            case CALLER -> lane.running == 0 ? running < ceiling : free > (lane.running < reserve ? 0 : reserve);
            case BACKGROUND -> free > reserve && runningInBackground < Math.max(1, limit / 2);
        };
    }

    /** The waiter whose turn it is, if there is room for one. */
    @Nullable
    Permit next(int limit) {
        Permit caller = next(Priority.CALLER, limit);
        return caller != null ? caller : next(Priority.BACKGROUND, limit);
    }

    private @Nullable Permit next(Priority priority, int limit) {
        return waitingLanes.stream()
                .filter(lane -> !lane.queue(priority).isEmpty() && hasRoom(lane, priority, limit))
                .min(TURN_ORDER)
                .map(lane -> lane.queue(priority).iterator().next())
                .orElse(null);
    }

    /** The waiters that have held a connection since the given time, as far as the ceiling has room for them. */
    List<Permit> overdueWithConnection(long since) {
        return waitingWithConnection.stream()
                .takeWhile(permit -> permit.since - since <= 0)
                .limit(Math.max(0, ceiling - running))
                .toList();
    }

    /** A cache that holds no slot is waiting for other caches' loads, so their times count too. */
    long waitNanos(Lane lane) {
        long wait = lane.times.waitNanos();
        if (lane.running == 0) {
            for (Lane other : runningLanes) {
                wait = Math.max(wait, other.times.waitNanos());
            }
        }
        return wait;
    }

    void enqueue(Permit permit) {
        permit.lane.queue(permit.priority).add(permit);
        waitingLanes.add(permit.lane);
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
        count(permit, 1);
        runningLanes.add(permit.lane);
        permit.lane.lastTurn = ++turns;
        permit.state = Permit.State.RUNNING;
        permit.since = now;
        permit.concurrencyAtStart = running;
    }

    void vacate(Permit permit) {
        count(permit, -1);
        if (permit.lane.running == 0) {
            runningLanes.remove(permit.lane);
        }
    }

    private void count(Permit permit, int change) {
        running += change;
        permit.lane.running += change;
        if (permit.priority == Priority.BACKGROUND) {
            runningInBackground += change;
        }
    }
}
