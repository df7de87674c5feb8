package dev.seawall.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.jdbc.OutboxTable.NewRow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are committed ahead of their change. Like a mark in Redis they have a term, and are replaced while their write
 * is open, so a relay takes them only after the write has ended or its node has died.
 */
final class WriteAheadRows {
    /** One tick passes before rows are replaced, one until that is noticed, and one is to spare. */
    private static final int TICKS_PER_TERM = 3;

    /** A short stall must not clear a cache. */
    private static final int TICKS_PER_CLEAR = 10;

    /** The same limit after which the node stops renewing the marks of a write that is never ended. */
    private static final Duration LONGEST_WRITE = Duration.ofHours(1);

    private final OutboxTable table;
    private final BatchWriter writer;
    private final Function<List<NewRow>, CompletableFuture<Void>> store;
    private final EndedWrites ended;
    private final Duration tick;
    private final Set<OpenWrite> open = ConcurrentHashMap.newKeySet();
    private final PeriodicTask renewing = new PeriodicTask("renewer", this::renew);

    /** Takes a write that has ended with no rows in force. */
    interface EndedWrites {
        CompletableFuture<Void> store(List<Invalidation> invalidations, boolean confirmed);
    }

    /** Rows that no relay takes before their term is over. They are deleted when the last write that holds them lets go. */
    private final class Stored {
        private final long since = System.nanoTime();
        private final AtomicInteger holders = new AtomicInteger();
        private final Duration term;
        private final List<NewRow> rows;

        Stored(List<Invalidation> invalidations, int ticks) {
            term = tick.multipliedBy(ticks);
            rows = table.rowsFor(invalidations, term);
        }

        boolean isOlderThan(Duration age) {
            return System.nanoTime() - since >= age.toNanos();
        }

        void release() {
            if (holders.decrementAndGet() == 0) {
                writer.discard(rows);
            }
        }
    }

    WriteAheadRows(
            OutboxTable table,
            BatchWriter writer,
            Function<List<NewRow>, CompletableFuture<Void>> store,
            EndedWrites ended,
            Duration tick) {
        this.table = table;
        this.writer = writer;
        this.store = store;
        this.ended = ended;
        this.tick = tick;
    }

    void start() {
        renewing.repeat(tick);
    }

    void stop() {
        renewing.stop();
    }

    /** Completes when the rows are stored, or the wait is over. */
    CompletableFuture<Outbox.Receipt> announce(List<Invalidation> invalidations, StoreWait storeWait) {
        OpenWrite write = new OpenWrite(invalidations, storeWait);
        Stored first = requireNonNull(nextRowsOf(List.of(write)).get(write));
        open.add(write);
        CompletableFuture<Void> stored = store.apply(first.rows)
                .whenComplete((done, failure) -> write.endRenewal(failure == null ? first : null));
        return storeWait
                .with(stored)
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        open.remove(write);
                    }
                })
                .thenApply(done -> write);
    }

    /** Not through the batch writer, whose queue is for callers that wait. */
    private void renew() throws SQLException {
        open.removeIf(each -> System.nanoTime() - each.begunAt > LONGEST_WRITE.toNanos());
        List<OpenWrite> due = open.stream().filter(OpenWrite::beginRenewal).toList();
        if (due.isEmpty()) {
            return;
        }
        Map<OpenWrite, Stored> renewed = Map.of();
        try {
            Map<OpenWrite, Stored> next = nextRowsOf(due);
            table.insert(next.values().stream()
                    .distinct()
                    .flatMap(stored -> stored.rows.stream())
                    .toList());
            renewed = next;
        } finally {
            for (OpenWrite each : due) {
                each.endRenewal(renewed.get(each));
            }
        }
    }

    /** Those that together name too many keys of a cache share one row. */
    private Map<OpenWrite, Stored> nextRowsOf(List<OpenWrite> writes) {
        Map<@Nullable Invalidation, Integer> keys = new HashMap<>();
        writes.forEach(each -> keys.merge(each.clear, each.invalidations.size(), Integer::sum));
        Map<Invalidation, Stored> shared = new HashMap<>();
        Map<OpenWrite, Stored> next = new HashMap<>();
        for (OpenWrite each : writes) {
            Stored stored = each.clear != null && keys.getOrDefault(each.clear, 0) > LargeWrites.MAX_KEYS
                    ? shared.computeIfAbsent(each.clear, all -> new Stored(List.of(all), TICKS_PER_CLEAR))
                    : new Stored(each.invalidations, TICKS_PER_TERM);
            stored.holders.incrementAndGet();
            next.put(each, stored);
        }
        return next;
    }

    private final class OpenWrite implements Outbox.Receipt {
        private final List<Invalidation> invalidations;
        private final @Nullable Invalidation clear;
        private final StoreWait storeWait;
        private final long begunAt = System.nanoTime();
        private @Nullable Stored current;
        private boolean replacing = true;

        OpenWrite(List<Invalidation> invalidations, StoreWait storeWait) {
            this.storeWait = storeWait;
            this.invalidations = invalidations;
            clear = LargeWrites.clearFor(invalidations);
        }

        synchronized boolean beginRenewal() {
            boolean due = !replacing && (current == null || current.isOlderThan(tick));
            replacing |= due;
            return due;
        }

        /** {@code next} is null if the rows could not be stored. */
        synchronized void endRenewal(@Nullable Stored next) {
            replacing = false;
            Stored spent = next;
            if (next != null && open.contains(this)) {
                spent = current;
                current = next;
            }
            if (spent != null) {
                spent.release();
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
            if (confirmed && last != null) {
                last.release();
            }
            // After a pause or a failed renewal, a relay may have taken the rows before the commit.
            return last == null || last.isOlderThan(last.term)
                    ? storeWait.with(ended.store(invalidations, confirmed))
                    : completedFuture(null);
        }
    }
}
