package dev.seawall.spring.internal.cache;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/** Carries a caller's thread-locals to another thread, with the application's task decorators. */
public final class ContextPropagator {
    private final SingletonSupplier<List<TaskDecorator>> decorators;

    /** Passes the task to the decorated runnable, which had to be made on the caller's thread before the task was known. */
    private static final ThreadLocal<Runnable> handedOver = new ThreadLocal<>();

    public ContextPropagator(BeanFactory beans) {
        decorators = SingletonSupplier.of(
                () -> beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
    }

    /**
     * Returns an executor that runs tasks with the calling thread's context. Do not use it inside the call that captured
     * it, because a decorator may clear the thread-locals afterwards.
     */
    public Executor capture() {
        List<TaskDecorator> all = decorators.obtain();
        if (all.isEmpty()) {
            return Runnable::run;
        }
        Runnable decorated = new CompositeTaskDecorator(all)
                .decorate(() -> requireNonNull(handedOver.get()).run());
        return task -> {
            handedOver.set(task);
            try {
                decorated.run();
            } finally {
                handedOver.remove();
            }
        };
    }

    /** Runs a step in a captured context. */
    public static <T extends @Nullable Object> T inContext(Executor context, Supplier<T> step) {
        List<T> result = new ArrayList<>(1);
        context.execute(() -> result.add(step.get()));
        Assert.state(!result.isEmpty(), "A TaskDecorator did not run its task, or hid its failure");
        return result.get(0);
    }
}
