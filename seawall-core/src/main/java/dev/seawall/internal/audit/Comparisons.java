package dev.seawall.internal.audit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.Answer;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.read.LoadExecutor;
import dev.seawall.internal.read.Request;
import dev.seawall.internal.read.RunningLoad;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Lazy;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Compares what one cache held with what its loader returned afterwards, for the auditor and for shadow mode.
 *
 * <p>A difference proves nothing by itself, since a write may be on its way. It becomes a mismatch in three steps. The load
 * saw the database no earlier than the entry was seen, so the entry is the older of the two. Every write that any node had
 * begun by the end of the load has reached Redis. And W after that, the very same fill still answers.
 */
public final class Comparisons<K, V> {
    private static final Logger log = LoggerFactory.getLogger(Comparisons.class);

    private static final long NO_MARK = 0;
    private static final int MAX_TRIALS = 64;
    private static final int MAX_REMEMBERED = 1000;

    /** An {@code invalidate} that follows its commit is not announced, so it gets this long even if W is shorter. */
    private static final Duration SHORTEST_GRACE = Duration.ofSeconds(1);

    private static final Duration FIRST_POLL = Duration.ofMillis(50);
    private static final Duration SLOWEST_POLL = Duration.ofSeconds(2);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int WARNINGS_A_MINUTE = 10;

    private final CacheSettings<K, V> settings;
    private final Contents<V> contents;
    private final CacheGroup group;
    private final Inspector<K, V> inspector;
    private final Membership membership;
    private final Journal journal;
    private final Clock clock;
    private final Threads threads;
    private final Set<Object> onTrial = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean warnedOfFailure = new AtomicBoolean();

    // Guarded by this object's lock.
    private long minuteBegan = Clock.NEVER;
    private int warnings;

    /** When a fill was first seen, if it differed from a load whose view was older than that. */
    private final Lazy<Cache<Sample.Stamp, Long>> firstSeen;

    enum Finding {
        SAME,
        DIFFERENT,
        UNKNOWN
    }

    public Comparisons(
            CacheSettings<K, V> settings,
            Contents<V> contents,
            CacheGroup group,
            Inspector<K, V> inspector,
            Membership membership,
            Journal journal,
            Clock clock,
            Threads threads) {
        this.settings = settings;
        this.contents = contents;
        this.group = group;
        this.inspector = inspector;
        this.membership = membership;
        this.journal = journal;
        this.clock = clock;
        this.threads = threads;
        firstSeen = new Lazy<>(() -> Caffeine.newBuilder()
                .maximumSize(MAX_REMEMBERED)
                .executor(threads.sweeper())
                .build());
    }

    Inspector<K, V> inspector() {
        return inspector;
    }

    /** Runs the application's codec or its comparison, and never throws. */
    Finding compare(@Nullable V cached, @Nullable V loaded) {
        if (cached == null || loaded == null) {
            return cached == null && loaded == null ? Finding.SAME : Finding.DIFFERENT;
        }
        BiPredicate<? super V, ? super V> own = settings.audit().same();
        try {
            boolean same = own != null ? own.test(cached, loaded) : contents.holdSameData(cached, loaded);
            return same ? Finding.SAME : Finding.DIFFERENT;
        } catch (Exception | StackOverflowError | AssertionError failure) {
            // Only the class: a message may quote a value.
            log.atLevel(warnedOfFailure.getAndSet(true) ? Level.DEBUG : Level.WARN)
                    .log(
                            "Values of cache '{}' could not be compared: {}. Set or correct compareWith.",
                            settings.name(),
                            failure.getClass().getName());
            return Finding.UNKNOWN;
        }
    }

    Finding compare(Sample<V> seen, LoadExecutor.Loaded<V> loaded) {
        boolean sound = loaded.load().origin() == Answer.Origin.CURRENT && !loaded.isDeclined();
        return sound ? compare(seen.value(), loaded.value()) : Finding.UNKNOWN;
    }

    /** Counts the finding of a load that began after the sample: now, or if it is a difference, once that is explained or not. */
    void record(Request<K> request, Sample<V> seen, RunningLoad load, Finding finding) {
        if (finding != Finding.DIFFERENT) {
            group.counters().count(finding == Finding.SAME ? Counter.AUDIT_MATCHES : Counter.AUDITS_UNDECIDED);
        } else if (isViewOlder(load, seen) || onTrial.size() >= MAX_TRIALS || !onTrial.add(request.identity())) {
            group.counters().count(Counter.AUDITS_UNDECIDED);
        } else {
            tryEntry(request, seen.stamp(), seen.localOnly());
        }
    }

    boolean isOnTrial(Object identity) {
        return onTrial.contains(identity);
    }

    /** A replica or a snapshot may be behind an entry that is right. */
    private boolean isViewOlder(RunningLoad load, Sample<V> seen) {
        return load.viewAt() < seen.seenAt()
                && load.viewAt() < requireNonNull(firstSeen.get().get(seen.stamp(), first -> seen.seenAt()));
    }

    private void tryEntry(Request<K> request, Sample.Stamp stamp, @Nullable Copy<V> localOnly) {
        long grace = Math.max(SHORTEST_GRACE.toNanos(), settings.maxStaleness().toNanos());
        Futures.detach(writesDelivered(clock.now(), FIRST_POLL.toNanos())
                .thenCompose(delivered -> delivered
                        ? threads.timer()
                                .delay(grace)
                                .thenCompose(waited -> inspector.stillAnswers(request, stamp, localOnly))
                        : completedFuture(false))
                .thenCompose(stale -> {
                    if (stale) {
                        return evict(request.address());
                    }
                    group.counters().count(Counter.AUDITS_UNDECIDED);
                    return Futures.done();
                })
                .whenComplete((over, closed) -> onTrial.remove(request.identity())));
    }

    private CompletableFuture<Boolean> writesDelivered(long begunBy, long pause) {
        return threads.timer()
                .delay(pause)
                .thenCompose(waited -> membership.writesAreDelivered(begunBy))
                .thenCompose(delivered -> delivered || clock.now() - begunBy > PATIENCE.toNanos()
                        ? completedFuture(delivered)
                        : writesDelivered(begunBy, Math.min(SLOWEST_POLL.toNanos(), pause + pause / 2)));
    }

    private CompletableFuture<Void> evict(Address key) {
        Notice eviction = Marks.end(
                key.redisKey(),
                group.generation(),
                NO_MARK,
                settings.lifetimes().tombstone());
        return journal.deliver(eviction).thenAccept(acknowledged -> {
            group.forget(key.identity());
            log.atLevel(mayWarn() ? Level.WARN : Level.DEBUG)
                    .log(
                            "Cache '{}' held a value for key {} that differs from the database, and no write explains it."
                                    + " It is evicted. Look for code that changes this row outside write().",
                            settings.name(),
                            key.text());
            group.counters().count(Counter.AUDIT_MISMATCHES);
        });
    }

    private synchronized boolean mayWarn() {
        long now = clock.now();
        if (now - minuteBegan > Duration.ofMinutes(1).toNanos()) {
            minuteBegan = now;
            warnings = 0;
        }
        return ++warnings <= WARNINGS_A_MINUTE;
    }
}
