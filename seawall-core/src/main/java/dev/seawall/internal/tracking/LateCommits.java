package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking.Sessions;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.TagWrite;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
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

    static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private static final Logger log = LoggerFactory.getLogger(LateCommits.class);
    private static final int MAX_WRITES = 1000;

    private final LongMarks.Context node;
    private final OpenWrites openWrites;
    private final Clock clock;
    private final Threads threads;
    private final Queue<Late> writes = new LinkedBlockingQueue<>(MAX_WRITES);
    private final Set<Sessions> beingAsked = ConcurrentHashMap.newKeySet();

    LateCommits(LongMarks.Context node, OpenWrites openWrites, Threads threads) {
        this.node = node;
        this.openWrites = openWrites;
        clock = node.clock();
        this.threads = threads;
    }

    /** Blocks until Redis has the marks, or has failed. Beyond the limit, they are left to lapse. */
    void add(Supplier<? extends Collection<String>> tagsNow, Sessions database) {
        Late write = new Late(new LongMarks(node, tagsNow), database);
        Futures.join(write.marks.keep());
        if (writes.isEmpty() && !write.marks.tags().isEmpty()) {
            log.warn(
                    "A connection broke during a write, which the database may still commit. What depends on its rows stays"
                            + " out of Redis until the database has answered for {} minutes, and has finished what it runs then.",
                    IN_TRANSIT.toMinutes());
        }
        if (!writes.offer(write)) {
            write.marks.leave();
        }
    }

    /** Only the timer calls this. */
    void tick() {
        long now = clock.now();
        Set<Sessions> toAsk = new HashSet<>();
        for (Late write : List.copyOf(writes)) {
            if (write.isOver(now)) {
                writes.remove(write);
                write.marks.end();
                continue;
            }
            Futures.detach(write.marks.keep());
            if (write.needsAnswer(now) || write.marks.areFailing()) {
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
            invalidateUnmarked(waiting);
        } catch (Exception e) {
            log.debug("The outcome of a write whose connection broke is still open.", e);
        } finally {
            beingAsked.remove(database);
        }
    }

    /** A node that cannot reach Redis can still reach the others through its outbox, which takes writes and no marks. */
    private void invalidateUnmarked(List<Late> waiting) {
        List<Tag> unmarked = waiting.stream()
                .filter(write -> write.marks.areFailing())
                .flatMap(write -> write.marks.tags().stream())
                .toList();
        if (!unmarked.isEmpty()) {
            TagWrite write = new TagWrite(openWrites, null);
            try {
                write.addCommitted(unmarked);
            } finally {
                write.end(/* mayHaveCommitted= */ true);
            }
        }
    }

    /** One such write. */
    private final class Late {
        final LongMarks marks;
        final Sessions database;
        final long failedAt = clock.now();
        volatile long arrivedBy = Clock.NEVER;

        /** The sessions that have been busy at every look since it must have arrived. Null before the first. */
        volatile @Nullable Set<Long> suspects;

        Late(LongMarks marks, Sessions database) {
            this.marks = marks;
            this.database = database;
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
            return (busy != null && busy.isEmpty()) || now - failedAt > LONGEST_WAIT.toNanos();
        }
    }
}
