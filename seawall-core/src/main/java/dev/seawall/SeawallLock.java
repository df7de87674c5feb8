package dev.seawall;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.lock.LockHandle;
import dev.seawall.internal.lock.LockName;
import dev.seawall.internal.lock.LockSettings;
import dev.seawall.internal.node.Node;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A lock that all nodes of a namespace share, or several that are taken together. This object is only a name and its
 * settings: it is immutable, and cheap to make for each use.
 *
 * <pre>{@code
 * try (HeldLock held = seawall.lock("stock").acquire(Duration.ofSeconds(5))) {
 *     repository.save(stock, held.fencingToken());
 * }
 * }</pre>
 *
 * <p>A blocking call takes the lock for its thread, which may take it again, and the lease is renewed while that thread
 * lives. An asynchronous call takes it for nobody in particular, and the lease is renewed until it is closed.
 */
public final class SeawallLock {
    private static final Duration SHORTEST_LEASE = Duration.ofMillis(500);
    private static final int MOST_TOGETHER = 256;

    private final Node node;
    private final List<LockName> names;
    private final LockSettings settings;

    private SeawallLock(Node node, List<LockName> names, LockSettings settings) {
        this.node = node;
        this.names = names;
        this.settings = settings;
    }

    static SeawallLock of(Node node, Collection<String> names) {
        List<LockName> ordered = Checks.given("The names", names).stream()
                .map(name -> new LockName(name, node.keyspace().lock(name)))
                .distinct()
                .sorted(Comparator.comparing(LockName::key))
                .toList();
        Checks.that(
                !ordered.isEmpty() && ordered.size() <= MOST_TOGETHER,
                ordered.size() + " locks are named. Take between 1 and " + MOST_TOGETHER + " together.");
        return new SeawallLock(node, ordered, LockSettings.DEFAULT);
    }

    /**
     * Returns this lock with another lease: the longest that others wait for a dead holder, and about the longest pause
     * or outage that a holder survives. The default is 10 seconds.
     */
    public SeawallLock withLease(Duration lease) {
        return with(settings.withLease(Checks.between("lease", lease, SHORTEST_LEASE, Duration.ofDays(1))));
    }

    /** Returns this lock with a limit on each hold, by which it is lost and free for others. By default there is none. */
    public SeawallLock withMaxHold(Duration limit) {
        return with(settings.withMaxHold(Checks.atLeast("maxHold", limit, SHORTEST_LEASE)));
    }

    /** Returns this lock with grants that wait for no replica. They are faster, and a failover can lose them. */
    public SeawallLock withoutReplicaWait() {
        return with(settings.withoutReplicaWait());
    }

    private SeawallLock with(LockSettings changed) {
        return new SeawallLock(node, names, changed);
    }

    /**
     * Waits for the lock, in turn with other callers.
     *
     * @throws NotAcquiredException if the time is up, or the thread is interrupted, which it then stays
     * @throws RedisUnavailableException if the time is up and Redis, or its replica, does not answer
     */
    public HeldLock acquire(Duration timeout) {
        return held(grant(timeout));
    }

    /**
     * Takes the lock if nobody holds it or waits for it. This waits only for Redis's answer.
     *
     * @throws NotAcquiredException if the thread is interrupted
     * @throws RedisUnavailableException if Redis, or its replica, does not answer
     */
    public Optional<HeldLock> tryAcquire() {
        try {
            return Optional.of(acquire(Duration.ZERO));
        } catch (NotAcquiredException notAcquired) {
            if (notAcquired.getCause() instanceof InterruptedException) {
                throw notAcquired;
            }
            return Optional.empty();
        }
    }

    /** The asynchronous form of {@link #acquire}. It is not reentrant. Cancelling the future leaves no lock behind. */
    public CompletableFuture<HeldLock> acquireAsync(Duration timeout) {
        long begunAt = node.lockCounters().begin();
        CompletableFuture<LockHandle> granted = node.locks().acquireAsync(names, settings, checked(timeout));
        CompletableFuture<HeldLock> result = new CompletableFuture<>();
        Futures.detach(granted.whenCompleteAsync(
                (grant, failure) -> {
                    node.lockCounters().ended(begunAt, grant);
                    if (failure != null) {
                        result.completeExceptionally(failure);
                    } else if (!result.complete(held(grant))) {
                        Futures.detach(grant.release());
                    }
                },
                node.workers()));
        Futures.whenDone(result, (held, failure) -> granted.cancel(false));
        return result;
    }

