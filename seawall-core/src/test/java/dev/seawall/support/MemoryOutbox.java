package dev.seawall.support;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** An outbox that covers outages, stores nothing by itself, and shows its nodes the rows that the test puts in. */
public final class MemoryOutbox implements Outbox, Outbox.WriteLog {
    private static final Receipt DONE = (committed, confirmed) -> completedFuture(null);

    public final List<Row> rows = new CopyOnWriteArrayList<>();
    public final AtomicInteger polls = new AtomicInteger();
    public volatile boolean unreadable;
    public volatile boolean hangs;

    private final AtomicInteger ids = new AtomicInteger();

    public Row add(Invalidation write, boolean open) {
        Row row = new Row(ids.incrementAndGet(), write, open);
        rows.add(row);
        return row;
    }

    @Override
    public CompletableFuture<List<Row>> poll() {
        CompletableFuture<List<Row>> result = unreadable
                ? failedFuture(new IllegalStateException("The database is away"))
                : hangs ? new CompletableFuture<>() : completedFuture(List.copyOf(rows));
        polls.incrementAndGet();
        return result;
    }

    @Override
    public void suspend(String cache) {
        add(cache == null ? null : Invalidation.ofCache(cache), /* open= */ true);
    }

    @Override
    public WriteLog writeLog() {
        return this;
    }

    @Override
    public void start(Seawall node, String namespace) {}

    @Override
    public Receipt record(List<Invalidation> invalidations) {
        return DONE;
    }

    @Override
    public CompletableFuture<Receipt> announce(List<Invalidation> invalidations) {
        return completedFuture(DONE);
    }

    @Override
    public Receipt keep(List<Invalidation> invalidations) {
        return DONE;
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
