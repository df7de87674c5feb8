package dev.seawall.internal.recovery;

import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Watchdog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees each of this node's invalidations through to Redis: those that did not arrive, and those that a failover lost.
 * When it runs out of room it clears, so that a write is never forgotten.
 */
public final class Journal {
    private static final Logger log = LoggerFactory.getLogger(Journal.class);

    private static final Duration DRAIN_PAUSE = Duration.ofMillis(100);

    /** Stands for the slot of a write that may be on a shard which does not own it, as during a migration. */
    private static final int REDIRECTED = -1;

    /** How many invalidations may be in flight with nobody waiting for them. Beyond that, writers wait. */
    private static final int MAX_UNAWAITED = 1000;

    private final Redis redis;
    private final Generations generations;
    private final Limits limits;
    private final RecentWrites recent;
    private final WrittenCaches written;

    private final Map<String, Pending> undelivered = new ConcurrentHashMap<>();

    /** By key, what completes when the unawaited invalidations so far have been acknowledged or queued. */
    private final Map<String, CompletableFuture<?>> unawaited = new ConcurrentHashMap<>();

    private final AtomicInteger unawaitedCount = new AtomicInteger();

    /** Counts the waits for the outbox's relay, which stands in for the journal of a node that has vanished. */
    private final AtomicInteger relayWaits = new AtomicInteger();

    /** How many invalidations are kept. */
    public record Limits(int undelivered, int recent) {
        public static final Limits DEFAULT = new Limits(100_000, 65_536);
    }

    /** Compared by identity, so that a delivery does not tick off a later write of the same target. */
    private static final class Pending {
        final Notice notice;

        Pending(Notice notice) {
            this.notice = notice;
        }
    }

    public Journal(Redis redis, Generations generations, WrittenCaches written, Limits limits) {
        this.written = written;
        this.redis = redis;
        this.generations = generations;
        this.limits = limits;
        recent = new RecentWrites(limits.recent());
    }

    public WrittenCaches written() {
        return written;
    }

    /** Completes with whether Redis acknowledged it. If not, it is queued. */
    public CompletableFuture<Boolean> deliver(Notice notice) {
        return send(notice).thenApply(acknowledged -> {
            if (!acknowledged) {
                queue(notice);
            }
            return acknowledged;
        });
    }

    /** Like {@link #deliver}, for a write that returns without waiting. Reads of the key and replays wait in its place. */
    public CompletableFuture<Boolean> deliverUnawaited(Notice notice) {
        CompletableFuture<Boolean> delivered = deliver(notice);
        unawaitedCount.incrementAndGet();
        CompletableFuture<?> ofKey = unawaited.merge(notice.key(), delivered, CompletableFuture::allOf);
        Futures.whenDone(Watchdog.watch(ofKey, Runnable::run), (acknowledged, failure) -> {
            unawaited.remove(notice.key(), ofKey);
            unawaitedCount.decrementAndGet();
        });
        return delivered;
    }

    public boolean hasRoomInFlight(int invalidations) {
        return unawaitedCount.get() + invalidations <= MAX_UNAWAITED;
    }

    /**
     * Returns what a read of the key must wait for before it asks {@link #withholds}, or null. A read can overtake the end
     * of a write that has returned, and would find the old value if Redis has evicted the mark. The future never fails.
     */
    public @Nullable CompletableFuture<Void> endInFlight(String key) {
        CompletableFuture<?> end = unawaited.get(key);
        return end == null ? null : Futures.settled(end);
    }

    /** Like {@link #deliver}, for a sender that will try again itself: nothing is queued. */
    public CompletableFuture<Boolean> offer(Notice notice) {
        return send(notice);
    }

    /** Completes with whether Redis acknowledged them all. */
    public CompletableFuture<Boolean> deliverAll(List<Notice> notices) {
        return Futures.inWindows(notices, this::deliver);
    }

    /** Returns whether Redis may still hold a value for the key that a write on this node replaced, or {@link #awaitsRelay}. */
    public boolean withholds(String key, EntryGenerations entryGenerations) {
        return awaitsRelay()
                || (!undelivered.isEmpty()
                        && (undelivered.containsKey(key)
                                || undelivered.containsKey(
                                        Notice.targetOf(entryGenerations.cache().field()))
                                || entryGenerations.tagKeys().anyMatch(undelivered::containsKey)
                                || undelivered.containsKey(
                                        generations.newEpoch().target())));
    }

    /** Returns whether Redis may still hold values that a vanished node replaced, and recorded in the outbox. */
    public boolean awaitsRelay() {
        return relayWaits.get() > 0;
    }

    void withholdAllUntil(CompletableFuture<?> relayed) {
        relayWaits.incrementAndGet();
        Futures.whenDone(relayed, (done, failure) -> relayWaits.decrementAndGet());
    }

    public int undelivered() {
        return undelivered.size();
    }

    /** A write's add to a key filter mostly waits with its key, and is not counted again. In a Cluster it can wait alone. */
    public Map<String, Long> undeliveredByCache() {
        Map<String, Long> invalidations = new HashMap<>();
        Map<String, Long> filterChanges = new HashMap<>();
        for (Pending pending : undelivered.values()) {
            CacheGeneration cache = pending.notice.cache();
            Map<String, Long> counts = pending.notice.kind() == Notice.Kind.FILTER ? filterChanges : invalidations;
            counts.merge(cache == null ? "(all)" : cache.name(), 1L, Long::sum);
        }
        filterChanges.forEach(invalidations::putIfAbsent);
        return invalidations;
    }

