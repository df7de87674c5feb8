package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Transaction;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What one write has in the node's outbox, if there is one. */
final class Recording {
    private static final Logger log = LoggerFactory.getLogger(Recording.class);

    private final @Nullable Outbox outbox;
    private final Supplier<@Nullable Transaction> transaction;

    /** Completes when the write has ended, with whether the rows in its transaction can go. */
    private final CompletableFuture<Boolean> recordedAreSpent = new CompletableFuture<>();

    /** The same, for the rows that were announced. */
    private final CompletableFuture<Boolean> announcedAreSpent = new CompletableFuture<>();

    private final List<Invalidation> outsideTransaction = new ArrayList<>();

    /** @param transaction returns the write's transaction, if the calling thread can store rows in it now */
    Recording(@Nullable Outbox outbox, Supplier<@Nullable Transaction> transaction) {
        this.outbox = outbox;
        this.transaction = transaction;
    }

    /** Stores what a change that is yet to be committed will make stale. It blocks only inside the write's transaction. */
    CompletableFuture<Void> beforeCommit(Supplier<List<Invalidation>> stale) {
        if (outbox == null) {
            return Futures.done();
        }
        List<Invalidation> invalidations = stale.get();
        if (invalidations.isEmpty()) {
            return Futures.done();
        }
        return Futures.attempt(() -> {
            Transaction own = transaction.get();
            if (own != null) {
                settleBy(recordedAreSpent, outbox.record(invalidations, own));
                return Futures.done();
            }
            note(invalidations);
            return outbox.announce(invalidations).thenAccept(receipt -> settleBy(announcedAreSpent, receipt));
        });
    }

    /** Notes what a committed change has made stale. It is stored only if Redis does not confirm it. */
    void afterCommit(Supplier<List<Invalidation>> stale) {
        if (outbox != null) {
            note(stale.get());
        }
    }

    /** Completes, and never fails, when what Redis did not confirm is stored. */
    CompletableFuture<Void> end(boolean mayHaveCommitted, boolean confirmed) {
        if (outbox == null) {
            return Futures.done();
        }
        // A transaction whose outcome is unknown may commit after the invalidation, and its rows then tell.
        recordedAreSpent.complete(mayHaveCommitted && confirmed);
        List<Invalidation> owed = mayHaveCommitted && !confirmed ? noted() : List.of();
        // Stored anew, since a relay takes announced rows when this node pauses, which may have been before the commit.
        CompletableFuture<Boolean> safe = owed.isEmpty() ? completedFuture(true) : keep(outbox, owed);
        return safe.thenAccept(announcedAreSpent::complete);
    }

    private static CompletableFuture<Boolean> keep(Outbox outbox, List<Invalidation> owed) {
        return Futures.attempt(() -> outbox.keep(owed)).handle((kept, failure) -> {
            if (failure != null) {
                log.warn(
                        "Neither Redis nor the outbox confirmed {} invalidations. They wait in memory. {}",
                        owed.size(),
                        Futures.causeOf(failure).getMessage());
            }
            return failure == null;
        });
    }

    private static void settleBy(CompletableFuture<Boolean> spent, Outbox.Receipt receipt) {
        Futures.detach(spent.thenAccept(receipt::settle));
    }

    private synchronized void note(List<Invalidation> invalidations) {
        outsideTransaction.addAll(invalidations);
    }

    private synchronized List<Invalidation> noted() {
        return outsideTransaction.stream().distinct().toList();
    }
}
