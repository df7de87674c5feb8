package dev.seawall.jdbc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.jdbc.OutboxTable.NewRow;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are committed ahead of their change. Like a mark in Redis they have a term, and are replaced while their write
 * is open, so they fall due only after its end or its node's.
 */
final class Announcements {
    /** One beat passes before rows are replaced, one until that is noticed, and one is to spare. */
    private static final int BEATS_PER_TERM = 3;

    /** The node gives up the marks of a write that is never ended after as long. */
    private static final Duration LONGEST_WRITE = Duration.ofHours(1);

    private final OutboxTable table;
    private final Clerk clerk;
    private final Function<List<NewRow>, CompletableFuture<Void>> store;
    private final Duration beat;
    private final Duration term;
    private final Set<Announcement> open = ConcurrentHashMap.newKeySet();
    private final Chore renewing = new Chore("renewer", () -> open.forEach(Announcement::renew));

    /** Rows that no relay takes before the term has passed since the instant. */
    private record Stored(List<NewRow> rows, long since) {
        boolean isOlderThan(Duration age) {
            return System.nanoTime() - since >= age.toNanos();
        }
    }

    Announcements(
            OutboxTable table, Clerk clerk, Function<List<NewRow>, CompletableFuture<Void>> store, Duration beat) {
        this.table = table;
        this.clerk = clerk;
        this.store = store;
        this.beat = beat;
        term = beat.multipliedBy(BEATS_PER_TERM);
    }

    void start() {
        renewing.repeat(beat);
    }

    void stop() {
        renewing.stop();
    }

    /** Completes when the rows are stored, or the patience is over. */
    CompletableFuture<Outbox.Receipt> announce(List<Invalidation> invalidations, Patience patience) {
        Announcement announcement = new Announcement(invalidations, patience);
        open.add(announcement);
        return patience.with(announcement.replaceRows())
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        open.remove(announcement);
                    }
                })
                .thenApply(done -> announcement);
    }

    private final class Announcement implements Outbox.Receipt {
        private final List<Invalidation> invalidations;
        private final Patience patience;
        private final long begunAt = System.nanoTime();
        private Stored current = new Stored(List.of(), begunAt - term.toNanos());
        private boolean replacing = true;

        Announcement(List<Invalidation> invalidations, Patience patience) {
            this.patience = patience;
            this.invalidations = invalidations;
        }

        void renew() {
            if (System.nanoTime() - begunAt > LONGEST_WRITE.toNanos()) {
                open.remove(this);
            } else if (beginRenewal()) {
                var unused = replaceRows();
            }
        }

        private synchronized boolean beginRenewal() {
            boolean due = !replacing && current.isOlderThan(beat);
            replacing |= due;
            return due;
        }

        CompletableFuture<Void> replaceRows() {
            Stored next = new Stored(table.rowsFor(invalidations, term), System.nanoTime());
            return store.apply(next.rows()).whenComplete((done, failure) -> endRenewal(failure == null ? next : null));
        }

        private synchronized void endRenewal(@Nullable Stored next) {
            replacing = false;
            if (next != null && open.contains(this)) {
                clerk.discard(current.rows());
                current = next;
            } else if (next != null) {
                clerk.discard(next.rows());
            }
        }

        @Override
        public CompletableFuture<Void> settle(boolean committed, boolean confirmed) {
            Stored last;
            synchronized (this) {
                open.remove(this);
                last = current;
            }
            // Not committed can also mean that the outcome is unknown, and these rows are not part of it.
            if (confirmed) {
                clerk.discard(last.rows());
                return completedFuture(null);
            }
            // After a pause or a failed renewal, a relay may have taken the rows before the commit.
            return last.isOlderThan(term)
                    ? patience.with(store.apply(table.rowsFor(invalidations, beat)))
                    : completedFuture(null);
        }
    }
}
