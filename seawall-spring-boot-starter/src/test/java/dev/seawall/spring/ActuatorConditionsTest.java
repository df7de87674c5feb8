package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Seawall;
import dev.seawall.spring.internal.dashboard.SeawallEndpoint;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/** What is set up for Actuator, and what is left alone. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ActuatorConditionsTest {
    static final String EXPOSED = "management.endpoints.web.exposure.include=seawall";

    @AutoClose
    final RedisServer redis = RedisServer.start();

    final ApplicationContextRunner unused = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(SeawallAutoConfiguration.class, SeawallActuatorAutoConfiguration.class))
            .withPropertyValues("seawall.redis-timeout=5s", "spring.data.redis.url=" + redis.uri());
    final ApplicationContextRunner withDataRedis = unused.withBean(
            LettuceConnectionFactory.class, () -> new LettuceConnectionFactory("127.0.0.1", redis.port()));
    final ApplicationContextRunner caching = withDataRedis.withUserConfiguration(ConfigurationTest.Caches.class);

    @Test
    void theEndpointExistsOnlyIfActuatorExposesIt() {
        unused.run(context ->
                assertThat(context).hasBean("seawallHealthIndicator").doesNotHaveBean(SeawallEndpoint.class));
        unused.withPropertyValues("management.health.seawall.enabled=false")
                .run(context -> assertThat(context.getBeanFactory().containsSingleton("seawallSampler"))
                        .isFalse());
        unused.withPropertyValues(EXPOSED, "management.endpoint.seawall.access=NONE")
                .run(context -> assertThat(context).doesNotHaveBean(SeawallEndpoint.class));
        unused.withPropertyValues(EXPOSED, "management.endpoint.seawall.hot-keys=-1")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("hot-keys is -1"));
    }

    @Test
    void watchingDoesNotStartTheNodeAndSeesItWhenItStarts() {
        unused.withPropertyValues(EXPOSED).run(context -> {
            MeterRegistry meters = new SimpleMeterRegistry();
            context.getBean(MeterBinder.class).bindTo(meters);
            assertThat(context.getBean(SeawallEndpoint.class)
                            .report(null, null, null, null)
                            .redis())
                    .isNull();
            assertThat(context.getBeanFactory().containsSingleton("seawall")).isFalse();

            context.getBean(Seawall.class);
            assertThat(context.getBean(SeawallEndpoint.class)
                            .report(null, null, null, null)
                            .redis()
                            .inUse())
                    .isTrue();
            assertThat(meters.get("seawall.redis.in.use").gauge().value()).isEqualTo(1);
        });
    }

    @Test
    void theHistoryIsKeptBeforeAnybodyLooksAlsoWithLazyBeans() {
        unused.withPropertyValues(EXPOSED)
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .run(context -> assertThat(context.getBeanFactory().containsSingleton("seawallSampler"))
                        .isTrue());
    }

    @Test
    void itStandsInForBootsRedisIndicatorOnlyWhereItServesTheAnnotationsFromTheOneRedis() {
        caching.withPropertyValues("seawall.redis=" + redis.uri())
                .run(context -> assertThat(context).hasBean("redisHealthIndicator"));

        for (ApplicationContextRunner other : List.of(
                withDataRedis,
                caching.withPropertyValues("management.health.redis.enabled=true"),
                caching.withPropertyValues("management.health.defaults.enabled=false"),
                caching.withPropertyValues("seawall.redis=" + redis.uri() + "/1"),
                caching.withBean(
                        "second",
                        LettuceConnectionFactory.class,
                        () -> new LettuceConnectionFactory("127.0.0.1", redis.port())))) {
            other.run(context -> assertThat(context).hasNotFailed().doesNotHaveBean("redisHealthIndicator"));
        }
    }

    /** A filtering loader would only fool the conditions, so this runs on a class path that lacks the jars. */
    @Test
    @SuppressWarnings("unchecked")
    void theStarterRunsWithoutActuatorAndMicrometer() throws Exception {
        List<URL> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File file = new File(entry);
            if (!file.getName().matches(".*(actuator|boot-health|boot-micrometer|micrometer-(core|jakarta|reg)).*")) {
                jars.add(file.toURI().toURL());
            }
        }
        try (URLClassLoader lean = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            ClassLoader before = ClassUtils.overrideThreadContextClassLoader(lean);
            try {
                assertThat(ClassUtils.isPresent(MeterBinder.class.getName(), lean))
                        .isFalse();
                Function<String, String> application = (Function<String, String>)
                        lean.loadClass(Plain.class.getName()).getConstructor().newInstance();
                assertThat(application.apply(redis.uri())).isEqualTo("cached");
            } finally {
                Thread.currentThread().setContextClassLoader(before);
            }
        }
    }

    public static class Plain implements Function<String, String> {
        @Override
        public String apply(String redis) {
            try (Node node = Node.lean(redis, List.of(Rows.class, WithActuatorPart.class), EXPOSED)) {
                node.bean(Rows.class).read(1, () -> "cached");
                assertThat(node.bean(SeawallActuatorAutoConfiguration.class)).isNotNull();
                return node.bean(Rows.class).read(1, Callers::notCalled);
            }
        }
    }

    @ImportAutoConfiguration(SeawallActuatorAutoConfiguration.class)
    static class WithActuatorPart {}
}
