package dev.seawall.spring.internal.sql;

import dev.seawall.spring.internal.proxy.SpringFields;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Makes each task of Spring's executors count only for the load that submitted it, if any. Otherwise every tracked entry would
 * depend on what the {@code @Async} methods read during its load.
 *
 * <p>An executor that is left alone only costs hits. So one is, wherever the application's code could look at its tasks' types.
 * So are schedulers, which could not remove a decorated task that is cancelled.
 */
final class ExecutorWiring implements BeanPostProcessor, PriorityOrdered {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        Class<?> type = bean.getClass();
        if (type == ThreadPoolTaskExecutor.class && rejectsAsTheJdkDoes(bean)) {
            ((ThreadPoolTaskExecutor) bean).setTaskDecorator(decoratorFor(bean));
        } else if (type == SimpleAsyncTaskExecutor.class) {
            ((SimpleAsyncTaskExecutor) bean).setTaskDecorator(decoratorFor(bean));
        }
        return bean;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private static boolean rejectsAsTheJdkDoes(Object executor) {
        Object handler = SpringFields.get(executor, "rejectedExecutionHandler");
        return handler == null || handler.getClass().getEnclosingClass() == ThreadPoolExecutor.class;
    }

    /** The application's own decorator still gets the application's task. */
    private static TaskDecorator decoratorFor(Object executor) {
        return SpringFields.get(executor, "taskDecorator") instanceof TaskDecorator own
                ? task -> TrackedLoads.decorate(own.decorate(task))
                : TrackedLoads::decorate;
    }
}
