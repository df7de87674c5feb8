package dev.seawall.spring.internal.cache;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Evicts from caches that this node has not built. It does not build them for that, since it cannot know their options,
 * nor whether the application will build one of that name with the core API.
 */
final class RemoteEvictions {
    private final Supplier<Seawall> node;
    private final Transactions transactions;

    /** The caches that missed an eviction in an outage. Each is cleared afterwards, so that this stays small. */
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    RemoteEvictions(Supplier<Seawall> node, Transactions transactions) {
        this.node = node;
        this.transactions = transactions;
    }

    /** Sends them now, and again at the end of the caller's transaction, which a load may overlap. */
    void send(List<Invalidation> invalidations) {
        deliverAndWait(invalidations);
        Transaction transaction = transactions.current();
        if (transaction != null) {
            transaction.afterCompletion(committed -> deliverAndWait(invalidations));
        }
    }

    private void deliverAndWait(List<Invalidation> invalidations) {
        CompletableFuture<Void> delivery = deliver(invalidations);
        if (Caller.current().blocks()) {
            delivery.join();
        }
    }

    private CompletableFuture<Void> deliver(List<Invalidation> invalidations) {
        return Futures.attempt(() -> node.get().deliver(invalidations)).exceptionally(outage -> {
            invalidations.forEach(each -> clearLater(each.name()));
            return null;
        });
    }

    private void clearLater(String cache) {
        if (node.get().isOpen() && missed.add(cache)) {
            CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> {
                missed.remove(cache);
                var unused = deliver(List.of(Invalidation.ofCache(cache)));
            });
        }
    }
}
