package dev.seawall.jdbc;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.jdbc.OutboxTable.Format;
import dev.seawall.jdbc.OutboxTable.NewRow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every write visible in the table for a while after Redis has it, for the nodes that Redis could not tell.
 *
 * <p>No pending row is deleted before a logged row has taken its place, and no relay delivers a logged row. A node deletes
 * its own logged rows by its own clock, so a step of the database's clock cannot cut their time short.
 */
final class JdbcWriteLog implements Outbox.WriteLog {
    private static final int MAX_WAITING = 100_000;
    private static final int MAX_POLLED = 100_000;
    private static final int MAX_KEPT = 1_000_000;
    private static final int MAX_SWEPT = 50_000;

    /** After this, a logged row counts as left behind by its node. Until then it also lies outside what relays scan. */
    private static final Duration ABANDONED_AFTER = Duration.ofSeconds(30);

    private static final Duration BETWEEN_SWEEPS = RETENTION.multipliedBy(2);

    private final OutboxTable table;
    private final LogReader reader;
    private final BlockingQueue<NewRow> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
    private final AtomicBoolean overflowed = new AtomicBoolean();
    private final Queue<Kept> kept = new LinkedBlockingQueue<>(MAX_KEPT);
    private final Queue<CompletableFuture<List<Row>>> polls = new LinkedBlockingQueue<>();
    private final PeriodicTask logging = new PeriodicTask("logger", this::tend);
    private final PeriodicTask polling = new PeriodicTask("poller", this::answerPolls);

    // Only the logger touches these.
    private List<Long> abandoned = List.of();
    private long sweptAt = System.nanoTime();

    private record Kept(long id, long since) {}

    JdbcWriteLog(OutboxTable table) {
        this.table = table;
        reader = new LogReader(table, MAX_POLLED);
    }

    void start(Duration pause) {
        logging.repeat(pause);
    }

    void stop() {
        polling.stop();
        logging.runSoon();
        logging.stop();
    }

    @Override
    public CompletableFuture<List<Row>> poll() {
        CompletableFuture<List<Row>> rows = new CompletableFuture<>();
        polls.add(rows);
        return polling.runSoon() ? rows : failedFuture(new IllegalStateException("Its node is closed."));
    }

    @Override
    public void suspend(@Nullable String cache) {
        enqueue(table.rowsFor(
                Format.SUSPENSION,
                Collections.singletonList(cache == null ? null : Invalidation.ofCache(cache)),
                RETENTION));
        logging.runSoon();
    }

    /** Deletes pending rows, once logged ones are there in their place. */
    void replace(List<OutboxTable.Row> pending) throws SQLException {
        if (!pending.isEmpty()) {
            insert(rowsFor(pending.stream()
                    .map(OutboxTable.Row::invalidation)
                    .filter(Objects::nonNull)
                    .toList()));
            table.remove(pending);
        }
    }

    /** Logs writes that have no pending row, through {@code store}. If that fails, they are tried again until they are in. */
    CompletableFuture<Void> append(List<Invalidation> writes, Function<List<NewRow>, CompletableFuture<Void>> store) {
        List<NewRow> rows = rowsFor(LargeWrites.shorten(writes));
        return store.apply(rows).handle((stored, failure) -> {
            if (failure == null) {
                keep(rows);
            } else {
                retry(rows);
            }
            return null;
        });
    }

    void appendSoon(List<Invalidation> writes) {
        enqueue(rowsFor(LargeWrites.shorten(writes)));
    }

    /** Tries rows again until they are in. They get new ids, since some may be in already. */
    void retry(List<NewRow> unstored) {
        enqueue(unstored.stream().map(table::withNewId).toList());
    }

    private List<NewRow> rowsFor(List<? extends @Nullable Invalidation> writes) {
        return table.rowsFor(Format.LOGGED, writes.stream().distinct().toList(), ABANDONED_AFTER);
    }

    private void enqueue(List<NewRow> rows) {
        for (NewRow row : rows) {
            if (!waiting.offer(row)) {
                overflowed.set(true);
            }
        }
    }

    private void insert(List<NewRow> rows) throws SQLException {
        if (!rows.isEmpty()) {
            table.insert(rows);
            keep(rows.stream().filter(row -> row.format() != Format.PENDING).toList());
        }
    }

    /** Rows for which there is no room are left to the sweep. */
    private void keep(List<NewRow> stored) {
        long now = System.nanoTime();
        stored.forEach(row -> {
            var unused = kept.offer(new Kept(row.id(), now));
        });
    }

    private void tend() throws SQLException {
        insertWaiting();
        deleteExpired(System.nanoTime());
    }

    void deleteExpired(long now) throws SQLException {
        List<Long> expired = new ArrayList<>();
        for (Kept oldest = kept.peek();
                oldest != null && now - oldest.since() > RETENTION.toNanos();
                oldest = kept.peek()) {
            expired.add(kept.remove().id());
        }
        table.delete(expired);
        if (now - sweptAt > BETWEEN_SWEEPS.toNanos()) {
            sweep();
        }
    }

    private void insertWaiting() throws SQLException {
        List<NewRow> rows = new ArrayList<>();
        waiting.drainTo(rows);
        if (overflowed.getAndSet(false)) {
            rows.addAll(rowsFor(Collections.singletonList(null)));
        }
        try {
            insert(rows);
        } catch (SQLException | RuntimeException failure) {
            // A suspension is renewed by whoever asked for it.
            retry(rows.stream().filter(row -> row.format() != Format.SUSPENSION).toList());
            throw failure;
        }
    }

    /** Deletes only what the sweep before found, which has therefore had its time whatever the database's clock says. */
    void sweep() throws SQLException {
        try {
            table.delete(abandoned);
            abandoned = table.abandoned(MAX_SWEPT);
        } finally {
            sweptAt = System.nanoTime();
        }
    }

    private void answerPolls() {
        for (CompletableFuture<List<Row>> poll = polls.poll(); poll != null; poll = polls.poll()) {
            try {
                poll.complete(reader.read());
            } catch (SQLException | RuntimeException | Error failure) {
                poll.completeExceptionally(failure);
            }
        }
    }
}
