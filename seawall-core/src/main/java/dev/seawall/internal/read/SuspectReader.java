package dev.seawall.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.Mode;
import dev.seawall.OverloadedException;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reloads a suspect entry when {@link Suspects} gives it its turn, with the caller's loader and as a miss would run it.
 *
 * <p>The read first gets its answer as usual, and keeps that unless the reload brings a newer one. The entry stays in Redis
 * beside the lease, so no other caller waits.
 */
public final class SuspectReader<K, V> implements Reader<K, V> {
    private static final Logger log = LoggerFactory.getLogger(SuspectReader.class);

    /** A shortened TTL would make the new entry look old, and so suspect. The pace spreads the deadlines instead. */
    private static final double NO_JITTER = 0;

    private final CacheSettings<K, V> settings;
    private final CacheGroup group;
    private final Suspects suspects;
    private final EntryReader<K, V> entries;
    private final Fills<K, V> fills;
    private final Redis redis;
    private final Clock clock;
    private final Timer timer;
    private final Reader<K, V> next;

    public SuspectReader(
            CacheSettings<K, V> settings,
            CacheGroup group,
            Suspects suspects,
            EntryReader<K, V> entries,
            Fills<K, V> fills,
            Redis redis,
            Clock clock,
            Timer timer,
            Reader<K, V> next) {
        this.settings = settings;
        this.group = group;
        this.suspects = suspects;
        this.entries = entries;
        this.fills = fills;
        this.redis = redis;
        this.clock = clock;
        this.timer = timer;
        this.next = next;
    }

    @Override
    public CompletableFuture<Answer<V>> read(Call call, Batch<K, V> batch, Request<K> request) {
        // A write scope outside a transaction can store nothing.
        if (group.generation().suspectBefore() == Clock.NEVER
                || request.loadsAlone()
                || (call.isPrivate() && !call.isInReadWriteTransaction())) {
            return next.read(call, batch, request);
        }
        return next.read(call, batch, request).thenCompose(known -> {
            boolean reloads = suspects.isChosen(call, request) && suspects.take(call, request.identity());
            return reloads && group.mode() == Mode.NORMAL
                    ? inTime(call, known, suspects.paced(call, () -> reload(call, batch, request, known)))
                    : completedFuture(known);
        });
    }

    @Override
    public CompletableFuture<Probe<V>> peek(Call call, Request<K> request) {
        return next.peek(call, request);
    }

    /** As in {@link FallbackReader}, a blocking call's load goes on only as long as its caller stays. */
    private CompletableFuture<Answer<V>> inTime(Call call, Answer<V> known, CompletableFuture<Answer<V>> reload) {
        Duration limit = settings.degradation().fallbackAfter();
        if (limit == null || call.isBlocking()) {
            return reload;
        }
        return call.resume(timer.until(reload, call.startedAt + limit.toNanos() - clock.now()))
                .thenCompose(woken -> reload.isDone() ? reload : completedFuture(known));
    }

    private CompletableFuture<Answer<V>> reload(Call call, Batch<K, V> batch, Request<K> request, Answer<V> known) {
        return Futures.attempt(() -> entries.probe(call, request, EntryReader.Want.REFRESH))
                .thenCompose(probe -> {
                    Lease lease = probe instanceof Probe.Missing<V> missing ? missing.lease() : null;
                    if (lease == null) {
                        return completedFuture(known);
                    }
                    Miss<K> miss = new Miss<>(request, lease);
                    if (lease.isTooEarlyFor(settings.replicaLag())) {
                        fills.giveUp(miss);
                        return completedFuture(known);
                    }
                    return fills.givingUpOnFailure(
                            miss, batch.load(miss).thenApply(loaded -> store(call, miss, loaded, known)));
                })
                .exceptionallyCompose(failure -> recover(call, request, known, Futures.causeOf(failure)));
    }

    private Answer<V> store(Call call, Miss<K> miss, LoadExecutor.Loaded<V> loaded, Answer<V> known) {
        if (loaded.answer().origin() != Answer.Origin.CURRENT) {
            fills.giveUp(miss);
            return known;
        }
        group.counters().count(Counter.REFRESHES);
        Request<K> request = miss.request();
        CompletableFuture<Boolean> filled = call.transaction != null && call.isInReadWriteTransaction()
                ? fills.storeAfterCommit(call.transaction, miss, loaded, NO_JITTER)
                : fills.store(miss, loaded, NO_JITTER);
        Futures.detach(filled.thenAccept(stored -> {
            if (stored) {
                suspects.noteReloaded(request.identity(), loaded.load().beganAt());
            } else {
                evict(request);
            }
        }));
        return loaded.answer();
    }

    /**
     * While the database fails, the suspect entry is the best answer there is. But a loader may also throw to say that its
     * row is gone, and the entry must then go too.
     */
    private CompletableFuture<Answer<V>> recover(Call call, Request<K> request, Answer<V> known, Throwable failure) {
        if (failure instanceof OverloadedException) {
            return completedFuture(known);
        }
        if (suspects.failsAlone(request.identity(), group.counters().sum(Counter.LOAD_SUCCESSES))) {
            evict(request);
        }
        // A failed statement may have ended the caller's transaction, which must not go on as if it had not.
        if (failure instanceof Error || call.transaction != null || call.wasInterrupted(failure)) {
            return failedFuture(failure);
        }
        log.debug(
                "The reload of a suspect entry of cache '{}' failed with a {}",
                settings.name(),
                failure.getClass().getName());
        return completedFuture(known);
    }

    /** This is no write, so it is not journaled. If it is lost, the entry is still suspect. */
    private void evict(Request<K> request) {
        long noMark = ThreadLocalRandom.current().nextLong();
        Duration tombstone = settings.lifetimes().tombstone();
        Futures.detach(redis.tell(Marks.end(request.address().redisKey(), group.generation(), noMark, tombstone)
                .command()
                .get()));
    }
}
