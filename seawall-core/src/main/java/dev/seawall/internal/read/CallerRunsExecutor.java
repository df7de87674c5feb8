package dev.seawall.internal.read;

import dev.seawall.internal.runtime.Watchdog;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The steps that wait for one blocking caller: at most one per key of its call. Unlike a blocking queue it has no lock,
 * which the woken caller would find still held by the connection's thread.
 */
final class CallerRunsExecutor implements Executor {
    private final Thread caller = Thread.currentThread();
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();

    @Override
    public void execute(Runnable step) {
        queue.add(step);
        if (Thread.currentThread() != caller) {
            LockSupport.unpark(caller);
        }
    }

    /** Waits for the next step, on the caller's thread. Returns null if the {@link Watchdog} gives up. */
    @Nullable
    Runnable take() throws InterruptedException {
        Watchdog watchdog = null;
        while (!Thread.interrupted()) {
            Runnable step = queue.poll();
            if (step != null) {
                return step;
            }
            if (watchdog == null) {
                watchdog = new Watchdog();
            } else if (watchdog.givesUp()) {
                return null;
            }
            LockSupport.parkNanos(this, Watchdog.PERIOD.toNanos());
        }
        throw new InterruptedException();
    }
}
