package dev.seawall.bench.measure;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Threads that each start their next operation when the last has returned. They live through all rounds. */
public final class Callers implements AutoCloseable {
    private static final Duration NO_LIMIT = Duration.ofMinutes(10);
    private static final long GRACE_SECONDS = 60;

    /** How long Redis is watched for commands that come after a drain. */
    private static final Duration AFTER_DRAIN = Duration.ofMillis(10);

    /** Room for heartbeats in that time, and for the watching itself. */
    private static final int IDLE_BYTES = 8_192;

    public interface Operation {
        /** Each {@code sequence} number, from 0 up, goes to exactly one {@code caller}. */
        void run(int caller, long sequence);
    }

    private final int count;
    private final ExecutorService threads;

    public Callers(int count) {
        this.count = count;
        this.threads = Executors.newFixedThreadPool(count, task -> {
            Thread thread = new Thread(task, "caller");
            thread.setDaemon(true);
            return thread;
        });
    }

    public int count() {
        return count;
    }

    public Pass runFor(RedisServer redis, Duration time, Operation operation) {
        return run(redis, time, Long.MAX_VALUE, operation);
    }

    public Pass runTimes(RedisServer redis, long operations, Operation operation) {
        return run(redis, NO_LIMIT, operations, operation);
    }

    /** The clock runs on through the {@code drain}, so that a cache gains nothing by putting work off. */
    public Pass runFor(RedisServer redis, Duration time, Operation operation, Runnable drain) {
        return checkDrained(redis, run(redis, time, Long.MAX_VALUE, operation, drain));
    }

    /** The clock runs on through the {@code drain}. */
    public Pass runTimes(RedisServer redis, long operations, Operation operation, Runnable drain) {
        return checkDrained(redis, run(redis, NO_LIMIT, operations, operation, drain));
    }

    private static Pass checkDrained(RedisServer redis, Pass pass) {
        Wait.sleep(AFTER_DRAIN);
        long timed = pass.after().inputBytes() - pass.before().inputBytes();
        long late = RedisInfo.of(redis).inputBytes() - pass.after().inputBytes();
        InvalidRound.unlessAtMost("Bytes sent after the clock stopped", late, IDLE_BYTES + timed / 100);
        return pass;
    }

    /** Runs until the time is up or the operations are done. */
    public Pass run(RedisServer redis, Duration time, long operations, Operation operation) {
        return run(redis, time, operations, operation, () -> {});
    }

    private Pass run(RedisServer redis, Duration time, long operations, Operation operation, Runnable drain) {
        AtomicLong sequence = new AtomicLong();
        RedisInfo before = RedisInfo.of(redis);
        double cpu = Jvm.cpuMicros();
        long compiling = Jvm.compilerMillis();
        long start = System.nanoTime();
        long end = start + time.toNanos();

        List<Histogram> times = each(time, caller -> {
            Histogram own = new Histogram(2);
            long now = System.nanoTime();
            for (long next; (next = sequence.getAndIncrement()) < operations; ) {
                long began = now;
                operation.run(caller, next);
                now = System.nanoTime();
                own.recordValue(now - began);
                if (now - end >= 0) {
                    break;
                }
            }
            return own;
        });

        drain.run();
        long nanos = System.nanoTime() - start;
        cpu = Jvm.cpuMicros() - cpu;
        compiling = Jvm.compilerMillis() - compiling;
        RedisInfo after = RedisInfo.of(redis);
        Histogram all = new Histogram(2);
        times.forEach(all::add);
        return new Pass(
                all.getTotalCount(),
                nanos,
                all.getValueAtPercentile(99),
                all.getMaxValue(),
                cpu,
                compiling,
                before,
                after);
    }

    /** Runs a task, which takes about {@code time}, once on every thread. */
    public <T> List<T> each(Duration time, IntFunction<T> task) {
        List<Future<T>> running = IntStream.range(0, count)
                .mapToObj(caller -> threads.submit(() -> task.apply(caller)))
                .toList();
        List<T> results = new ArrayList<>();
        RuntimeException failure = null;
        for (Future<T> result : running) {
            try {
                results.add(result.get(time.toSeconds() + GRACE_SECONDS, SECONDS));
            } catch (ExecutionException e) {
                failure = new IllegalStateException("A caller failed: " + e.getCause(), e.getCause());
            } catch (TimeoutException e) {
                throw new IllegalStateException("A caller hangs", e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("Interrupted", e);
            }
        }
        if (failure != null) {
            throw failure;
        }
        return results;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
