package dev.seawall.internal.recovery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Keeps one {@link ShardHeartbeat} going per primary. Only its public methods may be called off the timer. */
public final class Membership {
    private final Redis redis;
    private final Journal journal;
    private final Generations generations;
    private final Clock clock;
    private final Timer timer;
    private final Keyspace keyspace;
    private final LocalMember self;
    private final Rosters rosters;
    private final Remedies remedies;
    private final UnloggedWriters unlogged;

    private final Map<Link, ShardHeartbeat> byLink = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> firstServing = new CompletableFuture<>();
    private volatile int liveNodes = 1;
    private volatile long allServedAt;

    /** {@code relay} starts a pass of the outbox's relay without blocking, and completes when that has left nothing due. */
    public Membership(
            Redis redis,
            Journal journal,
            Generations generations,
            Clock clock,
            Timer timer,
            Tokens tokens,
            Keyspace keyspace,
            Duration replayWait,
            Supplier<OptionalLong> oldestWrite,
            Recording recording,
            Supplier<CompletableFuture<Void>> relay) {
        this.redis = redis;
        this.journal = journal;
        this.generations = generations;
        this.clock = clock;
        this.timer = timer;
        this.keyspace = keyspace;
        self = new LocalMember(recording, replayWait, oldestWrite, clock, tokens);
        rosters = new Rosters(clock);
        unlogged = new UnloggedWriters(recording, clock, timer);
        remedies = new Remedies(journal, generations, relay, clock, timer);
    }

    /** Called on the timer when the links have changed. */
    public void followLinks() {
        List<Link> links = redis.links();
        byLink.entrySet().removeIf(entry -> {
            boolean gone = !links.contains(entry.getKey());
            if (gone) {
                entry.getValue().stop();
            }
            return gone;
        });
        for (Link link : links) {
            if (!byLink.containsKey(link)) {
                boolean reconnected = firstServing.isDone() || journal.undelivered() > 0;
                ShardHeartbeat heartbeat = new ShardHeartbeat(
                        link,
                        reconnected,
                        self,
                        rosters,
                        remedies,
                        unlogged,
                        keyspace,
                        redis,
                        journal,
                        generations,
                        clock,
                        timer,
                        this::onServing);
                byLink.put(link, heartbeat);
                heartbeat.beat();
            }
        }
    }

    /** Beats often enough for local copies to stay within this window. */
    public void keepUpWith(Duration window) {
        self.keepUpWith(window);
        timer.execute(() -> byLink.values().forEach(ShardHeartbeat::hurry));
    }

    /** Completes when every primary is trusted for the first time. */
    public CompletableFuture<Void> firstServing() {
        return firstServing;
    }

    /** Returns the size of the fleet when Redis was last heard from. */
    public int liveNodes() {
        return liveNodes;
    }

    /** Returns whether every member did as of the latest heartbeat. It is always false on a node that does not itself. */
    public boolean everyMemberRecordsAllWrites() {
        return unlogged.areGone();
    }

    /** Stops, and if nothing is left to replay, tells the other nodes not to wait for this one. */
    public CompletableFuture<Void> leave() {
        return CompletableFuture.supplyAsync(
                        () -> byLink.values().stream()
                                .map(ShardHeartbeat::leave)
                                .toList(),
                        timer)
                .thenCompose(Futures::all);
    }

    /** Takes a new name, since several processes may be restored from one checkpoint. No link may be open. */
    public void rename() {
        self.rename();
    }

    /** Completes with whether every node has reported that the writes which were open this long ago have ended. */
    public CompletableFuture<Boolean> noWriteIsOlderThan(Duration age, Duration markTerm) {
        List<CompletableFuture<Boolean>> shards = byLink.values().stream()
                .map(heartbeat -> heartbeat.noWriteIsOlderThan(age, markTerm))
                .toList();
        return shards.isEmpty() ? completedFuture(false) : Futures.allTrue(shards);
    }

    /** Completes with whether every write that any node had begun by the instant has ended, and reached Redis. Never fails. */
    public CompletableFuture<Boolean> writesAreDelivered(long begunBy) {
        if (!redis.trustsEveryPrimary() || journal.undelivered() > 0) {
            return completedFuture(false);
        }
        return Futures.allTrue(byLink.values().stream()
                .map(heartbeat -> heartbeat.writesAreDelivered(begunBy))
                .toList());
    }

    /** Completes with whether a shard shows that no node of version 0.1.0 has used it for this long. Never fails. */
    public CompletableFuture<Boolean> hadNoOldMember(Link shard, Duration time) {
        ShardHeartbeat heartbeat = byLink.get(shard);
        return heartbeat == null ? completedFuture(false) : heartbeat.hadNoOldMemberFor(time);
    }

    /** Sends a command, made from the key and this node's name, to the members hash that lies beside the generations. */
    public CompletableFuture<Reply> sendToMembers(BiFunction<String, String, Command> command) {
        int slot = redis.slotOf(generations.key());
        return byLink.entrySet().stream()
                .filter(shard ->
                        shard.getKey().owns(slot) && !shard.getValue().key().isEmpty())
                .findAny()
                .map(shard -> shard.getKey().send(command.apply(shard.getValue().key(), self.name())))
                .orElseGet(() -> CompletableFuture.failedFuture(redis.unavailable()));
    }

    /** Returns how long ago every primary had last answered a heartbeat that allowed reads, or else how long ago the node started. */
    public Duration age() {
        long servedAt = allServedAt;
        return Duration.ofNanos(clock.now() - servedAt);
    }

    private void onServing(int live) {
        liveNodes = Math.max(1, live);
        generations.readUnlessWatched();
        if (redis.trustsEveryPrimary()) {
            allServedAt = Math.max(
                    allServedAt,
                    byLink.values().stream()
                            .mapToLong(ShardHeartbeat::servedAt)
                            .min()
                            .orElse(Clock.NEVER));
            firstServing.complete(null);
        }
    }
}
