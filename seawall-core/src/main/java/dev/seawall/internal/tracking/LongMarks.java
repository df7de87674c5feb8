package dev.seawall.internal.tracking;

import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.TagMarks;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Marks on the tags of a write that the database may commit long after its node has stopped. Nobody takes over from that node, so
 * they must outlast the statement by themselves. Nothing blocks under its lock.
 */
final class LongMarks {
    private static final Duration TERM = Duration.ofMinutes(15);

    /** Only to restore those that Redis has lost. */
    private static final Duration RENEWAL = Duration.ofSeconds(4);

    private static final Duration RETRY = Duration.ofSeconds(1);

    /** What all such marks of a node share. */
    record Context(Reports reports, Tags tags, Journal journal, Clock clock, Timer timer) {}

    private final Context node;
    private final Supplier<? extends Collection<String>> tagsNow;
    private final TagMarks marks;
    private final Set<Tag> named = new HashSet<>();

    /** Keeps a new watch out of use until its tags are marked too. */
    private Reports.@Nullable Commit commit;

    private CompletableFuture<?> marking = Futures.done();
    private boolean failing;
    private boolean ended;

    /** When the last attempt that Redis took was sent. */
    private volatile long markedAt = Clock.NEVER;

    LongMarks(Context node, Supplier<? extends Collection<String>> tagsNow) {
        this.node = node;
        this.tagsNow = tagsNow;
        marks = new TagMarks(node.tags(), TERM);
    }

    /** Sets them, unless they are recent and heed every watch. The result never fails. */
    synchronized CompletableFuture<?> keep() {
        long now = node.clock().now();
        boolean isDue =
                failing || commit == null || !node.reports().isLatest(commit) || now - markedAt >= RENEWAL.toNanos();
        if (isDue && !ended && marking.isDone()) {
            Reports.Commit next = node.reports().open();
            List<Tag> due = tags();
            marking = (due.isEmpty() ? CompletableFuture.completedFuture(true) : marks.set(due))
                    .thenAccept(acknowledged -> noteMarking(next, now, acknowledged));
        }
        return marking;
    }

    /** Returns whether Redis did not take the last attempt. */
    synchronized boolean areFailing() {
        return failing;
    }

    /** Returns all the tags that the write has had under any watches. */
    synchronized List<Tag> tags() {
        tagsNow.get().forEach(name -> named.add(node.tags().named(name)));
        return List.copyOf(named);
    }

    /** Removes the marks, if any were set, which invalidates the tags. It does not wait. */
    synchronized void end() {
        boolean wereSet = !ended && !named.isEmpty();
        leave();
        if (wereSet) {
            node.reports().noteWriteOfTags();
            sendEnd(tags());
        }
    }

    /** The journal would replay only the latest end of each tag, which removes no other write's mark. */
    private void sendEnd(List<Tag> due) {
        Futures.whenDone(node.journal().deliverAll(marks.end(due)), (acknowledged, failure) -> {
            due.forEach(Tag::noteLocalWrite);
            if ((failure != null || !acknowledged) && node.clock().now() < markedAt + TERM.toNanos()) {
                Futures.detach(node.timer().delay(RETRY.toNanos()).thenRun(() -> sendEnd(due)));
            }
        });
    }

    /** Leaves the marks to lapse. */
    synchronized void leave() {
        ended = true;
        if (commit != null) {
            node.reports().close(commit);
        }
    }

    private synchronized void noteMarking(Reports.Commit next, long sentAt, boolean acknowledged) {
        failing = !acknowledged;
        if (acknowledged) {
            markedAt = sentAt;
        }
        Reports.Commit spare = next;
        if (!ended && (acknowledged || commit == null)) {
            spare = commit;
            commit = next;
        }
        if (spare != null) {
            node.reports().close(spare);
        }
    }
}
