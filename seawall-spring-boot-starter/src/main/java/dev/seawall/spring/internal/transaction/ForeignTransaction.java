package dev.seawall.spring.internal.transaction;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Everything that a thread has open outside Spring's transactions, as one transaction that ends with the last of its
 * parts. A part is a connection's transaction, a JTA transaction, or a call under another library's transaction
 * annotation.
 *
 * <p>A connection that has changed nothing may be a long cursor or a leak, and must not delay a clear or keep a lock for
 * ever. So it holds this transaction open only until the idle timeout. The other parts are pinned: they hold it open until
 * they end.
 */
final class ForeignTransaction implements DatabaseView, MayEndEarly {
    private static final Logger log = LoggerFactory.getLogger(ForeignTransaction.class);

    private final long beganAt = System.nanoTime();
    private final SpringTransactions owner;
    private final Duration idleTimeout;
    private final Set<Object> parts = new HashSet<>();
    private final Set<Object> pinnedParts = new HashSet<>();
    private final List<Completion> callbacks = new ArrayList<>();

    private boolean committed;
    private boolean ended;
    private volatile boolean rolledBack;
    private volatile boolean hiddenSnapshot;

    ForeignTransaction(SpringTransactions owner) {
        this.owner = owner;
        idleTimeout = owner.ages().longAge;
    }

    /** Returns whether the part is new. */
    synchronized boolean join(Object part, boolean pinned) {
        if (pinned) {
            pinnedParts.add(part);
        }
        return parts.add(part);
    }

    /** Removes a part. If the last part commits and a write's end fails, this throws, as a commit of Spring's does. */
    void leave(Object part, boolean partCommitted) {
        synchronized (this) {
            parts.remove(part);
            pinnedParts.remove(part);
            committed |= partCommitted;
            if (!partCommitted) {
                noteRollback();
            }
        }
        RuntimeException failure = Cleanup.runAll(endIfOver());
        if (failure != null && partCommitted) {
            throw failure;
        }
        if (failure != null) {
            log.error("The end of a transaction failed, and its caller cannot be told", failure);
        }
    }

    /** Returns the callbacks that are due. */
    private synchronized List<Runnable> endIfOver() {
        if (ended || !pinnedParts.isEmpty() || (!parts.isEmpty() && isYoungerThan(idleTimeout))) {
            return List.of();
        }
        ended = true;
        if (!parts.isEmpty()) {
            noteRollback();
        }
        boolean outcome = committed;
        List<Runnable> due = callbacks.stream()
                .<Runnable>map(callback -> () -> callback.completed(outcome))
                .toList();
        callbacks.clear();
        return due;
    }

    /** New writes stop joining before the idle timeout, so that it does not end this while one is joining. */
    synchronized boolean isOpen() {
        return !ended && (!pinnedParts.isEmpty() || isYoungerThan(idleTimeout.minus(idleTimeout.dividedBy(5))));
    }

    synchronized boolean hasEnded() {
        return ended;
    }

    @Override
    public synchronized void repeatAtLateChange(Runnable eviction) {
        for (Object part : parts) {
            if (part instanceof TrackedConnection connection) {
                connection.keepUntilChange(eviction);
            }
        }
    }

    private boolean isYoungerThan(Duration age) {
        return ViewAges.since(beganAt).compareTo(age) < 0;
    }

    void noteRollback() {
        rolledBack = true;
    }

    /** Notes a part that keeps its snapshot while the thread holds no connection. */
    void noteHiddenSnapshot() {
        hiddenSnapshot = true;
    }

    /**
     * True if all parts are cursors. PostgreSQL streams rows only with autocommit off, so a cursor looks like a
     * transaction.
     */
    @Override
    public boolean isReadOnly() {
        List<Object> all;
        synchronized (this) {
            all = List.copyOf(parts);
        }
        return !all.isEmpty()
                && all.stream().allMatch(part -> part instanceof TrackedConnection connection && connection.isCursor());
    }

    @Override
    public Duration age(boolean withCursors) {
        return ViewAges.older(owner.viewAge(withCursors), hiddenSnapshot ? ViewAges.since(beganAt) : Duration.ZERO);
    }

    @Override
    public SpringTransactions.ThreadState threadState() {
        return owner.threadState();
    }

    @Override
    public ViewAges ages() {
        return owner.ages();
    }

    @Override
    public boolean wasPartlyRolledBack() {
        return rolledBack;
    }

    @Override
    public boolean beginsLazily() {
        return true;
    }

    @Override
    public void afterCompletion(Completion callback) {
        synchronized (this) {
            if (!ended) {
                if (callbacks.isEmpty()) {
                    long left = idleTimeout.minus(ViewAges.since(beganAt)).toNanos();
                    CompletableFuture.delayedExecutor(left, NANOSECONDS, Runnable::run)
                            .execute(this::endIfIdle);
                }
                callbacks.add(callback);
                return;
            }
        }
        callback.completed(false);
    }

    /** Runs on the JDK's shared timer. The callbacks wait for Redis, so they get their own thread. */
    private void endIfIdle() {
        List<Runnable> due = endIfOver();
        if (!due.isEmpty()) {
            Thread thread = new Thread(() -> Cleanup.forEach(due, Runnable::run), "seawall-idle-transaction");
            thread.setDaemon(true);
            thread.start();
        }
    }
}
