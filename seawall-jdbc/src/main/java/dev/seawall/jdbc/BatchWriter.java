package dev.seawall.jdbc;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.SeawallException;
import dev.seawall.jdbc.OutboxTable.NewRow;
import dev.seawall.jdbc.OutboxTable.Row;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;

/** Makes a node's inserts and deletes that belong to no transaction, many callers' in one statement. */
final class BatchWriter {
    private static final int MAX_WAITING_INSERTS = 10_000;
    private static final int MAX_WAITING_DELETES = 100_000;
    private static final int DEADLINE_SECONDS = 5;

    private final OutboxTable table;
    private final RowRemover remover;
    private final BlockingQueue<Insert> inserts = new LinkedBlockingQueue<>(MAX_WAITING_INSERTS);
    private final BlockingQueue<Row> deletes = new LinkedBlockingQueue<>(MAX_WAITING_DELETES);
    private final PeriodicTask inserting = new PeriodicTask("inserter", this::insertAll);
    private final PeriodicTask deleting = new PeriodicTask("cleaner", this::deleteAll);

    private record Insert(List<NewRow> rows, CompletableFuture<Void> stored) {}

    BatchWriter(OutboxTable table, RowRemover remover) {
        this.table = table;
        this.remover = remover;
    }

    void start(Duration betweenDeletes) {
        deleting.repeat(betweenDeletes);
    }

    /** Fails with a {@link SeawallException}. The rows may then still be stored, and are delivered. */
    CompletableFuture<Void> insert(List<NewRow> rows) {
        Insert insert = new Insert(rows, new CompletableFuture<>());
        if (!inserts.offer(insert)) {
            return failedFuture(new SeawallException(
                    "More than " + MAX_WAITING_INSERTS + " writes are waiting for the outbox's database."));
        }
        if (!inserting.runSoon()) {
            insert.stored().completeExceptionally(new IllegalStateException("Its node is closed."));
        }
        return insert.stored().orTimeout(DEADLINE_SECONDS, SECONDS).exceptionally(failure -> {
            throw failureToStore(failure);
        });
    }

    SeawallException failureToStore(Throwable cause) {
        String reason = cause instanceof TimeoutException
                ? "It got no connection or no answer within " + DEADLINE_SECONDS + " s. Is the pool too small?"
                : cause.getMessage();
        return new SeawallException("The outbox could not store a write in " + table + ". " + reason, cause);
    }

    /** Deletes soon. Rows for which there is no room, or whose delete fails, are left to the relays. */
    void discard(List<NewRow> rows) {
        rows.forEach(row -> {
            var unused = deletes.offer(new Row(row.id(), row.invalidation()));
        });
    }

    void stop() {
        inserting.stop();
        deleting.runSoon();
        deleting.stop();
    }

    private void insertAll() {
        List<Insert> batch = new ArrayList<>();
        inserts.drainTo(batch);
        batch.removeIf(insert -> insert.stored().isDone());
        if (batch.isEmpty()) {
            return;
        }
        try {
            table.insert(
                    batch.stream().flatMap(insert -> insert.rows().stream()).toList());
            batch.forEach(insert -> insert.stored().complete(null));
        } catch (SQLException | RuntimeException failure) {
            batch.forEach(insert -> insert.stored().completeExceptionally(failure));
        }
    }

    private void deleteAll() throws SQLException {
        List<Row> rows = new ArrayList<>();
        deletes.drainTo(rows);
        remover.remove(rows);
    }
}
