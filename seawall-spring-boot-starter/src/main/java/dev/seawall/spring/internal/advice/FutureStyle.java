package dev.seawall.spring.internal.advice;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.spring.internal.advice.RunningMethods.Chain;
import dev.seawall.spring.internal.cache.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A method that returns a {@link CompletableFuture} or a {@link CompletionStage}. */
final class FutureStyle implements Result.Style {
    @Override
    public CompletableFuture<@Nullable Object> run(Call call) {
        Supplier<CompletableFuture<@Nullable Object>> method = () -> Stages.from(call.proceed());
        if (call.reads.isEmpty()) {
            return write(call, method);
        }
        Chain outer = call.advice.running.current();
        if (call.writes.isEmpty()) {
            return AsyncRead.unwrapped(new AsyncRead(call, call.readTargets(), chain -> method.get()).run(outer));
        }
        AsyncRead read = new AsyncRead(call, call.readTargets(), chain -> write(call, method));
        return AsyncRead.unwrapped(read.run(outer)
                .thenCompose(value ->
                        read.hasComputed() ? completedFuture(value) : write(call, () -> completedFuture(value))));
    }

    /** The method runs at once, on its caller's thread and in its transaction, while the marks are on their way. */
    private static CompletableFuture<@Nullable Object> write(
            Call call, Supplier<CompletableFuture<@Nullable Object>> method) {
        Changes changes = Changes.beginAlongside(call);
        CompletableFuture<@Nullable Object> outcome;
        try {
            if (changes.isRefused()) {
                Stages.join(changes.marked());
            }
            outcome = method.get();
        } catch (RuntimeException | Error failure) {
            var unused = changes.end();
            throw failure;
        }
        CompletableFuture<@Nullable Object> settled = outcome.thenApply(value -> {
            changes.settle(value, value);
            return value;
        });
        CompletableFuture<Void> ended = settled.handle((value, failure) -> true).thenCompose(over -> changes.end());
        // The method's own failure says more than the write's.
        return Stages.from(ended.handle((none, failure) -> true)
                .thenCompose(over -> settled)
                .thenCompose(value -> ended.thenApply(none -> value)));
    }
}
