package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking.Sessions;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.TagMarks;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The writes that the database may commit after their callers have given up. Their tags stay marked until it no longer can.
 *
 * <p>A statement may still be on its way, for as long as TCP waits between two attempts. After that it is over or running, so
 * the marks end once each session that was busy then has been seen idle. That needs no session id, which a proxy would hide.
 */
final class LateCommits {
    static final Duration TICK = Duration.ofSeconds(1);

    /** Counted from the database's first answer, since nothing arrives while the network is down. */
    static final Duration IN_TRANSIT = Duration.ofMinutes(2);

    /** Nobody takes over from a node that stops, so the marks must outlast the statement by themselves. */
    static final Duration MARK_TERM = Duration.ofMinutes(15);

    static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private static final Logger log = LoggerFactory.getLogger(LateCommits.class);
    private static final int MAX_WRITES = 1000;

    private final Reports reports;
    private final Tags tags;
    private final Journal journal;
    private final Clock clock;
    private final Threads threads;
    private final Queue<Late> writes = new LinkedBlockingQueue<>(MAX_WRITES);
    private final Set<Sessions> beingAsked = ConcurrentHashMap.newKeySet();

    LateCommits(Reports reports, Tags tags, Journal journal, Clock clock, Threads threads) {
        this.reports = reports;
        this.tags = tags;
        this.journal = journal;
        this.clock = clock;
        this.threads = threads;
    }

    /** Blocks until Redis has the marks, or has failed. Beyond the limit, they are left to lapse. */
    void add(Supplier<? extends Collection<String>> tagsNow, Sessions database) {
        Late write = new Late(tagsNow, database);
        Futures.join(write.mark());
        if (writes.isEmpty() && !write.marked.isEmpty()) {
            log.warn(
                    "A connection broke during a write, which the database may still commit. What depends on its rows stays"
                            + " out of Redis until the database has answered for {} minutes, and has finished what it runs then.",
                    IN_TRANSIT.toMinutes());
        }
        if (!writes.offer(write)) {
            reports.close(write.commit);
        }
    }

    /** Only the timer calls this. */
    void tick() {
        long now = clock.now();
        Set<Sessions> toAsk = new HashSet<>();
        for (Late write : writes) {
            if (write.isOver(now)) {
                writes.remove(write);
                write.end();
                continue;
            }
            if (write.marking.isDone()) {
                Futures.detach(write.mark());
            }
            if (write.needsAnswer(now)) {
                toAsk.add(write.database);
            }
        }
        for (Sessions database : toAsk) {
            if (!threads.isClosing() && beingAsked.add(database)) {
                threads.startJob(() -> ask(database));
            }
        }
    }

    private void ask(Sessions database) {
        try {
            List<Late> waiting = writes.stream()
                    .filter(write -> write.database.equals(database))
                    .toList();
            long askedAt = clock.now();
            Set<Long> busy = database.busy();
            waiting.forEach(write -> write.noteAnswer(askedAt, busy));
        } catch (Exception e) {
            log.debug("The database cannot say yet whether it still runs a write whose connection broke.", e);
        } finally {
            beingAsked.remove(database);
        }
    }

    /** One such write. Once it is queued, only the timer marks and ends it. */
    private final class Late {
        final Supplier<? extends Collection<String>> tagsNow;
        final Sessions database;
        final long failedAt = clock.now();
        final TagMarks marks = new TagMarks(tags, MARK_TERM);
        final Set<Tag> marked = new HashSet<>();
        CompletableFuture<?> marking = Futures.done();

        /** Keeps a new watch out of use until this write has marked its tags. */
        volatile Reports.Commit commit = reports.open();

        volatile long arrivedBy = Clock.NEVER;

        /** The sessions that have been busy at every look since it must have arrived. Null before the first. */
        volatile @Nullable Set<Long> suspects;

        Late(Supplier<? extends Collection<String>> tagsNow, Sessions database) {
            this.tagsNow = tagsNow;
            this.database = database;
        }

        /** Each repetition restores the marks that Redis has lost, and adds the tags of new watches. */
        CompletableFuture<?> mark() {
            Reports.Commit next = reports.open();
            List<Tag> due = withNewTags();
            CompletableFuture<Boolean> sent = due.isEmpty() ? CompletableFuture.completedFuture(true) : marks.set(due);
            marking = sent.thenAccept(acknowledged -> {
                reports.close(acknowledged ? commit : next);
                if (acknowledged) {
                    commit = next;
                }
            });
            return marking;
        }

        boolean needsAnswer(long now) {
            return arrivedBy == Clock.NEVER || now >= arrivedBy;
        }

        void noteAnswer(long askedAt, Set<Long> busy) {
            if (arrivedBy == Clock.NEVER) {
                arrivedBy = clock.now() + IN_TRANSIT.toNanos();
            } else if (askedAt >= arrivedBy) {
                Set<Long> stillBusy = new HashSet<>(busy);
                Set<Long> before = suspects;
                if (before != null) {
                    stillBusy.retainAll(before);
                }
                suspects = stillBusy;
            }
        }

        boolean isOver(long now) {
            Set<Long> busy = suspects;
            return marking.isDone() && ((busy != null && busy.isEmpty()) || now - failedAt > LONGEST_WAIT.toNanos());
        }

        void end() {
            List<Tag> due = withNewTags();
            if (!due.isEmpty()) {
                reports.noteWriteOfTags();
                Futures.whenDone(
                        journal.deliverAll(marks.end(due)),
                        (acknowledged, failure) -> due.forEach(Tag::noteLocalWrite));
            }
            reports.close(commit);
        }

        private List<Tag> withNewTags() {
            tagsNow.get().forEach(name -> marked.add(tags.named(name)));
            return List.copyOf(marked);
        }
    }
}
