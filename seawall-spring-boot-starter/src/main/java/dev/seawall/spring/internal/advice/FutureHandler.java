package dev.seawall.spring.internal.advice;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.spring.internal.advice.RunningLoads.LoadChain;
import dev.seawall.spring.internal.cache.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A method that returns a {@link CompletableFuture} or a {@link CompletionStage}. */
final class FutureHandler implements ReturnType.Handler {
    @Override
    public CompletableFuture<@Nullable Object> run(Call call) {
        Supplier<CompletableFuture<@Nullable Object>> method = () -> Futures.from(call.proceed());
        if (call.reads.isEmpty()) {
            return write(call, method);
        }
        LoadChain outer = call.advice.running.current();
        if (!call.isWrite()) {
            return AsyncRead.unwrapped(new AsyncRead(call, call.readTargets(), chain -> method.get()).run(outer));
        }
        AsyncRead read = new AsyncRead(call, call.readTargets(), chain -> write(call, method));
        return AsyncRead.unwrapped(read.run(outer)
                .thenCompose(value ->
                        read.hasComputed() ? completedFuture(value) : write(call, () -> completedFuture(value))));
    }

    @Override
    public CompletableFuture<@Nullable Object> runByElement(Call call, Elements elements) {
        BulkRead read =
                new BulkRead(call, elements, false, (arguments, chain) -> Futures.from(call.proceedWith(arguments)));
        return AsyncRead.unwrapped(read.run(call.advice.running.current()));
    }

    /** The method runs at once, on its caller's thread and in its transaction, while the marks are on their way. */
    private static CompletableFuture<@Nullable Object> write(
            Call call, Supplier<CompletableFuture<@Nullable Object>> method) {
        MethodWrite methodWrite = MethodWrite.beginWithoutWaiting(call);
        CompletableFuture<@Nullable Object> outcome;
        try {
            if (methodWrite.isRefused()) {
                Futures.join(methodWrite.marked());
            }
            outcome = method.get();
        } catch (RuntimeException | Error failure) {
            var unused = methodWrite.end();
            throw failure;
        }
        CompletableFuture<@Nullable Object> applied = outcome.thenApply(value -> {
            methodWrite.applyResult(value, value);
            return value;
        });
        CompletableFuture<Void> ended = applied.handle((value, failure) -> true).thenCompose(over -> methodWrite.end());
        // If both fail, the caller gets the method's failure.
        return Futures.from(ended.handle((none, failure) -> true)
                .thenCompose(over -> applied)
                .thenCompose(value -> ended.thenApply(none -> value)));
    }
}
