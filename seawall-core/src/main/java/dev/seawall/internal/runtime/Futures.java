package dev.seawall.internal.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.LoadException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The few things that {@link CompletableFuture} leaves to its users. */
public final class Futures {
    private static final int WINDOW = 1000;

    private Futures() {}

    public static CompletableFuture<Void> done() {
        return CompletableFuture.allOf();
    }

    public static CompletableFuture<Void> all(Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    public static CompletableFuture<Boolean> allTrue(Collection<CompletableFuture<Boolean>> futures) {
        return all(futures).thenApply(done -> futures.stream().allMatch(CompletableFuture::join));
    }

    /**
     * Starts a step for each item, a window at a time, so that a long list does not hold up everybody else on its
     * connection. Completes with whether every step gave true.
     */
    public static <T> CompletableFuture<Boolean> inWindows(
            List<T> items, Function<T, CompletableFuture<Boolean>> step) {
        CompletableFuture<Boolean> soFar = completedFuture(true);
        for (int first = 0; first < items.size(); first += WINDOW) {
            List<T> window = items.subList(first, Math.min(items.size(), first + WINDOW));
            soFar = soFar.thenCompose(
                    before -> allTrue(window.stream().map(step).toList()).thenApply(all -> before && all));
        }
        return soFar;
    }

    /** Starts a chain, and turns a failure to start it into a failed future. */
    public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> chain) {
        try {
            return chain.get();
        } catch (RuntimeException | Error failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    /** Completes with the fallback if the future fails. A failure that is a bug is logged. */
    public static <T extends @Nullable Object> CompletableFuture<T> orElse(
            CompletableFuture<T> future, @Nullable T fallback) {
        return future.exceptionally(failure -> {
            Bugs.report(failure);
            return fallback;
        });
    }

    /** Like {@link #settled}, for a future whose failure nobody else sees. A failure that is a bug is logged. */
    public static CompletableFuture<Void> quietly(CompletableFuture<?> future) {
        return future.handle((result, failure) -> {
            if (failure != null) {
                Bugs.report(failure);
            }
            return null;
        });
    }

    /** Completes normally when the future ends, in whatever way. Somebody else must see to its failure. */
    public static CompletableFuture<Void> settled(CompletableFuture<?> future) {
        return future.handle((result, failure) -> null);
    }

    /** Passes a stage's result or failure on to a future. */
    public static <T> void relay(CompletionStage<? extends T> from, CompletableFuture<T> to) {
        var unused = from.whenComplete((result, failure) -> {
            if (failure == null) {
                to.complete(result);
            } else {
                to.completeExceptionally(causeOf(failure));
            }
        });
    }

    /** Not {@code toCompletableFuture}, which a stage need not support. */
    public static <T> CompletableFuture<T> from(CompletionStage<? extends T> stage) {
        CompletableFuture<T> future = new CompletableFuture<>();
        relay(requireNonNull(stage, "The callback returned null instead of a CompletionStage"), future);
        return future;
    }

    /** Returns a future whose callbacks keep off the I/O and timer threads, and whose cancelling stops nothing. */
    public static <T> CompletableFuture<T> forUser(CompletableFuture<T> future, Executor executor) {
        return future.isDone()
                ? from(future)
                : Watchdog.watch(from(future.whenCompleteAsync((result, failure) -> {}, executor)), executor);
    }

    /** Starts a chain, unless the slot holds one that is still running: then that is returned. */
    public static <T> CompletableFuture<T> shared(
            AtomicReference<@Nullable CompletableFuture<T>> slot, Supplier<CompletableFuture<T>> chain) {
        CompletableFuture<T> mine = new SharedChain<>();
        CompletableFuture<T> other = slot.compareAndExchange(null, mine);
        if (other instanceof SharedChain<T> running && running.exhaustions != Heap.exhaustions()) {
            slot.compareAndSet(running, null);
            running.completeExceptionally(new OperationalException("The heap ran out", null));
            return shared(slot, chain);
        }
        if (other != null) {
            return other;
        }
        relay(attempt(chain).whenComplete((result, failure) -> slot.compareAndSet(mine, null)), mine);
        return mine;
    }

    /** One that the heap ran out under may never end, and must not keep its slot. */
    private static final class SharedChain<T> extends CompletableFuture<T> {
        final int exhaustions = Heap.exhaustions();
    }

    /** Lets go of a chain whose end nobody awaits. A failure that is a bug is logged. */
    public static void detach(CompletableFuture<?> chain) {
        var unused = quietly(chain);
    }

    /** Runs an action when a future ends. Only a bug in the action is logged: the future's failure is its owner's. */
    public static <T> void whenDone(
            CompletableFuture<T> future, BiConsumer<? super @Nullable T, @Nullable Throwable> action) {
        var unused = future.whenComplete((result, failure) -> {
            try {
                action.accept(result, failure);
            } catch (RuntimeException | Error bug) {
                Bugs.report(bug);
            }
        });
    }

    /** Returns the failure as it was thrown, without the wrapper that dependent stages add. */
    public static Throwable causeOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    /** Waits, through interrupts, for a future that has a deadline of its own, and throws its failure unwrapped. */
    public static <T> T join(CompletableFuture<T> future) {
        await(future);
        try {
            return future.join();
        } catch (CompletionException wrapper) {
            Throwable cause = unchecked(causeOf(wrapper));
            if (cause instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) cause;
        }
    }

    /** Waits, through interrupts, until a future has ended in any way. Throws if the {@link Watchdog} gives up. */
    public static void await(CompletableFuture<?> future) {
        if (future.isDone()) {
            return;
        }
        Watchdog watchdog = new Watchdog();
        while (!endsWithin(future, Watchdog.PERIOD)) {
            if (watchdog.givesUp()) {
                throw Watchdog.failure();
            }
        }
    }

    /** Returns when the future has ended in any way, or the time is up. An interrupt is kept for later. */
    public static void waitFor(CompletableFuture<?> future, Duration limit) {
        detach(future);
        boolean unused = endsWithin(future, limit);
    }

    private static boolean endsWithin(CompletableFuture<?> future, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        while (!future.isDone() && deadline - System.nanoTime() > 0) {
            try {
                future.get(deadline - System.nanoTime(), NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            } catch (ExecutionException | CancellationException | TimeoutException over) {
                break;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return future.isDone();
    }

    /** Wraps a checked exception, which only a loader or an interrupt can be the source of. */
    public static Throwable unchecked(Throwable failure) {
        return failure instanceof RuntimeException || failure instanceof Error ? failure : new LoadException(failure);
    }
}
