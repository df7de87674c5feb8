package dev.seawall.internal.write;

import dev.seawall.Outbox;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's unfinished writes, and the threads and transactions that they belong to. It keeps their marks alive. */
public final class OpenWrites {
    private static final Logger log = LoggerFactory.getLogger(OpenWrites.class);

    /** A scope that is never closed must not keep its keys out of the cache for ever. */
    private static final Duration LONGEST_WRITE = Duration.ofHours(1);

    private static final Duration POLL = Duration.ofMillis(10);

    private final Backend backend;
    private final Transactions transactions;
    private final @Nullable Outbox outbox;
    private final AtomicBoolean outboxFailing = new AtomicBoolean();
    private final Set<Write> open = ConcurrentHashMap.newKeySet();
    private final AtomicInteger openTagWrites = new AtomicInteger();
    private final Map<Transaction, Write> byTransaction = new ConcurrentHashMap<>();

    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<@Nullable Write> byThread = new ThreadLocal<>();

    public OpenWrites(Backend backend, Transactions transactions, @Nullable Outbox outbox) {
        this.backend = backend;
        this.transactions = transactions;
        this.outbox = outbox;
        backend.threads().timer().every(backend.marks().renewalPeriod().dividedBy(4), this::renew);
    }

    public @Nullable Transaction transaction() {
        return transactions.current();
    }

    /** Returns what the calling thread reads the database through. */
    public @Nullable Transaction view() {
        return transactions.currentView();
    }

    /** Returns a number that changes when the calling thread may have read uncommitted rows. */
    public int doubts() {
        return transactions.doubts();
    }

    /** Returns whether the calling thread is inside a write scope, and may therefore see uncommitted rows. */
    public boolean isInScope() {
        return ofThread() != null;
    }

    /** Returns whether the calling thread has itself announced a change of the key that has not ended. */
    public boolean isWriting(CacheGroup cache, Object identity, EntryGenerations generations) {
        if (cache.openWrites().get() == 0 && (!generations.hasTags() || openTagWrites.get() == 0)) {
            return false;
        }
        Transaction transaction = transaction();
        Write ofTransaction = transaction == null ? null : byTransaction.get(transaction);
        Write ofThread = ofThread();
        return (ofTransaction != null && ofTransaction.covers(cache, identity, generations))
                || (ofThread != null && ofThread.covers(cache, identity, generations));
    }

    public int count() {
        return open.size();
    }

    /** Returns when the oldest open write began, if there is one. */
    public OptionalLong oldest() {
        return open.stream().mapToLong(Write::begunAt).min();
    }

    /** Completes when no write is open, or fails when the timer stops. */
    public CompletableFuture<Void> allEnded() {
        return open.isEmpty()
                ? Futures.done()
                : backend.threads().timer().delay(POLL.toNanos()).thenCompose(waited -> allEnded());
    }

    /** Does what can be done for the writes that will outlive their node. */
    public CompletableFuture<Void> abandon() {
        return Futures.all(open.stream().map(Write::sendUnmarked).toList());
    }

    /** Joins the ambient write, or begins one that is the calling thread's until it is closed. */
    public Scope enter() {
        Write ambient = ambient();
        if (ambient != null && ambient.hold()) {
            return new Scope(ambient, Scope.Kind.JOINED, this, () -> {});
        }
        Write write = begin();
        byThread.set(write);
        return new Scope(write, Scope.Kind.OWNER, this, () -> {
            if (byThread.get() == write) {
                byThread.remove();
            }
        });
    }

    /** Returns the write of the ambient transaction, which begins on first use, or else of the enclosing scope. */
    @Nullable
    Write ambient() {
        backend.threads().ensureOpen();
        Transaction transaction = transaction();
        if (transaction == null) {
            return ofThread();
        }
        Write known = byTransaction.get(transaction);
        if (known != null && !known.hasEnded()) {
            return known;
        }
        Recording recording = new Recording(
                outbox,
                outboxFailing,
                () -> transaction.equals(transaction()) && !transaction.isReadOnly() ? transaction : null);
        Write write = new Write(backend, openTagWrites, recording, ended -> {
            open.remove(ended);
            byTransaction.remove(transaction, ended);
        });
        transaction.afterCompletion(committed -> endWith(transaction, write, committed));
        byTransaction.put(transaction, write);
        open.add(write);
        return write;
    }

    /** Keeps a write open until the end of a transaction that came to light while it ran, if there is one. */
    void extendToLateTransaction(Write write) {
        Transaction transaction = byThread.get() == write ? transaction() : null;
        if (transaction != null && transaction.beginsLazily() && write.hold()) {
            write.dropValues();
            byTransaction.putIfAbsent(transaction, write);
            transaction.afterCompletion(committed -> {
                byTransaction.remove(transaction, write);
                endWith(transaction, write, committed);
            });
        }
    }

    private static void endWith(Transaction transaction, Write write, boolean committed) {
        if (transaction.wasPartlyRolledBack()) {
            write.dropValues();
        } else if (committed) {
            write.revise();
        }
        CompletableFuture<Void> confirmed = write.release(committed);
        Futures.join(write.evicted());
        transaction.beforeReturn(() -> Futures.join(confirmed));
    }

    /** Begins a write that belongs to no thread and no transaction. */
    public Scope beginAsync() {
        return new Scope(begin(), Scope.Kind.ASYNC, this, () -> {});
    }

    Backend backend() {
        return backend;
    }

    long now() {
        return backend.clock().now();
    }

    Write begin() {
        backend.threads().ensureOpen();
        Write write = new Write(backend, openTagWrites, new Recording(outbox, outboxFailing, () -> null), open::remove);
        open.add(write);
        return write;
    }

    private @Nullable Write ofThread() {
        Write write = byThread.get();
        return write == null || write.hasEnded() || isOverdue(write) ? null : write;
    }

    private boolean isOverdue(Write write) {
        return backend.clock().now() - write.begunAt() > LONGEST_WRITE.toNanos();
    }

    private void renew() {
        for (Write write : List.copyOf(open)) {
            if (!isOverdue(write)) {
                write.renewMarksOlderThan(backend.marks().renewalPeriod());
            } else {
                // Its marks lapse. Should it end after all, it still invalidates.
                open.remove(write);
                log.error("A write has been open for an hour, and its keys are cached again. Close every write scope.");
            }
        }
    }
}
