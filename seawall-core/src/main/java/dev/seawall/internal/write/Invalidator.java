package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.RedisUnavailableException;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.generation.TagMarks;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the invalidations that end a write, and makes the writer wait for the STRONG readers of what it changed. */
public final class Invalidator {
    private static final Logger log = LoggerFactory.getLogger(Invalidator.class);

    private final Redis redis;
    private final Journal journal;
    private final Generations generations;
    private final Tags tags;
    private final Clock clock;
    private final Threads threads;

    public Invalidator(Redis redis, Journal journal, Generations generations, Tags tags, Clock clock, Threads threads) {
        this.tags = tags;
        this.redis = redis;
        this.journal = journal;
        this.generations = generations;
        this.clock = clock;
        this.threads = threads;
    }

    /** Completes with whether Redis acknowledged them all. The journal replays the others. */
    CompletableFuture<Boolean> send(List<Notice> notices) {
        return journal.deliverAll(notices);
    }

    CompletableFuture<Boolean> send(Notice notice, boolean awaited) {
        return awaited ? journal.deliver(notice) : journal.deliverUnawaited(notice);
    }

    /** Returns whether a write may return with so many ends in flight. One that ends during a close waits, to report a loss. */
    boolean mayLeaveInFlight(int ends) {
        return !threads.isClosing() && journal.hasRoomInFlight(ends);
    }

    /** Puts a cache on record as written, ahead of the write's marks. */
    void expectWrite(CacheGeneration cache) {
        journal.written().note(cache);
    }

    void expectWriteOfTags() {
        journal.written().noteWriteOfTags();
    }

    TagMarks newTagMarks(Duration term) {
        return new TagMarks(tags, term);
    }

    Generations.ClearMark newClearMark(CacheGeneration cache) {
        return generations.new ClearMark(cache);
    }

    Notice clearOf(CacheGeneration cache) {
        return generations.clearOf(cache);
    }

    ReaderWindows readersOfTags() {
        return generations.readersOfTags();
    }

    /** Refuses a STRONG clear that could not be sent now, before its change is made. */
    void ensureReachable(ReaderWindows readers, Notice notice) {
        if (readers.isStrong() && !redis.reaches(notice.key())) {
            throw refusal(readers);
        }
    }

    RedisUnavailableException refusal(ReaderWindows readers) {
        return new RedisUnavailableException("A write to " + readers + " was refused, and must not be committed: "
                + Failures.describe(redis.unavailable()));
    }

    /** Completes when no STRONG reader can accept a value from before the invalidation any more. */
    CompletableFuture<Void> confirm(ReaderWindows readers, boolean acknowledged) {
        if (!acknowledged) {
            if (threads.isClosing()) {
                log.error(
                        "A write to {} ended after Seawall was closed. Other nodes may serve the old value until they reload it.",
                        readers);
            }
            return unconfirmed(readers, redis.unavailable());
        }
        // This asks Redis only on a node that has just started or reconnected.
        return readers.catchUpTo(clock.now() - ReaderWindows.MAX_AGE.toNanos()).thenCompose(known -> waitOut(readers));
    }

    private CompletableFuture<Void> waitOut(ReaderWindows readers) {
        Duration known = readers.window();
        if (known.isZero()) {
            return Futures.done();
        }
        long acknowledgedAt = clock.now();
        Timer timer = threads.timer();
        return timer.delay(known.toNanos())
                // A node with a wider window may have declared it just before the write.
                .thenCompose(waited -> readers.catchUpTo(acknowledgedAt))
                .thenCompose(checked -> {
                    Duration more = readers.window().minus(known);
                    return more.compareTo(Duration.ZERO) > 0 ? timer.delay(more.toNanos()) : Futures.done();
                })
                .exceptionallyCompose(closed -> unconfirmed(readers, closed));
    }

    private static CompletableFuture<Void> unconfirmed(ReaderWindows readers, Throwable cause) {
        if (!readers.isStrong()) {
            return Futures.done();
        }
        return failedFuture(new WriteNotConfirmedException(
                "A write to " + readers + " is committed, but not confirmed: other nodes may serve the old value until"
                        + " Redis is told. Do not repeat the change to the database.",
                Futures.causeOf(cause)));
    }
}
