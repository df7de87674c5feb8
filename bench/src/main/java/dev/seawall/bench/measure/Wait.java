package dev.seawall.bench.measure;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Waits of the harness itself, each with a limit. */
public final class Wait {
    private static final Duration LIMIT = Duration.ofSeconds(30);

    private Wait() {}

    public static void until(String condition, BooleanSupplier holds) {
        until(condition, Duration.ofMillis(1), holds);
    }

    public static void until(String condition, Duration interval, BooleanSupplier holds) {
        long start = System.nanoTime();
        while (!holds.getAsBoolean()) {
            if (System.nanoTime() - start > LIMIT.toNanos()) {
                throw new IllegalStateException("Waited " + LIMIT.toSeconds() + " s in vain until " + condition);
            }
            sleep(interval);
        }
    }

    public static <T extends @Nullable Object> T on(Future<T> future) {
        try {
            return future.get(LIMIT.toSeconds(), SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException("A call failed, or gave no answer", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    public static void sleep(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
