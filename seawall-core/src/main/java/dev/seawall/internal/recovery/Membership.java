package dev.seawall.internal.recovery;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Keeps one {@link ShardHeartbeat} going per primary. All but the public methods runs on the timer. */
public final class Membership {
    /** A node that has been silent for this long is no longer expected back with a journal. */
    static final Duration DEAD_AFTER = Duration.ofMinutes(1);

    private static final int MAX_MISSED = 4096;
    private static final Duration SLOWEST = Duration.ofMillis(250);
    private static final Duration FASTEST = Duration.ofMillis(5);
    private static final int BEATS_PER_WINDOW = 4;

    final Redis redis;
    final Journal journal;
    final Generations generations;
    final Clock clock;
    final Timer timer;
    final String keyPrefix;
    final Duration replayWait;

    /** The members last seen under each key. They outlive a link, to be relisted after a failover. */
    final Map<String, ShardHeartbeat.Roster> rosters = Caffeine.newBuilder()
            .maximumSize(1024)
            .executor(Runnable::run)
            .<String, ShardHeartbeat.Roster>build()
            .asMap();

    /** The members that a list has lately stopped naming. If that is because it was lost, they may only be cut off. */
    final Map<String, Boolean> missed;

    volatile String node;

    private final Tokens tokens;
    private final Supplier<OptionalLong> oldestWrite;
    private final Map<Link, ShardHeartbeat> byLink = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> firstServing = new CompletableFuture<>();
    private final AtomicLong periodNanos = new AtomicLong(SLOWEST.toNanos());
    private volatile int liveNodes = 1;
    private volatile long allServedAt;

    public Membership(
            Redis redis,
            Journal journal,
            Generations generations,
            Clock clock,
            Timer timer,
            Tokens tokens,
            Keyspace keyspace,
            Duration replayWait,
            Supplier<OptionalLong> oldestWrite) {
        this.oldestWrite = oldestWrite;
        this.redis = redis;
        this.journal = journal;
        this.generations = generations;
        this.clock = clock;
        this.timer = timer;
        this.tokens = tokens;
        node = tokens.nextText();
        this.replayWait = replayWait;
        keyPrefix = keyspace.members();
        missed = Caffeine.newBuilder()
                .maximumSize(MAX_MISSED)
                .expireAfterWrite(DEAD_AFTER)
                .ticker(clock::now)
                .executor(Runnable::run)
                .<String, Boolean>build()
                .asMap();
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
                ShardHeartbeat heartbeat =
                        new ShardHeartbeat(this, link, firstServing.isDone() || journal.undelivered() > 0);
                byLink.put(link, heartbeat);
                heartbeat.beat();
            }
        }
    }

    /** Beats often enough for local copies to stay within this window. */
    public void keepUpWith(Duration window) {
        periodNanos.accumulateAndGet(Math.max(FASTEST.toNanos(), window.toNanos() / BEATS_PER_WINDOW), Math::min);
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
        node = tokens.nextText();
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

    /** Returns how long ago every primary had last vouched for this node's copies, or else how long ago the node started. */
    public Duration age() {
        long servedAt = allServedAt;
        return Duration.ofNanos(clock.now() - servedAt);
    }

    void noteMissing(ShardHeartbeat.Roster before, ShardHeartbeat.Roster after) {
        Set<String> listed = new HashSet<>(after.nodes());
        before.nodes().stream().filter(member -> !listed.contains(member)).forEach(member -> missed.put(member, true));
    }

    /** Returns the age of this node's oldest open write, or -1. */
    long oldestWriteMillis() {
        return oldestWrite.get().stream()
                .map(begunAt -> NANOSECONDS.toMillis(clock.now() - begunAt))
                .findAny()
                .orElse(-1);
    }

    long periodNanos() {
        return periodNanos.get();
    }

    void served(int live) {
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
