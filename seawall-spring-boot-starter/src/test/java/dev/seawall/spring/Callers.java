package dev.seawall.spring;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs calls on threads of their own. */
public final class Callers {
    private Callers() {}

    public static <T> CompletableFuture<T> call(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
    }

    public static CompletableFuture<Void> run(Runnable call) {
        return CompletableFuture.runAsync(call, task -> new Thread(task).start());
    }

    /** Returns once every caller is about to call. */
    public static <T> List<CompletableFuture<T>> crowd(int callers, IntFunction<T> call) {
        AtomicInteger started = new AtomicInteger();
        List<CompletableFuture<T>> calls = IntStream.range(0, callers)
                .mapToObj(caller -> call(() -> {
                    started.incrementAndGet();
                    return call.apply(caller);
                }))
                .toList();
        await().until(() -> started.get() == callers);
        return calls;
    }

    /** Sleeps. Only for what Redis times with its own clock: a TTL, or the age of a write or a cache against a snapshot. */
    public static void letRedisClockRun(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The body of a method that a cache should have answered for. */
    @SuppressWarnings({"DoNotCallSuggester", "TypeParameterUnusedInFormals"})
    public static <T> T notCalled() {
        throw new AssertionError("The method ran");
    }
}