    /** Tries until nothing is queued, or the timer stops: a link may be a moment away from reopening. */
    public CompletableFuture<Void> drain(Timer timer) {
        return flush(key -> true, false)
                .thenCompose(complete -> complete
                        ? Futures.done()
                        : timer.delay(DRAIN_PAUSE.toNanos()).thenCompose(waited -> drain(timer)));
    }

    /** Gives up replaying what Redis has acknowledged, as a node does when it leaves its fleet. */
    public synchronized void forgetAcknowledged() {
        recent.clear();
    }

    /**
     * Sends what is queued for one shard, and completes with whether the shard lacks none of it. A key that it has given to a
     * migration's target is no longer its own, so a target that is away does not keep the shard's round open.
     */
    CompletableFuture<Boolean> flush(Link shard) {
        return flush(key -> shard.owns(redis.slotOf(key)), true);
    }

    synchronized long watermark() {
        return recent.watermark();
    }

    /** Queues what a shard acknowledged after the last watermark that it still has. */
    synchronized void rewind(Link shard, long watermark) {
        IntPredicate taken = slot -> slot == REDIRECTED || shard.owns(slot);
        if (recent.hasAllAfter(watermark, taken)) {
            recent.after(watermark, taken).forEach(this::queue);
        } else {
            log.warn(
                    "Every cache is cleared. Evidence: Redis at {} may have lost more writes than the journal keeps.",
                    shard);
            queue(generations.newEpoch());
        }
    }

    /** An unawaited invalidation may yet be queued, and its write has returned, so no replay is complete without it. */
    private CompletableFuture<Boolean> flush(Predicate<String> wanted, boolean excusesMigrated) {
        List<CompletableFuture<?>> inFlight = unawaited.entrySet().stream()
                .filter(end -> wanted.test(end.getKey()))
                .<CompletableFuture<?>>map(Map.Entry::getValue)
                .toList();
        return Futures.settled(Futures.all(inFlight)).thenCompose(settled -> sendQueued(wanted, excusesMigrated));
    }

    private CompletableFuture<Boolean> sendQueued(Predicate<String> wanted, boolean excusesMigrated) {
        List<Pending> due = undelivered.values().stream()
                // A clear lives on one shard, and stands for entries on all of them.
                .filter(pending -> pending.notice.isClear() || wanted.test(pending.notice.key()))
                .toList();
        return Futures.inWindows(due, pending -> {
            AtomicBoolean migrated = new AtomicBoolean();
            return send(pending.notice, () -> migrated.set(true)).thenApply(acknowledged -> {
                if (acknowledged) {
                    undelivered.remove(pending.notice.target(), pending);
                }
                return acknowledged || (excusesMigrated && migrated.get() && !pending.notice.isClear());
            });
        });
    }

    private CompletableFuture<Boolean> send(Notice notice) {
        return send(notice, () -> {});
    }

    /** Asks the slot's owner first, to tell what it took itself from what a redirect may have left on any shard. */
    private CompletableFuture<Boolean> send(Notice notice, Runnable onMigrated) {
        written.note(notice);
        int slot = redis.slotOf(notice.key());
        for (Link link : redis.links()) {
            if (link.owns(slot)) {
                return notice.sendBy(link::send)
                        .thenApply(reply -> acknowledge(notice, link, slot))
                        .exceptionallyCompose(failure -> {
                            Bugs.report(failure);
                            if (Failures.is(failure, "ASK ")) {
                                onMigrated.run();
                            }
                            return sendAnywhere(notice);
                        });
            }
        }
        return sendAnywhere(notice);
    }

    private CompletableFuture<Boolean> sendAnywhere(Notice notice) {
        return notice.sendBy(redis::tell)
                .handle((reply, failure) -> failure == null && acknowledge(notice, reply.link(), REDIRECTED));
    }

    private synchronized boolean acknowledge(Notice notice, Link link, int slot) {
        // The link's successor may have replayed already, and its next watermark would cover this one unseen.
        if (!link.isOpen()) {
            return false;
        }
        recent.add(notice, slot);
        notice.onAcknowledged().run();
        return true;
    }

    private synchronized void queue(Notice notice) {
        CacheGeneration cache = notice.cache();
        if (!notice.isClear()) {
            Notice clear = cache == null ? generations.newEpoch() : generations.clearOf(cache);
            if (undelivered.containsKey(clear.target())) {
                // Put anew: the clear may be on its way, and too early for this write.
                undelivered.put(clear.target(), new Pending(clear));
                return;
            }
            if (undelivered.size() >= limits.undelivered() && !undelivered.containsKey(notice.target())) {
                log.warn(
                        "{} will be cleared. Evidence: more than {} invalidations are waiting for Redis.",
                        cache == null ? "Every cache" : "Cache '" + cache.name() + "'",
                        limits.undelivered());
                undelivered.put(clear.target(), new Pending(clear));
                undelivered.values().removeIf(other -> other.notice.cache() == cache && !other.notice.isClear());
                return;
            }
        }
        undelivered.put(notice.target(), new Pending(notice));
    }
}
