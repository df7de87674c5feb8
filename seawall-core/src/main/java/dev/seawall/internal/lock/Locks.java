package dev.seawall.internal.lock;

import static java.util.Objects.requireNonNull;

import dev.seawall.OverloadedException;
import dev.seawall.SeawallException;
import dev.seawall.Transactions;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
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
    private static final int MAX_LOCKS = 100_000;

    private final Redis redis;
    private final Threads threads;
    private final Clock clock;
    private final Tokens tokens;
    private final Transactions transactions;
    private final LockExceptions exceptions;
    private final ReleaseSender releases;
    private final ListenerThreads listenerThreads;
    private final Map<String, LockQueue> queues = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private volatile boolean closing;

    public Locks(
            Redis redis,
            Threads threads,
            Clock clock,
            Tokens tokens,
            Transactions transactions,
            LockExceptions exceptions) {
        this.exceptions = exceptions;
        this.redis = redis;
        this.threads = threads;
        this.clock = clock;
        this.tokens = tokens;
        this.transactions = transactions;
        releases = new ReleaseSender(redis, threads.timer());
        listenerThreads = new ListenerThreads(threads);
        threads.timer().every(TICK, this::tick);
    }

    /** Waits for locks, which are in the order of their keys, on behalf of the calling thread. */
    public LockHandle acquire(List<LockName> names, LockSettings settings, Duration timeout) {
        if (Thread.currentThread().isInterrupted()) {
            throw interrupted(names, new InterruptedException());
        }
        CompletableFuture<LockHandle> handle = start(names, settings, timeout, Thread.currentThread());
        try {
            return handle.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            if (!handle.cancel(false)) {
                // The acquisition won the race, and nobody else will close it.
                Futures.detach(handle.thenCompose(LockHandle::release));
            }
            throw interrupted(names, e);
        } catch (ExecutionException e) {
            // The exception belongs to this caller alone, but has the stack of another thread.
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause()).fillInStackTrace();
        }
    }

    /** The future completes on a thread that must not block. */
    public CompletableFuture<LockHandle> acquireAsync(List<LockName> names, LockSettings settings, Duration timeout) {
        return start(names, settings, timeout, null);
    }

    private CompletableFuture<LockHandle> start(
            List<LockName> names, LockSettings settings, Duration timeout, @Nullable Thread thread) {
        threads.ensureOpen();
        long deadline = clock.now() + timeout.toNanos();
        return new Acquisition(this, clock, names, settings, deadline, thread).start();
    }

    private RuntimeException interrupted(List<LockName> names, InterruptedException cause) {
        return exceptions.notAcquired().apply("Interrupted while waiting for " + names, cause);
    }

    /** Returns whether a caller on this node holds the lock or waits for it. */
    public boolean isActive(LockName name) {
        return queues.containsKey(name.key());
    }

    public int active() {
        return queues.size();
    }

    /** Turns waiters away, and completes when the holders have released too. */
    public CompletableFuture<Void> drain() {
        closing = true;
        tick();
        return drained;
    }

    /** Tells whoever still holds a lock that it is lost. */
    public void abandon() {
        queues.values().forEach(LockQueue::abandon);
    }

    private void tick() {
        queues.values().forEach(LockQueue::tick);
        if (closing && queues.isEmpty() && releases.isIdle()) {
            drained.complete(null);
        }
    }

    void join(LockName name, Waiter waiter) {
        if (queues.size() >= MAX_LOCKS && !isActive(name)) {
            waiter.ownership()
                    .completeExceptionally(
                            new OverloadedException("This node holds or waits for " + MAX_LOCKS + " locks already"));
        } else {
            queues.computeIfAbsent(name.key(), key -> new LockQueue(this, name, clock, exceptions.lost()))
                    .join(waiter);
        }
    }

    void forget(LockQueue queue) {
        queues.remove(queue.name().key(), queue);
    }

    SeawallException notAcquired(String message) {
        return exceptions.notAcquired().apply(message, null);
    }

    boolean isClosing() {
        return closing;
    }

    Ticket newTicket(LockName name) {
        return new Ticket(redis, releases, name.key(), tokens.nextText());
    }

    LockHandle handleOf(List<Ownership> ownerships, boolean ownedByThread) {
        return new LockHandle(ownerships, ownedByThread, transactions, listenerThreads);
    }
}
