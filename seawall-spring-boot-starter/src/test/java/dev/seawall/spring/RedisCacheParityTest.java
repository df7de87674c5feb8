package dev.seawall.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.support.NullValue;
import org.springframework.context.annotation.Bean;
import org.springframework.core.SpringVersion;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;

/** Each test also runs on Spring's Redis cache, which on Boot 4 does not wait for its writes. */
class RedisCacheParityTest {
    static void configure(RedisCacheManagerBuilder builder) {
        builder.initialCacheNames(Set.of("rows", "failures", "unused"))
                .withCacheConfiguration(
                        "present", RedisCacheConfiguration.defaultCacheConfig().disableCachingNullValues())
                .enableStatistics()
                .disableCreateOnMissingCache();
    }

    @Nested
    class OnSeawall extends Cases {
        OnSeawall() {
            super(Customizer.class);
        }
    }

    @Nested
    class OnSpring extends Cases {
        OnSpring() {
            super(SpringsManager.class);
        }
    }

    static class Customizer {
        @Bean
        static BeanFactoryPostProcessor customizerRegistration() {
            return customizer(RedisCacheParityTest::configure);
        }
    }

    /** Its interface has another package in each Boot. */
    static BeanFactoryPostProcessor customizer(Consumer<RedisCacheManagerBuilder> step) {
        Class<?> type = Stream.of("autoconfigure.cache", "cache.autoconfigure")
                .map(part -> "org.springframework.boot." + part + ".RedisCacheManagerBuilderCustomizer")
                .filter(name -> ClassUtils.isPresent(name, null))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, null))
                .findFirst()
                .orElseThrow();
        Object identity = new Object();
        Object customizer =
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.invoke(identity, arguments);
                    }
                    step.accept((RedisCacheManagerBuilder) arguments[0]);
                    return null;
                });
        return beans -> beans.registerSingleton("customizer", customizer);
    }

    static class SpringsManager {
        @Bean
        LettuceConnectionFactory connections(@Value("${spring.data.redis.url}") String uri) {
            return new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(uri));
        }

        @Bean
        RedisCacheManager cacheManager(LettuceConnectionFactory connections) {
            RedisCacheManagerBuilder builder = RedisCacheManager.builder(connections);
            configure(builder);
            return builder.build();
        }
    }

    static class Methods {
        @CacheEvict(cacheNames = "rows", key = "#result.toUpperCase()")
        public Flux<String> evictFirst(Flux<String> ids) {
            return ids;
        }

        @CacheEvict(cacheNames = "rows", key = "#result.get(1)", condition = "#result.size() > 1")
        public Flux<String> evictSecond(Flux<String> ids) {
            return ids;
        }

        @Cacheable("misspelt")
        public String unknown() {
            return "value";
        }

        @CacheResult(cacheName = "rows", exceptionCacheName = "failures")
        public String failing(@CacheKey String id, AtomicInteger runs) throws IOException {
            throw new IOException(id + " " + runs.incrementAndGet());
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Cases {
        final RedisServer redis = RedisServer.start();
        final Node node;
        final Methods methods;
        String id;

        Cases(Class<?> provider) {
            node = Node.lean(redis.uri(), List.of(Methods.class, provider));
            methods = node.bean(Methods.class);
        }

        @BeforeEach
        void newKey() {
            id = "KEY" + (UUID.randomUUID().getLeastSignificantBits() >>> 1);
        }

        @AfterAll
        void stop() {
            node.close();
            redis.close();
        }

        void put(Cache cache, Object value) {
            cache.put(id, value);
            await().pollInSameThread().until(() -> cache.get(id) != null);
        }

        @Test
        void onlyTheInitialCachesExistIfOthersAreDisabled() {
            assertThat(node.bean(CacheManager.class).getCacheNames())
                    .containsExactlyInAnyOrder("rows", "failures", "unused", "present");
            assertThat(node.cache("misspelt")).isNull();
            assertThatThrownBy(methods::unknown).hasMessageContaining("Cannot find cache named 'misspelt'");
        }

        @Test
        void aCacheWithoutNullsRefusesOneAndKeepsItsEntry() {
            Cache cache = node.cache("present");
            assertThat(cache.putIfAbsent(id, null)).isNull();
            assertThat(cache.get(id)).isNull();
            put(cache, "value");

            assertThatThrownBy(() -> cache.put(id, null))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("does not allow 'null' values");
            assertThat(cache.putIfAbsent(id, null).get()).isEqualTo("value");
        }

        @Test
        void springsPlaceholderIsANull() {
            put(node.cache("rows"), NullValue.INSTANCE);

            assertThat(node.cache("rows").get(id).get()).isNull();
        }

        /** Spring runs it on the thread of Redis's reply, unless that reply has come already. */
        @Test
        void theLoaderOfRetrieveCannotCountOnItsCallersThread() {
            Thread caller = Thread.currentThread();

            await().pollInSameThread()
                    .until(() -> node.cache("rows")
                            .retrieve(
                                    UUID.randomUUID().toString(),
                                    () -> completedFuture(
                                            !Thread.currentThread().equals(caller)))
                            .join());
        }

        /** Spring 6.2 shows an eviction the first element, and 7.1 the list. Seawall takes both. */
        void assumeResultOfSpring(String version) {
            assumeTrue(this instanceof OnSeawall || SpringVersion.getVersion().startsWith(version));
        }

        @Test
        void theResultOfAFluxThatEvictsMayBeItsList() {
            assumeResultOfSpring("7.");
            Cache cache = node.cache("rows");
            put(cache, "value");

            methods.evictSecond(Flux.just("other", id)).blockLast();
            await().until(() -> cache.get(id) == null);
        }

        @Test
        void theResultOfAFluxThatEvictsMayBeItsFirstElement() {
            assumeResultOfSpring("6.");
            Cache cache = node.cache("rows");
            put(cache, "value");
            String first = id.replace("KEY", "key");

            assertThat(methods.evictFirst(Flux.just(first, "other"))
                            .collectList()
                            .block())
                    .startsWith(first);
            await().until(() -> cache.get(id) == null);
        }

        @Test
        void aFluxEvictsByItsFirstElementThoughItsSubscriberLeaves() {
            assumeResultOfSpring("6.");
            Cache cache = node.cache("rows");
            put(cache, "value");

            methods.evictFirst(Flux.just(id).concatWith(Flux.never())).blockFirst();
            await().until(() -> cache.get(id) == null);
        }

        @Test
        void aCheckedExceptionReachesTheCallerAndIsCached() {
            AtomicInteger runs = new AtomicInteger();
            assertThatThrownBy(() -> methods.failing(id, runs)).isInstanceOf(IOException.class);
            await().until(() -> node.cache("failures").get(id) != null);

            assertThatThrownBy(() -> methods.failing(id, runs))
                    .isInstanceOf(IOException.class)
                    .hasMessage(id + " 1");
        }
    }
}
