package dev.seawall.spring.internal.actuator;

import dev.seawall.Seawall;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Holds the {@link Seawall} bean once it has been created. The bean is lazy, and monitoring must not create it. */
public final class RunningNode implements BeanPostProcessor {
    private static final Logger log = LoggerFactory.getLogger(RunningNode.class);

    private final ConfigurableListableBeanFactory beans;
    private final CompletableFuture<Seawall> started = new CompletableFuture<>();

    public RunningNode(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    public Optional<Seawall> find() {
        return started.isDone() ? Optional.of(started.join()) : Optional.empty();
    }

    void whenStarted(Consumer<Seawall> action) {
        var unused = started.thenAccept(action).exceptionally(failure -> {
            log.warn("Seawall's meters or observations could not be set up", failure);
            return null;
        });
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Seawall seawall && !isAnotherPrimary(name)) {
            started.complete(seawall);
        }
        return bean;
    }

    private boolean isAnotherPrimary(String name) {
        return Stream.of(beans.getBeanNamesForType(Seawall.class, false, false))
                .filter(other -> !other.equals(name) && beans.containsBeanDefinition(other))
                .anyMatch(other -> beans.getBeanDefinition(other).isPrimary());
    }
}
