package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.RedisServer;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.cache.configuration.OptionalFeature;
import javax.cache.spi.CachingProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheManagerProxy;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** Seawall's manager beside, or inside, one of the application's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OwnManagerTest {
    final RedisServer redis = RedisServer.start();
    final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(SeawallAutoConfiguration.class, bootsCaching()))
            .withUserConfiguration(Caching.class, Rows.class)
            .withPropertyValues("seawall.redis=" + redis.uri(), "seawall.redis-timeout=5s");

    @EnableCaching
    static class Caching {}

    interface Wrapping extends Function<CacheManager, CacheManager> {}

    static class Wrapper {
        @Bean
        CacheManager cacheManager(SeawallCacheManager seawall, Wrapping wrapping) {
            return wrapping.apply(seawall);
        }
    }

    @AutoConfiguration(
            after = SeawallAutoConfiguration.class,
            beforeName = {BOOT_3, BOOT_4})
    static class Library {
        @Bean
        @ConditionalOnMissingBean
        CacheManager cacheManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    static final String BOOT_3 = "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration";
    static final String BOOT_4 = "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration";

    static Class<?> bootsCaching() {
        return ClassUtils.resolveClassName(ClassUtils.isPresent(BOOT_3, null) ? BOOT_3 : BOOT_4, null);
    }

    @AfterAll
    void stop() {
        redis.close();
    }

    static Stream<Named<Wrapping>> wrappers() {
        return Stream.of(
                Named.of("transaction-aware", TransactionAwareCacheManagerProxy::new),
                Named.of("composite", ours -> new CompositeCacheManager(new ConcurrentMapCacheManager("other"), ours)));
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void throughAWrapperAMethodIsALoadThatAWriteCanOvertake(Wrapping wrapping) {
        redis.call("FLUSHALL");
        application
                .withUserConfiguration(Wrapper.class)
                .withBean(Wrapping.class, () -> wrapping)
                .run(context -> {
                    Rows rows = context.getBean(Rows.class);
                    Hold hold = new Hold();
                    CompletableFuture<Void> slow = Callers.run(() -> rows.read(1, () -> hold.stopWith("old")));
                    hold.awaitReached();
                    assertThat(new Node(context).stats().runningLoads()).isOne();
                    rows.change(
                            1,
                            () -> assertThat(new Node(context).stats().openWrites())
                                    .isOne());
                    hold.release();
                    slow.join();

                    assertThat(rows.read(1, () -> "new")).isEqualTo("new");
                    assertThat(context.getBean(CacheManager.class)).isNotInstanceOf(SeawallCacheManager.class);
                });
    }

    @Test
    void aManagerOfALaterAutoConfigurationIsNotDisplaced() {
        application.withConfiguration(AutoConfigurations.of(Library.class)).run(context -> {
            assertThat(context.getBean(CacheManager.class)).isInstanceOf(ConcurrentMapCacheManager.class);
            assertThat(context).hasSingleBean(SeawallCacheManager.class);
        });
    }

    @Test
    void theManagerOfAParentContextIsNotHidden() {
        new ApplicationContextRunner()
                .withBean(ConcurrentMapCacheManager.class, ConcurrentMapCacheManager::new)
                .run(parent -> application
                        .withParent(parent)
                        .run(child -> assertThat(child.getBean(CacheManager.class))
                                .isInstanceOf(ConcurrentMapCacheManager.class)));
    }

    /** The least that Boot asks of a JCache provider. */
    public static class Provider implements CachingProvider {
        @Override
        public javax.cache.CacheManager getCacheManager(URI uri, ClassLoader loader, Properties properties) {
            return (javax.cache.CacheManager) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {javax.cache.CacheManager.class},
                    (proxy, method, arguments) -> switch (method.getName()) {
                        case "getCacheNames" -> Set.of();
                        case "close" -> null;
                        default -> method.invoke(this, arguments);
                    });
        }

        @Override
        public javax.cache.CacheManager getCacheManager(URI uri, ClassLoader loader) {
            return getCacheManager(uri, loader, null);
        }

        @Override
        public javax.cache.CacheManager getCacheManager() {
            return getCacheManager(null, null);
        }

        @Override
        public ClassLoader getDefaultClassLoader() {
            return getClass().getClassLoader();
        }

        @Override
        public URI getDefaultURI() {
            return null;
        }

        @Override
        public Properties getDefaultProperties() {
            return null;
        }

        @Override
        public void close() {}

        @Override
        public void close(ClassLoader loader) {}

        @Override
        public void close(URI uri, ClassLoader loader) {}

        @Override
        public boolean isSupported(OptionalFeature feature) {
            return false;
        }
    }

    @Test
    void bootStillMakesTheJCacheManagerThatHibernateNeeds() throws Exception {
        // A provider stays registered with its class loader, where Boot would find it in other tests.
        try (var loader = new URLClassLoader(new URL[0], getClass().getClassLoader())) {
            application
                    .withClassLoader(loader)
                    .withPropertyValues("spring.cache.jcache.provider=" + Provider.class.getName())
                    .run(context -> {
                        assertThat(context).hasSingleBean(javax.cache.CacheManager.class);
                        assertThat(context).hasSingleBean(CacheManager.class);
                        assertThat(context.getBean("cacheManager")).isInstanceOf(SeawallCacheManager.class);
                    });
        }
    }
}
