package dev.seawall.support;

import dev.seawall.Transaction;
import dev.seawall.Transactions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The transaction of the thread that begins it, as a framework would report it. */
public final class OpenTransaction implements Transactions, Transaction {
    private final List<Completion> callbacks = new ArrayList<>();
    private volatile Thread thread;

    public volatile Duration viewAge = Duration.ZERO;
    public volatile boolean partlyRolledBack;

    public void begin() {
        thread = Thread.currentThread();
    }

    public void end(boolean committed) {
        thread = null;
        List<Completion> due = List.copyOf(callbacks);
        callbacks.clear();
        due.forEach(callback -> callback.completed(committed));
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
        return viewAge;
    }

    @Override
    public boolean wasPartlyRolledBack() {
        return partlyRolledBack;
    }

    @Override
    public void afterCompletion(Completion callback) {
        callbacks.add(callback);
    }
}
