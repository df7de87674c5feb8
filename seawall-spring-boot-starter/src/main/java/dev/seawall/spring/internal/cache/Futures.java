package dev.seawall.spring.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Helpers for {@link CompletableFuture}. */
public final class Futures {
    private Futures() {}

    /** Returns the failure as it was thrown, without the wrapper that dependent stages add. */
    public static Throwable causeOf(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    /** Waits for one of Seawall's futures, which have deadlines of their own. */
    public static void join(CompletableFuture<?> future) {
        try {
            future.join();
        } catch (CompletionException wrapper) {
            ReflectionUtils.rethrowRuntimeException(causeOf(wrapper));
        }
    }

    /** Starts a chain, and turns a failure to start it into a failed future. */
    public static <T> CompletableFuture<T> attempt(Supplier<CompletableFuture<T>> chain) {
        try {
            return chain.get();
        } catch (RuntimeException | Error failure) {
            return failedFuture(failure);
        }
    }

    /** Copies a stage, which need not support {@code toCompletableFuture}. A null stage gives a null value. */
    public static CompletableFuture<@Nullable Object> from(@Nullable Object stage) {
        CompletableFuture<@Nullable Object> future = new CompletableFuture<>();
        CompletionStage<?> source = stage == null ? completedFuture(null) : (CompletionStage<?>) stage;
        var unused = source.whenComplete((value, failure) -> {
            if (failure == null) {
                future.complete(value);
            } else {
                future.completeExceptionally(causeOf(failure));
            }
        });
        return future;
    }
}
