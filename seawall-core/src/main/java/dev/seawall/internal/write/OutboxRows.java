package dev.seawall.internal.write;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Transaction;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one write has in the node's outbox. */
final class OutboxRows {
    private static final Logger log = LoggerFactory.getLogger(OutboxRows.class);

    private final Outbox outbox;

    /** Shared by the node's writes, so that a spell of failures is logged once. */
    private final AtomicBoolean failing;

    private final List<CompletableFuture<Outbox.Receipt>> receipts = new ArrayList<>();

    /** Duplicates are skipped only within one scope, because a rollback to a savepoint may remove an earlier scope's rows. */
    private final Map<Invalidation, Scope> storedBy = new HashMap<>();

    /** The connection that is about to commit the change, if the writer has it in hand. */
    private final @Nullable AutoCloseable connection;

    OutboxRows(Outbox outbox, AtomicBoolean failing, @Nullable AutoCloseable connection) {
        this.connection = connection;
        this.failing = failing;
        this.outbox = outbox;
    }

    /** Stores what a change that is yet to be committed will make stale, in the change's own transaction if possible. */
    CompletableFuture<Void> beforeCommit(List<Invalidation> stale, @Nullable Transaction own, @Nullable Scope from) {
        List<Invalidation> rows = own != null && own.wasPartlyRolledBack() ? stale : unstored(stale, from);
        if (rows.isEmpty()) {
            return Futures.done();
        }
        CompletableFuture<Outbox.Receipt> receipt = Futures.attempt(() -> store(rows, own));
        synchronized (this) {
            receipts.add(receipt);
        }
        return receipt.thenRun(() -> noteStored(rows, from));
    }

    /** Notes what a committed change has made stale. It is stored only if Redis does not confirm it. */
    void afterCommit(List<Invalidation> stale) {
        Outbox.Receipt receipt = keep(stale);
        synchronized (this) {
            receipts.add(CompletableFuture.completedFuture(receipt));
        }
    }

    /** Completes, and never fails, when what Redis did not confirm is in the outbox for good. */
    CompletableFuture<Void> end(boolean mayHaveCommitted, boolean confirmed) {
        List<CompletableFuture<Outbox.Receipt>> unsettled;
        synchronized (this) {
            unsettled = List.copyOf(receipts);
        }
        List<CompletableFuture<Void>> steps = new ArrayList<>();
        // Rows that could not be stored have failed their write already, and need no settling.
        unsettled.forEach(receipt -> steps.add(Futures.settled(receipt)
                .thenCompose(over -> receipt.isCompletedExceptionally()
                        ? Futures.done()
                        : receipt.join().settle(mayHaveCommitted, confirmed))));
        return Futures.all(steps).handle((settled, failure) -> {
            if (failure == null) {
                failing.set(false);
            } else if (!failing.getAndSet(true)) {
                log.warn(
                        "Neither Redis nor the outbox confirms writes. They wait in this node's memory. {}",
                        Futures.causeOf(failure).getMessage());
            }
            return null;
        });
    }

    private CompletableFuture<Outbox.Receipt> store(List<Invalidation> rows, @Nullable Transaction own) {
        if (own != null) {
            return CompletableFuture.completedFuture(outbox.record(rows));
        }
        Outbox.Receipt receipt = connection == null ? null : outbox.recordOn(connection, rows);
        return receipt != null ? CompletableFuture.completedFuture(receipt) : outbox.announce(rows);
    }

    /** The change is committed, so a failure must not keep its write from telling Redis. */
    private Outbox.Receipt keep(List<Invalidation> stale) {
        try {
            return outbox.keep(stale);
        } catch (RuntimeException failure) {
            return (committed, confirmed) -> confirmed ? Futures.done() : CompletableFuture.failedFuture(failure);
        }
    }

    private synchronized List<Invalidation> unstored(List<Invalidation> stale, @Nullable Scope from) {
        return from == null
                ? stale
                : stale.stream().filter(each -> storedBy.get(each) != from).toList();
    }

    private synchronized void noteStored(List<Invalidation> stored, @Nullable Scope from) {
        if (from != null) {
            stored.forEach(each -> storedBy.put(each, from));
        }
    }
}
