package dev.seawall.support;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** An outbox with no database. Every kind of write gets the receipt of {@link #keep}. */
public abstract class StubOutbox implements Outbox {
    @Override
    public void start(Seawall node, String namespace) {}

    @Override
    public Receipt record(List<Invalidation> invalidations) {
        return keep(invalidations);
    }

    @Override
    public CompletableFuture<Receipt> announce(List<Invalidation> invalidations) {
        return completedFuture(keep(invalidations));
    }

    @Override
    public long backlog() {
        return 0;
    }

    @Override
    public Duration backlogAge() {
        return Duration.ZERO;
    }

    @Override
    public void close() {}
}
