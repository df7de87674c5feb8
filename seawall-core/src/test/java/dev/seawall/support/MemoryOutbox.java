package dev.seawall.support;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** An outbox that covers outages, stores nothing by itself, and shows its nodes the rows that the test puts in. */
public final class MemoryOutbox extends StubOutbox implements Outbox.WriteLog {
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
    public Receipt keep(List<Invalidation> invalidations) {
        return (committed, confirmed) -> completedFuture(null);
    }
}
