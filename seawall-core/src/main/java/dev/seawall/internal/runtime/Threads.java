package dev.seawall.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.Answer;
import dev.seawall.OverloadedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** Every thread that a node owns, apart from Lettuce's. All are daemons, started on demand. */
public final class Threads {
    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(2);

    private static final int REFRESHERS = 8;
    private static final int QUEUED_REFRESHES = 4096;
    private static final int LOGINS = 4;
    private static final int UNGATED_LOADERS = 4096;

    /** A {@link ThreadPoolExecutor} heeds only the low 29 bits of its size. */
    private static final int MAX_LOADERS = (1 << 29) - 1;

    /** For threads that have ended a load and not yet returned to their pool. */
    private static final int SPARE_LOADERS = 64;

    private final AtomicInteger count = new AtomicInteger();
    private final Timer timer;
    private final ForkJoinPool workers =
            pool("worker", Math.max(4, Runtime.getRuntime().availableProcessors()));
    private final ForkJoinPool sweeper = pool("sweeper", 1);
    private final ThreadPoolExecutor loaders = loaderPool(SPARE_LOADERS);
    private final ThreadPoolExecutor ungatedLoaders = loaderPool(UNGATED_LOADERS);

    private final List<ExecutorService> refreshers = new CopyOnWriteArrayList<>();

    /** A cache runs one filter build and one audit at a time, which bounds the threads. */
    private final ExecutorService jobs = Executors.newCachedThreadPool(named("job"));

    /** More than one, so that a call which never returns does not end all logins. */
    private final ExecutorService logins =
            new ThreadPoolExecutor(0, LOGINS, 30, SECONDS, new SynchronousQueue<>(), named("login"));

    private volatile boolean closing;

    public Threads(Clock clock) {
        Heap.initialize(Bugs.class, Watchdog.class, Answer.class);
        timer = new Timer(clock, named("timer"));
        timer.everyInRealTime(Watchdog.PERIOD, Watchdog::sweep);
        timer.everyInRealTime(Heap.OBSERVE_EVERY, Heap::observe);
    }

    static final class ClosedException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        ClosedException() {
            super("This Seawall instance is closed");
        }
    }

    /** The failure of whatever is asked of a node after {@code close()}. */
    public static IllegalStateException closed() {
        return new ClosedException();
    }

    /** Turns new calls away. Those under way keep their threads until {@link #close}. */
    public void refuseNewCalls() {
        closing = true;
    }

    public boolean isClosing() {
        return closing;
    }

    public void ensureOpen() {
        if (closing) {
            throw closed();
        }
    }

    public Timer timer() {
        return timer;
    }

    /** Runs the short steps of asynchronous calls. */
    public Executor workers() {
        return task -> runOn(workers, task);
    }

    /** Evicts local copies. It is apart from the workers so that a busy application cannot hold memory up. */
    public Executor sweeper() {
        return task -> runOn(sweeper, task);
    }

    /** Runs the blocking loaders of asynchronous calls. It has no queue: loads wait at the gate. */
    public Executor loaders() {
        return loaders;
    }

    /** Like {@link #loaders}, for caches with no gate, which could otherwise take every thread. */
    public Executor ungatedLoaders() {
        return ungatedLoaders;
    }

    /** Returns threads for one cache's background reloads, so that a slow cache holds up no other. They reject when full. */
    public Executor newRefreshers() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                REFRESHERS, REFRESHERS, 30, SECONDS, new LinkedBlockingQueue<>(QUEUED_REFRESHES), named("refresher"));
        pool.allowCoreThreadTimeOut(true);
        refreshers.add(pool);
        return pool;
    }

    /** Runs the application's credentials provider. It rejects when every thread is stuck there. */
    public ExecutorService logins() {
        return logins;
    }

    /** Runs a long task that blocks. {@link #close} interrupts it. */
    public void startJob(Runnable job) {
        jobs.execute(job);
    }

    /** Makes room for one more gate's loads, with a nested load for each. */
    public synchronized void addLoadersFor(int permits) {
        loaders.setMaximumPoolSize((int) Math.min(MAX_LOADERS, 2L * permits + loaders.getMaximumPoolSize()));
    }

    public void close() {
        timer.close();
        loaders.shutdownNow();
        ungatedLoaders.shutdownNow();
        refreshers.forEach(ExecutorService::shutdownNow);
        jobs.shutdownNow();
        logins.shutdownNow();
        workers.shutdown();
        sweeper.shutdown();
        long deadline = System.nanoTime() + SHUTDOWN_WAIT.toNanos();
        List<ExecutorService> pools = new ArrayList<>(refreshers);
        pools.addAll(List.of(timer.asScheduler(), loaders, ungatedLoaders, jobs, logins, workers, sweeper));
        try {
            for (ExecutorService pool : pools) {
                pool.awaitTermination(deadline - System.nanoTime(), NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** After close the task runs in place, so that calls in flight still come to an end. */
    private static void runOn(ForkJoinPool pool, Runnable task) {
        try {
            pool.execute(task);
        } catch (RejectedExecutionException closed) {
            task.run();
        }
    }

    private ThreadPoolExecutor loaderPool(int size) {
        return new ThreadPoolExecutor(0, size, 30, SECONDS, new SynchronousQueue<>(), named("loader"), (task, pool) -> {
            throw pool.isShutdown() ? closed() : new OverloadedException("Every thread for asynchronous loads is busy");
        });
    }

    private ThreadFactory named(String job) {
        return task -> {
            // Inheritable thread-locals would carry the first caller's context into everybody's loads.
            Thread thread = new Thread(null, task, nameFor(job), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }

    private ForkJoinPool pool(String job, int parallelism) {
        ClassLoader application = Thread.currentThread().getContextClassLoader();
        ForkJoinPool.ForkJoinWorkerThreadFactory factory = pool -> {
            // A fork-join thread always inherits from its creator, so one that has nothing to inherit creates it.
            ForkJoinWorkerThread thread = Futures.join(CompletableFuture.supplyAsync(
                    () -> ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool),
                    create -> named(job).newThread(create).start()));
            thread.setName(nameFor(job));
            thread.setContextClassLoader(application);
            return thread;
        };
        return new ForkJoinPool(parallelism, factory, null, true, 0, parallelism + 256, 1, pool -> true, 60, SECONDS);
    }

    private String nameFor(String job) {
        return "seawall-" + job + "-" + count.incrementAndGet();
    }
}