    /**
     * Runs an action under the lock. It throws what {@link #acquire}, the action and {@link HeldLock#close} throw.
     */
    public <E extends Exception> void run(Duration timeout, Action<E> action) throws E {
        requireNonNull(action, "The action is null");
        try (HeldLock held = acquire(timeout)) {
            action.run(held);
        }
    }

    /**
     * Like {@link #run}, and returns the work's result. If that is a {@link CompletionStage}, the lock is held until it
     * completes; {@link #callAsync} also reports a loss in that time.
     */
    public <T extends @Nullable Object, E extends Exception> T call(Duration timeout, Work<T, E> work) throws E {
        requireNonNull(work, "The work is null");
        LockHandle grant = grant(timeout);
        HeldLock held = held(grant);
        T result;
        try {
            result = work.call(held);
            if (result instanceof CompletionStage<?> stage && grant.closeAfter(stage)) {
                return result;
            }
        } catch (Exception | Error failure) {
            try (held) {
                throw failure;
            }
        }
        held.close();
        return result;
    }

    /**
     * The form of {@link #call} that never blocks. The work is started on one of a few threads of Seawall's, which
     * it must not block, and the future completes after the release. Cancelling it ends the wait for the lock, but not
     * work that has begun.
     */
    public <T> CompletableFuture<T> callAsync(
            Duration timeout, Function<? super HeldLock, ? extends CompletionStage<T>> work) {
        requireNonNull(work, "The work is null");
        CompletableFuture<HeldLock> acquired = acquireAsync(timeout);
        CompletableFuture<T> result =
                Futures.from(acquired.thenComposeAsync(held -> runAndClose(held, work), node.workers()));
        Futures.whenDone(result, (value, failure) -> acquired.cancel(false));
        return result;
    }

    /** The work's own failure says more than the loss of the lock. */
    private <T> CompletableFuture<T> runAndClose(
            HeldLock held, Function<? super HeldLock, ? extends CompletionStage<T>> work) {
        CompletableFuture<T> outcome = Futures.attempt(() -> Futures.from(work.apply(held)));
        CompletableFuture<Void> closed =
                Futures.settled(outcome).thenComposeAsync(ended -> held.closeAsync(), node.workers());
        return Futures.settled(closed)
                .thenCompose(ended -> outcome)
                .thenCompose(value -> closed.thenApply(kept -> value));
    }

    @Override
    public String toString() {
        return "SeawallLock" + names.stream().map(LockName::name).toList();
    }

    private LockHandle grant(Duration timeout) {
        Duration wait = checked(timeout);
        long begunAt = node.lockCounters().begin();
        LockHandle grant = null;
        try {
            grant = node.locks().acquire(names, settings, wait);
            return grant;
        } finally {
            node.lockCounters().ended(begunAt, grant);
        }
    }

    private HeldLock held(LockHandle grant) {
        return new HeldLock(grant, node.workers());
    }

    private static Duration checked(Duration timeout) {
        return Checks.atLeast("timeout", timeout, Duration.ZERO);
    }

    /**
     * What is done under a lock.
     *
     * @param <E> the checked exception that it may throw
     */
    @FunctionalInterface
    public interface Action<E extends Exception> {
        /** Does it. */
        void run(HeldLock held) throws E;
    }

    /**
     * What is done under a lock, and has a result.
     *
     * @param <T> the type of the result
     * @param <E> the checked exception that it may throw
     */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object, E extends Exception> {
        /** Does it. */
        T call(HeldLock held) throws E;
    }

    /** The wait for a lock ended without it: the time was up, or the thread was interrupted, as the cause then says. */
    public static final class NotAcquiredException extends SeawallException {
        private static final long serialVersionUID = 1L;

        /** Creates an exception, with the interrupt as its cause if there was one. */
        public NotAcquiredException(String message, @Nullable InterruptedException cause) {
            super(message, cause);
        }
    }
}
