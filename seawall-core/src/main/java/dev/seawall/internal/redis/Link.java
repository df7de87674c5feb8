package dev.seawall.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one primary, with what is known about that primary. A link takes invalidations as soon as it is
 * open. It is read from only while it is <em>trusted</em>, which the heartbeats decide.
 */
public final class Link {
    private final Connection connection;
    private final ServerInfo server;
    private final @Nullable Tracker tracker;
    private final Replicas replicas;
    private final Eviction eviction;
    private final Clock clock;
    private final ShardClock shardClock = new ShardClock();

    private volatile BitSet slots = new BitSet();
    private volatile boolean inheritedSlots;
    private volatile boolean trusted;
    private volatile long redisMillisAtStart;

    Link(Connection connection, ServerInfo server, @Nullable Tracker tracker, Replicas replicas, Clock clock) {
        this.connection = connection;
        this.server = server;
        this.tracker = tracker;
        this.replicas = replicas;
        this.clock = clock;
        eviction = new Eviction(connection, clock);
    }

    /** Sends to this very server, and follows no redirect. */
    public CompletableFuture<Reply> send(Command command) {
        long sentAt = clock.now();
        if (needsReplica(command)) {
            return replicas.replicate(side -> side.send(command))
                    .thenApply(items -> new Reply(this, sentAt, null, items));
        }
        return connection.send(command, items -> {
            Watch watch = tracker != null && command.isWatchedAfter(items) ? tracker.arm(command.key()) : null;
            return new Reply(this, sentAt, watch, items);
        });
    }

    /** Sends a command for a slot that this server is importing. The slot is still the source's, and nothing is watched. */
    CompletableFuture<Reply> sendAsking(Command command, Link source) {
        long sentAt = clock.now();
        return (needsReplica(command)
                        ? replicas.replicate(side -> side.sendAsking(command))
                        : connection.sendAsking(command))
                .thenApply(items -> new Reply(source, sentAt, null, items));
    }

    private boolean needsReplica(Command command) {
        return command.isReplicated() && replicas.areExpected();
    }

    CompletableFuture<Boolean> evictsAnyKey() {
        return eviction.takesAnyKey();
    }

    /** Breaks the watches on slots that this primary has lost. It must follow a heartbeat, and precede its {@link #trust}. */
    public CompletableFuture<Void> checkSlots() {
        return tracker != null && server.clustered() ? tracker.checkSlots(connection) : Futures.done();
    }

    /** Records an answered heartbeat: every change before {@code sentAt} has been pushed. */
    public void trust(long sentAt, long redisMillis) {
        // Redis read its clock after sentAt, so this runs ahead of Redis and deadlines come early, never late.
        redisMillisAtStart = redisMillis + 2 - Math.floorDiv(sentAt, MILLISECONDS.toNanos(1));
        shardClock.note(new ClockReading(clock.now(), redisMillis));
        if (tracker != null) {
            tracker.confirm(sentAt);
        }
        trusted = true;
    }

    public void distrust() {
        trusted = false;
        shardClock.forget();
    }

    public ShardClock shardClock() {
        return shardClock;
    }

    public boolean isTrusted() {
        return trusted && isOpen();
    }

    /** Turns a time on Redis's clock into a local instant that is no later. */
    public long toLocal(long redisMillis) {
        return MILLISECONDS.toNanos(redisMillis - redisMillisAtStart);
    }

    /** Turns a local instant into a time on Redis's clock that is no earlier. */
    public long toRedis(long instant) {
        return redisMillisAtStart + Math.floorDiv(instant, MILLISECONDS.toNanos(1));
    }

    public boolean isOpen() {
        return connection.isOpen();
    }

    /** Gives the link up. Another is opened shortly. */
    public void close(Throwable reason) {
        connection.close(reason);
    }

    /** Returns whether it leads to the store of a local node. */
    public boolean isInProcess() {
        return connection.endpoint().equals(Endpoint.IN_PROCESS);
    }

    public ServerInfo server() {
        return server;
    }

    public boolean owns(int slot) {
        return slots.get(slot);
    }

    /** Returns the highest slot of this primary below the given one, or -1. A lone primary owns only slot 0. */
    public int slotBelow(int slot) {
        return slots.previousSetBit(slot - 1);
    }

    /** Returns whether all its slots migrated here from primaries that were trusted at the time. */
    public boolean inheritedSlots() {
        return inheritedSlots;
    }

    void assign(BitSet owned, boolean inherited) {
        BitSet lost = (BitSet) slots.clone();
        lost.andNot(owned);
        if (tracker != null && !lost.isEmpty()) {
            // Older servers push nothing when a slot is taken from them by force.
            tracker.breakSlots(lost);
        }
        BitSet gained = (BitSet) owned.clone();
        gained.andNot(slots);
        if (!gained.isEmpty()) {
            shardClock.forget();
        }
        if (slots.isEmpty()) {
            inheritedSlots = inherited;
        }
        if (owned.isEmpty()) {
            trusted = false;
        }
        slots = owned;
    }

    Replicas replicas() {
        return replicas;
    }

    Connection connection() {
        return connection;
    }

    @Override
    public String toString() {
        return connection.endpoint().toString();
    }
}
