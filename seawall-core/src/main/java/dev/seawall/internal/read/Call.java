package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;

import dev.seawall.Answer;
import dev.seawall.Transaction;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Watchdog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One call of the API that local copies could not answer, with the circumstances of its caller.
 *
 * <p>It is also the executor of the call's steps. A blocking caller runs them itself while it waits, so its loader sees
 * its thread-locals and its transaction, and no thread is handed work that another is idle for.
 */
public final class Call implements Executor {
    public final long startedAt;

    /** The load that this call was made from. */
    final @Nullable RunningLoad outer;

    /** The transaction that this call's loads will run in. */
    final @Nullable Transaction transaction;

    /** Set before the call's first step. */
    Priority priority = Priority.CALLER;

    /** The tracked loads that depend on its answers. Set before the call's first step. */
    @Nullable
    Dependent dependent;

    /** The latest of its requests that Redis answered with a suspect entry. */
    volatile @Nullable Request<?> lastSuspect;

    private boolean acceptsNothingOlder;
    private final boolean inWriteScope;
    private final Executor steps;
    private final @Nullable CallerRunsExecutor ownSteps;

    // Only a blocking caller's thread touches these.
    private final List<CompletableFuture<?>> waits = new ArrayList<>();
    private boolean interrupted;

    private Call(
            long startedAt,
            @Nullable RunningLoad outer,
            @Nullable Transaction transaction,
            boolean inWriteScope,
            Executor steps,
            @Nullable CallerRunsExecutor ownSteps) {
        this.startedAt = startedAt;
        this.outer = outer;
        this.transaction = transaction;
        this.inWriteScope = inWriteScope;
        this.steps = steps;
        this.ownSteps = ownSteps;
        dependent = outer == null ? null : outer.tracked;
    }

    static Call blocking(
            long startedAt, @Nullable RunningLoad outer, @Nullable Transaction transaction, boolean inWriteScope) {
        CallerRunsExecutor steps = new CallerRunsExecutor();
        return new Call(startedAt, outer, transaction, inWriteScope, steps, steps);
    }

    /** A blocking call that belongs to no load, transaction or write. */
    public static Call detached(long startedAt) {
        return blocking(startedAt, null, null, false);
    }

    /** Its loads run on other threads, outside the caller's transaction or write scope. */
    public static Call async(long startedAt, @Nullable RunningLoad outer, Executor workers) {
        return new Call(startedAt, outer, null, false, workers, null);
    }

    /** Makes its loads yield to those that callers wait for. */
    public Call inBackground() {
        priority = Priority.BACKGROUND;
        return this;
    }

    /** Makes it accept only what was current after it began. */
    Call withoutWindow() {
        acceptsNothingOlder = true;
        return this;
    }

    /**
     * Returns the instant after which a value must have been current, for a read at {@code start}. What a loader reads goes
     * into a value that will count as current from the load's start, so there it gets no window.
     */
    static long oldest(long start, long window, @Nullable RunningLoad outer) {
        return outer == null ? start - window : Math.max(start - window, outer.beganAt() - 1);
    }

    public long oldest(long start, Duration window) {
        return acceptsNothingOlder ? startedAt : oldest(start, window.toNanos(), outer);
    }

    /** Hands an answer to the caller. If that is a loader, what it makes of a backup is not cached either. */
    <V> CompletableFuture<Answer<V>> passOn(CompletableFuture<Answer<V>> answer) {
        RunningLoad loader = outer;
        return loader == null
                ? answer
                : answer.thenApply(given -> {
                    loader.taint(given.origin());
                    return given;
                });
    }

    @Override
    public void execute(Runnable step) {
        steps.execute(step);
    }

    boolean isBlocking() {
        return ownSteps != null;
    }

    /** Returns whether the caller may hold a permit or a pooled connection that the load it would wait for needs. */
    boolean isImpatient() {
        return outer != null || mayHoldConnection();
    }

    boolean mayHoldConnection() {
        return transaction != null || inWriteScope;
    }

    boolean isInReadWriteTransaction() {
        return transaction != null && !transaction.isReadOnly();
    }

    /** Returns whether its loads may see uncommitted rows. */
    boolean isPrivate() {
        return inWriteScope || isInReadWriteTransaction();
    }

    /** Continues on this call's executor once a short step is done. */
    public <T> CompletableFuture<T> resume(CompletableFuture<T> step) {
        return step.isDone() ? step : step.whenCompleteAsync((result, failure) -> {}, this);
    }

    /** Like {@link #resume}, with a next step that also takes a failure. */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed, not dropped.
    <T, R> CompletableFuture<R> after(
            CompletableFuture<T> step, BiFunction<T, @Nullable Throwable, CompletableFuture<R>> next) {
        return (step.isDone() ? step.handle(next) : step.handleAsync(next, this)).thenCompose(Function.identity());
    }

    /** Like {@link #resume}, for a wait that may be long. */
    public <T> CompletableFuture<T> await(CompletableFuture<T> wait) {
        return resume(interruptible(wait));
    }

    /** Lets an interrupt of the caller fail the given future. */
    <T> CompletableFuture<T> interruptible(CompletableFuture<T> wait) {
        if (isBlocking() && !wait.isDone()) {
            waits.add(wait);
        }
        return wait;
    }

    /** Returns whether a failure, seen on this call's executor, comes of an interrupt of the caller. */
    boolean wasInterrupted(Throwable failure) {
        return interrupted
                || failure.getCause() instanceof InterruptedException
                || (isBlocking() && Thread.currentThread().isInterrupted());
    }

    /** Gives back an interrupt that this call took while it waited. */
    void restoreInterrupt() {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether it ended a wait, so that the call's own steps go on and let go of what it holds. */
    private boolean giveUpWaits() {
        List<CompletableFuture<?>> open =
                waits.stream().filter(wait -> !wait.isDone()).toList();
        waits.clear();
        open.forEach(wait -> wait.completeExceptionally(Watchdog.failure()));
        return !open.isEmpty();
    }

    /** Runs this blocking call's steps until the result is there. Each of its waits has a deadline. */
    public <T> T drive(CompletableFuture<T> result) {
        CallerRunsExecutor queue = requireNonNull(ownSteps);
        Futures.whenDone(result, (value, failure) -> queue.execute(() -> {}));
        while (!result.isDone()) {
            if (interrupted) {
                waits.forEach(wait -> wait.completeExceptionally(new InterruptedException()));
                waits.clear();
            }
            try {
                Runnable step = queue.take();
                if (step != null) {
                    step.run();
                } else if (!giveUpWaits()) {
                    restoreInterrupt();
                    throw Watchdog.failure();
                }
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        restoreInterrupt();
        return Futures.join(result);
    }
}
