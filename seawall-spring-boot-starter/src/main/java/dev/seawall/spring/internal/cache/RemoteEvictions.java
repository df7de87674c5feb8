package dev.seawall.spring.internal.cache;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Evicts from caches that this node has not built. It does not build them for that, since it cannot know their options,
 * nor whether the application will build one of that name with the core API.
 */
final class RemoteEvictions {
    static final int MAX_MISSED = 10_000;

    private final Supplier<Seawall> node;
    private final Transactions transactions;
    private final Supplier<@Nullable Outbox> outbox;

    /** What Redis missed in an outage. Once this is full, a key becomes a clear of its cache. */
    private final Set<Invalidation> missed = ConcurrentHashMap.newKeySet();

    private final AtomicBoolean retryIsDue = new AtomicBoolean();

    RemoteEvictions(Supplier<Seawall> node, Transactions transactions, Supplier<@Nullable Outbox> outbox) {
        this.node = node;
        this.transactions = transactions;
        this.outbox = outbox;
    }

    /** Sends them now, and again at the end of the caller's transaction, which a load may overlap. */
    void send(List<Invalidation> invalidations) {
        Transaction transaction = transactions.current();
        if (transaction == null) {
            await(deliverAndStore(invalidations));
        } else {
            await(deliver(invalidations));
            transaction.afterCompletion(committed -> await(deliverAndStore(invalidations)));
        }
    }

    /** Like {@link #send}, for invalidations that depend on which caches there are each time that they are sent. */
    void sendByLatestNames(Supplier<List<Invalidation>> invalidations) {
        Transaction transaction = transactions.current();
        Runnable last = () -> await(latestNames().thenCompose(known -> deliverAndStore(invalidations.get())));
        if (transaction == null) {
            last.run();
        } else {
            await(deliver(invalidations.get()));
            transaction.afterCompletion(committed -> last.run());
        }
    }

    /** Runs a step now, and again at the end of the caller's transaction. */
    void runAroundTransaction(Supplier<CompletableFuture<?>> step) {
        Transaction transaction = transactions.current();
        await(step.get());
        if (transaction != null) {
            transaction.afterCompletion(committed -> await(step.get()));
        }
    }

    /** In an outage, the names that this node has must do. */
    CompletableFuture<?> latestNames() {
        return Futures.attempt(() -> node.get().refreshCacheNames()).exceptionally(outage -> null);
    }

    static void await(CompletableFuture<?> step) {
        if (Caller.current().blocks()) {
            step.join();
        }
    }

    /** A delivery leaves no row by itself, so nodes that rely on the outbox in an outage would not learn of it. */
    CompletableFuture<?> deliverAndStore(List<Invalidation> invalidations) {
        CompletableFuture<Boolean> delivery = deliver(invalidations);
        Outbox table = outbox.get();
        if (table == null || invalidations.isEmpty()) {
            return delivery;
        }
        Outbox.Receipt receipt = table.keep(invalidations);
        // If neither takes them, they are sent again later.
        return delivery.thenCompose(confirmed -> receipt.settle(/* committed= */ true, confirmed))
                .exceptionally(unstored -> null);
    }

    /** Completes with whether Redis confirmed them. */
    private CompletableFuture<Boolean> deliver(List<Invalidation> invalidations) {
        return Futures.attempt(() -> node.get().deliver(invalidations)).handle((confirmed, outage) -> {
            if (outage != null) {
                retryLater(invalidations);
            }
            return outage == null;
        });
    }

    private void retryLater(List<Invalidation> invalidations) {
        for (Invalidation each : invalidations) {
            missed.add(missed.size() < MAX_MISSED ? each : Invalidation.ofCache(each.name()));
        }
        if (node.get().isOpen() && retryIsDue.compareAndSet(false, true)) {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> {
                retryIsDue.set(false);
                List<Invalidation> due = List.copyOf(missed);
                due.forEach(missed::remove);
                var unused = deliver(due);
            });
        }
    }
}
