package dev.seawall.internal.write;

import dev.seawall.Transaction;
import dev.seawall.Transactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A transaction of one thread that waits for its marks just before it commits. */
final class DeferringTransaction implements Transactions, Transaction {
    private final List<Runnable> waits = new ArrayList<>();
    private final List<Completion> callbacks = new ArrayList<>();
    private volatile Thread thread;

    void begin() {
        thread = Thread.currentThread();
    }

    void commit(Runnable change) {
        waits.forEach(Runnable::run);
        change.run();
        end(true);
    }

    void end(boolean committed) {
        thread = null;
        callbacks.forEach(callback -> callback.completed(committed));
        callbacks.clear();
        waits.clear();
    }

    @Override
    public Transaction current() {
        return Thread.currentThread().equals(thread) ? this : null;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public Duration viewAge() {
        return Duration.ZERO;
    }

    @Override
    public boolean beforeCommit(Runnable wait) {
        return waits.add(wait);
    }

    @Override
    public void afterCompletion(Completion callback) {
        callbacks.add(callback);
    }
}
