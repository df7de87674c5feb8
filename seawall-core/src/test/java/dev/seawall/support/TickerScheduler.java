package dev.seawall.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/** The JDK's scheduler, with its queue ordered by a time that can jump. */
final class TickerScheduler extends ScheduledThreadPoolExecutor {
    /** Goes to the head of the queue, which is what makes the thread look at the time again. */
    private static final class WakeUp implements Runnable {
        @Override
        public void run() {}
    }

    private final LongSupplier time;

    TickerScheduler(LongSupplier time, ThreadFactory factory) {
        super(1, factory);
        this.time = time;
    }

    /** Returns once no task is due, counting those that the due ones hand in. */
    void runDueTasks() {
        try {
            execute(new WakeUp());
            while (submit(this::hasDueTask).get(20, SECONDS)) {
                Thread.onSpinWait();
            }
        } catch (RejectedExecutionException | InterruptedException | ExecutionException | TimeoutException e) {
            if (!isShutdown()) {
                throw new IllegalStateException("The timer did not run its due tasks", e);
            }
        }
    }

    private boolean hasDueTask() {
        return getQueue().peek() instanceof Delayed next && next.getDelay(NANOSECONDS) <= 0;
    }

    @Override
    protected <V> RunnableScheduledFuture<V> decorateTask(Runnable runnable, RunnableScheduledFuture<V> task) {
        return new Task<>(task, runnable instanceof WakeUp ? Long.MIN_VALUE / 2 : dueAt(task));
    }

    @Override
    protected <V> RunnableScheduledFuture<V> decorateTask(Callable<V> callable, RunnableScheduledFuture<V> task) {
        return new Task<>(task, dueAt(task));
    }

    private long dueAt(Delayed task) {
        return time.getAsLong() + Math.max(0, Math.min(task.getDelay(NANOSECONDS), Long.MAX_VALUE / 4));
    }

    private final class Task<V> implements RunnableScheduledFuture<V> {
        private final RunnableScheduledFuture<V> task;

        /** Null from the start of a run until the queue asks, because a repeating task sets its next time in between. */
        private volatile Long dueAt;

        Task(RunnableScheduledFuture<V> task, long dueAt) {
            this.task = task;
            this.dueAt = dueAt;
        }

        private long due() {
            Long due = dueAt;
            if (due == null) {
                due = dueAt(task);
                dueAt = due;
            }
            return due;
        }

        @Override
        public void run() {
            dueAt = null;
            task.run();
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(due() - time.getAsLong(), NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed delayed) {
            Task<?> other = (Task<?>) delayed;
            return due() != other.due() ? Long.compare(due(), other.due()) : task.compareTo(other.task);
        }

        @Override
        public boolean cancel(boolean mayInterrupt) {
            remove(this);
            return task.cancel(mayInterrupt);
        }

        @Override
        public boolean isPeriodic() {
            return task.isPeriodic();
        }

        @Override
        public boolean isCancelled() {
            return task.isCancelled();
        }

        @Override
        public boolean isDone() {
            return task.isDone();
        }

        @Override
        public V get() throws InterruptedException, ExecutionException {
            return task.get();
        }

        @Override
        public V get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            return task.get(timeout, unit);
        }
    }
}
