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
public final class CallersContext {
    private final SingletonSupplier<List<TaskDecorator>> decorators;

    /** A decorator takes its task on the caller's thread, before the task is known. */
    private static final ThreadLocal<Runnable> handedOver = new ThreadLocal<>();

    public CallersContext(BeanFactory beans) {
        decorators = SingletonSupplier.of(
                () -> beans.getBeanProvider(TaskDecorator.class).orderedStream().toList());
    }

    /** Captures the calling thread's context. The result runs tasks in it. A decorator may clear the thread afterwards, so it
     * must not run inside the call that captured it. */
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
