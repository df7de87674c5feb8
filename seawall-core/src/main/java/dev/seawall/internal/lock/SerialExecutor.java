package dev.seawall.internal.lock;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs short tasks one at a time and in order, on whichever thread finds it idle. So nothing waits for a monitor, and
 * a reply from Redis reaches the next holder with no thread in between.
 */
final class SerialExecutor implements Executor {
    private static final Logger log = LoggerFactory.getLogger(SerialExecutor.class);

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (unfinished.getAndIncrement() > 0) {
            return;
        }
        do {
            try {
                runNext();
            } catch (OutOfMemoryError unlogged) {
                // To leave the loop would strand every later task.
            }
        } while (unfinished.decrementAndGet() > 0);
    }

    private void runNext() {
        try {
            tasks.remove().run();
        } catch (RuntimeException | Error failure) {
            log.error("A step of a lock failed", failure);
        }
    }
}
