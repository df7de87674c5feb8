package dev.seawall.spring.internal.actuator;

import dev.seawall.SeawallMetrics;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Hands the node to Micrometer. Boot's own binding would miss every cache that is first used after the start. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterBinder.class)
public final class Meters {
    @Bean
    @ConditionalOnMissingBean(SeawallMetrics.class)
    MeterBinder seawallMeters(RunningNode node) {
        return registry -> node.whenStarted(
                seawall -> new SeawallMetrics(seawall, Tags.empty(), Meters::tagsOfBoot).bindTo(registry));
    }

    /** Runs late, so that the node does not force the registry and its handlers to be created early. */
    @Bean
    SmartInitializingSingleton seawallObservations(RunningNode node, ObjectProvider<ObservationRegistry> registries) {
        return () -> registries.ifUnique(
                registry -> node.whenStarted(seawall -> SeawallMetrics.observeLoads(seawall, registry)));
    }

    /** Prometheus wants the same tags on all meters of a name, and Boot puts these on other providers' caches. */
    private static Tags tagsOfBoot(String cache) {
        return Tags.of("cache.manager", "seawall", "name", cache);
    }
}
