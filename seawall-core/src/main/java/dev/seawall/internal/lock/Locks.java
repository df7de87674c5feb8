package dev.seawall.internal.lock;

import static java.util.Objects.requireNonNull;

import dev.seawall.OverloadedException;
import dev.seawall.SeawallLock;
import dev.seawall.Transactions;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The locks that one node holds or waits for. Its tick drives their renewals and time-outs, so a call sets no timer. */
public final class Locks {
    private static final Duration TICK = Duration.ofMillis(25);
    private static final int MOST_LOCKS = 100_000;

    private final Backend backend;
    private final Transactions transactions;
    private final Withdrawals withdrawals;
    private final ListenerThreads listenerThreads;
    private final Map<String, Line> lines = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private volatile boolean closing;

    public Locks(Backend backend, Transactions transactions) {
        this.backend = backend;
        this.transactions = transactions;
        withdrawals = new Withdrawals(backend.redis(), backend.threads().timer());
        listenerThreads = new ListenerThreads(backend.threads());
        backend.threads().timer().every(TICK, this::tick);
    }

    /** Waits for locks, which are in the order of their keys, on behalf of the calling thread. */
    public Grant acquire(List<LockName> names, LockSettings settings, Duration timeout) {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted(names, new InterruptedException());
        }
        CompletableFuture<Grant> grant = start(names, settings, timeout, Thread.currentThread());
        try {
            return grant.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            if (!grant.cancel(false)) {
                // The grant won the race, and nobody else will close it.
                Futures.detach(grant.thenCompose(Grant::release));
            }
            throw interrupted(names, e);
        } catch (ExecutionException e) {
            // It was made for this caller alone, on a thread whose stack says nothing.
            throw (RuntimeException) requireNonNull(e.getCause()).fillInStackTrace();
        }
    }

    /** The future completes on a thread that must not block. */
    public CompletableFuture<Grant> acquireAsync(List<LockName> names, LockSettings settings, Duration timeout) {
        return start(names, settings, timeout, null);
    }

    private CompletableFuture<Grant> start(
            List<LockName> names, LockSettings settings, Duration timeout, @Nullable Thread thread) {
        backend.threads().ensureOpen();
        long deadline = backend.clock().now() + timeout.toNanos();
        return new Acquisition(this, backend.clock(), names, settings, deadline, thread).start();
    }

    private static RuntimeException interrupted(List<LockName> names, InterruptedException cause) {
        return new SeawallLock.NotAcquiredException("Interrupted while waiting for " + names, cause);
    }

    /** Returns whether a caller on this node holds the lock or waits for it. */
    public boolean isActive(LockName name) {
        return lines.containsKey(name.key());
    }

    public int active() {
        return lines.size();
    }

    /** Turns waiters away, and completes when the holders have released too. */
    public CompletableFuture<Void> drain() {
        closing = true;
        tick();
        return drained;
    }

    /** Tells whoever still holds a lock that it is lost. */
    public void abandon() {
        lines.values().forEach(Line::abandon);
    }

    private void tick() {
        lines.values().forEach(Line::tick);
        if (closing && lines.isEmpty() && withdrawals.isIdle()) {
            drained.complete(null);
        }
    }

    void join(LockName name, Waiter waiter) {
        if (lines.size() >= MOST_LOCKS && !isActive(name)) {
            waiter.hold()
                    .completeExceptionally(
                            new OverloadedException("This node holds or waits for " + MOST_LOCKS + " locks already"));
        } else {
            lines.computeIfAbsent(name.key(), key -> new Line(this, name, backend.clock()))
                    .join(waiter);
        }
    }

    void forget(Line line) {
        lines.remove(line.name().key(), line);
    }

    boolean isClosing() {
        return closing;
    }

    Ticket newTicket(LockName name) {
        return new Ticket(
                backend.redis(), withdrawals, name.key(), backend.tokens().nextText());
    }

    Grant grantOf(List<Hold> holds, boolean ownedByThread) {
        return new Grant(holds, ownedByThread, transactions, listenerThreads);
    }
}
