package dev.seawall.spring;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.cache.interceptor.KeyGenerator;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.annotation.Bean;

/** The annotations mean what they mean in Spring: each test also runs on Spring's own interceptor and cache. */
class MeaningTest {
    @Nested
    class OnSeawall extends Cases {
        OnSeawall() {
            super(List.of(Methods.class, Rows.class, Beans.class));
        }
    }

    @Nested
    class OnSpring extends Cases {
        OnSpring() {
            super(List.of(Methods.class, Rows.class, Beans.class, ConcurrentMapCacheManager.class));
        }
    }

    static class Entity {
        Long id;

        public Long getId() {
            return id;
        }
    }

    static class Beans {
        final Cache foreign = new ConcurrentMapCache("foreign");

        @Bean
        KeyGenerator byMethod() {
            return (target, method, arguments) -> method.getName() + arguments[0];
        }

        @Bean
        CacheResolver byArgument(CacheManager manager) {
            return call -> List.of(manager.getCache("region-" + call.getArgs()[0]));
        }

        @Bean
        CacheResolver mixed(CacheManager manager) {
            return call -> List.of(foreign, manager.getCache("rows"));
        }
    }

    @CacheConfig(cacheNames = "rows")
    static class Methods {
        final AtomicInteger runs = new AtomicInteger();

        String next() {
            return "run " + runs.incrementAndGet();
        }

        @Cacheable
        public String none() {
            return next();
        }

        @Cacheable
        public String two(String one, Integer other) {
            return next();
        }

        @CacheEvict
        public void evictTwo(String one, Integer other) {}

        @Cacheable
        public String many(String... names) {
            return next();
        }

        @Cacheable
        public int primitive(String id) {
            return runs.incrementAndGet();
        }

        @Cacheable(key = "#id")
        public Optional<String> optional(String id, String value) {
            return Optional.ofNullable(value);
        }

        @Cacheable(key = "#id", unless = "#result == null")
        public Optional<String> present(String id, String value) {
            return Optional.ofNullable(value);
        }

        @Cacheable(key = "#id", condition = "#cached")
        public String conditional(String id, boolean cached) {
            return next();
        }

        @Cacheable(key = "#root.methodName + #root.caches[0].name + #p0 + @byMethod.toString().isEmpty()")
        public String root(String id) {
            return next();
        }

        @Cacheable(keyGenerator = "byMethod")
        public String generated(String id) {
            return next();
        }

        @Cacheable(cacheResolver = "byArgument", key = "#id")
        public String resolved(String region, String id) {
            return next();
        }

        @Cacheable(cacheResolver = "mixed")
        public String mixed(String id) {
            return next();
        }

        @CacheEvict(cacheResolver = "mixed")
        public void evictMixed(String id) {}

        @Cacheable({"near", "far"})
        public String inTwoCaches(String id) {
            return next();
        }

        @Cacheable(key = "#missing")
        public String nullKey() {
            return next();
        }

        @Cacheable(sync = true, unless = "true")
        public String illegal() {
            return next();
        }

        @Cacheable
        public String checked(String id) throws IOException {
            throw new IOException(id);
        }

        @CacheEvict(key = "#id", condition = "#result")
        public boolean deleteIf(String id, boolean deleted) {
            return deleted;
        }

        @CacheEvict(allEntries = true, condition = "#result")
        public boolean clearIf(boolean changed) {
            return changed;
        }

        @CacheEvict(key = "#id", condition = "#really")
        public void evictIf(String id, boolean really) {}

        @CacheEvict(key = "#id", beforeInvocation = true)
        public String evictFirst(String id, Supplier<String> body) {
            return body.get();
        }

        @CacheEvict(allEntries = true, beforeInvocation = true)
        public String clearFirst(Supplier<String> body) {
            return body.get();
        }

        @CacheEvict(key = "#entity.id")
        public void persist(Entity entity, long generatedId) {
            entity.id = generatedId;
        }

        @CachePut(key = "#id", unless = "#result == 'vetoed'")
        public String putUnless(String id, String value) {
            return value;
        }

        @Caching(
                put = {@CachePut(key = "#id"), @CachePut(cacheNames = "near", key = "#id")},
                evict = @CacheEvict(cacheNames = "far", key = "#id"))
        public String several(String id, String value) {
            return value;
        }

        @Cacheable(key = "#id", condition = "!#force")
        @CachePut(key = "#id", condition = "#force")
        public String forceable(String id, boolean force) {
            return next();
        }

        @Cacheable(key = "#id")
        @CacheEvict(key = "#id", condition = "#reload", beforeInvocation = true)
        public String reloadable(String id, boolean reload) {
            return next();
        }

        @Cacheable(key = "#id")
        @CacheEvict(cacheNames = "far", key = "#id")
        public String readAndEvict(String id) {
            return next();
        }

        @Cacheable(key = "#id")
        @CachePut(cacheNames = "far", key = "#id")
        public String readAndPut(String id) {
            return next();
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Cases {
        final RedisServer redis = RedisServer.start();
        final Node node;
        final Methods methods;
        final Rows rows;
        String id;

        Cases(List<Class<?>> beans) {
            node = Node.lean(redis.uri(), beans);
            methods = node.bean(Methods.class);
            rows = node.bean(Rows.class);
        }

        @BeforeEach
        void newKey() {
            id = UUID.randomUUID().toString();
        }

        @AfterAll
        void stop() {
            node.close();
            redis.close();
        }

        String cached(String cache, Object key) {
            return node.cache(cache).get(key, String.class);
        }

        @Test
        void defaultKeysCoverNoneOneAndManyArguments() {
            assertThat(methods.none()).isEqualTo(methods.none()).isEqualTo(cached("rows", SimpleKey.EMPTY));
            assertThat(methods.primitive(id)).isEqualTo(methods.primitive(id));
            assertThat(methods.many(id, "b")).isEqualTo(methods.many(id, "b")).isNotEqualTo(methods.many(id, "c"));

            String value = methods.two(id, null);
            assertThat(cached("rows", new SimpleKey(id, null))).isEqualTo(value);
            methods.evictTwo(id, null);
            assertThat(methods.two(id, null)).isNotEqualTo(value);
        }

        @Test
        void nullAndAnEmptyOptionalAreCachedUnlessVetoed() {
            assertThat(methods.present(id, null)).isEmpty();
            assertThat(node.cache("rows").get(id)).isNull();

            assertThat(methods.optional(id, null)).isEmpty();
            assertThat(methods.optional(id, "later")).isEmpty();
            assertThat(rows.read(id, Callers::notCalled)).isNull();
            assertThat(node.cache("rows").get(id)).isNotNull();

            rows.save(id, () -> "saved");
            assertThat(methods.optional(id, "later")).contains("saved");
        }

        @Test
        void aFailedConditionNeitherReadsNorStores() {
            String cached = methods.conditional(id, true);

            assertThat(methods.conditional(id, false)).isNotEqualTo(cached);
            assertThat(methods.conditional(id, true)).isEqualTo(cached);
        }

        @Test
        void expressionsGeneratorsAndResolversChooseKeyAndCache() {
            assertThat(methods.root(id)).isEqualTo(cached("rows", "rootrows" + id + "false"));
            assertThat(methods.generated(id)).isEqualTo(cached("rows", "generated" + id));
            assertThat(methods.resolved("eu", id))
                    .isEqualTo(cached("region-eu", id))
                    .isNotEqualTo(methods.resolved("us", id));
        }

        @Test
        void aMissFillsEveryCacheAndTheFirstHitFillsNone() {
            String value = methods.inTwoCaches(id);
            assertThat(List.of(cached("near", id), cached("far", id))).containsOnly(value);

            node.cache("near").evict(id);
            assertThat(methods.inTwoCaches(id)).isEqualTo(value);
            assertThat(cached("near", id)).isNull();
        }

        @Test
        void aCacheOfAnotherProviderTakesPart() {
            Cache foreign = node.bean(Beans.class).foreign;
            assertThat(methods.mixed(id))
                    .isEqualTo(foreign.get(id, String.class))
                    .isEqualTo(cached("rows", id));

            methods.evictMixed(id);
            assertThat(foreign.get(id)).isNull();
            assertThat(cached("rows", id)).isNull();
        }

        @Test
        void aMethodMayCallAnotherWithTheSameCacheAndKey() {
            assertThat(rows.read(id, () -> rows.read(id, () -> "inner"))).isEqualTo("inner");
            assertThat(cached("rows", id)).isEqualTo("inner");
        }

        @Test
        void mistakesAndExceptionsReachTheCallerAsTheyAre() {
            assertThatThrownBy(methods::nullKey)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("Null key");
            assertThatThrownBy(methods::illegal)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("unless");
            assertThatThrownBy(() -> methods.checked(id))
                    .isInstanceOf(IOException.class)
                    .hasMessage(id);
        }

        @Test
        void aFailedConditionOrAVetoLeavesTheEntry() {
            rows.read(id, () -> "old");
            methods.evictIf(id, false);
            methods.deleteIf(id, false);
            methods.clearIf(false);
            methods.putUnless(id, "vetoed");
            assertThat(cached("rows", id)).isEqualTo("old");

            methods.deleteIf(id, true);
            assertThat(rows.read(id, () -> "new")).isEqualTo("new");
            methods.clearIf(true);
            assertThat(cached("rows", id)).isNull();
        }

        @Test
        void anEvictionBeforeTheInvocationShowsDuringIt() {
            Supplier<String> lookFromOutside =
                    () -> Callers.call(() -> cached("rows", id)).join();
            rows.read(id, () -> "old");
            assertThat(methods.evictFirst(id, lookFromOutside)).isNull();

            rows.read(id, () -> "old");
            assertThat(methods.clearFirst(lookFromOutside)).isNull();
        }

        @Test
        void aKeyIsComputedFromWhatTheMethodLeftOrReturned() {
            rows.read(77L, () -> null);
            methods.persist(new Entity(), 77);
            assertThat(rows.read(77L, () -> "inserted")).isEqualTo("inserted");

            Callers.letRedisClockRun(ofMillis(100));
            rows.insert(() -> id + ":inserted");
            assertThat(cached("rows", id)).isEqualTo(id + ":inserted");
        }

        @Test
        void cachingCombinesPutsAndEvictions() {
            methods.inTwoCaches(id);
            methods.several(id, "saved");

            assertThat(Arrays.asList(cached("rows", id), cached("near", id), cached("far", id)))
                    .containsExactly("saved", "saved", null);
        }

        @Test
        void aPutOrAnEarlyEvictionForcesAReload() {
            String old = methods.forceable(id, false);
            assertThat(methods.forceable(id, false)).isEqualTo(old);
            String forced = methods.forceable(id, true);
            assertThat(methods.forceable(id, false)).isEqualTo(forced).isNotEqualTo(old);

            String reloaded = methods.reloadable(id, true);
            assertThat(methods.reloadable(id, false)).isEqualTo(reloaded).isNotEqualTo(forced);
        }

        @Test
        void aHitStillEvictsAndAPutStillRuns() {
            String value = methods.readAndEvict(id);
            node.cache("far").put(id, "other");
            assertThat(methods.readAndEvict(id)).isEqualTo(value);
            assertThat(cached("far", id)).isNull();

            assertThat(methods.readAndPut(id)).isNotEqualTo(value).isEqualTo(cached("far", id));
            assertThat(cached("rows", id)).isEqualTo(value);
        }

        @Test
        void theCacheInterfaceAndTheAnnotationsSeeEachOther() {
            Cache cache = node.cache("rows");
            cache.put(id, "first");
            cache.put(id, "second");
            assertThat(rows.read(id, Callers::notCalled)).isEqualTo("second");
            assertThat(cache.putIfAbsent(id, "third").get()).isEqualTo("second");
            assertThat(cache.<String>get(id, Callers::notCalled)).isEqualTo("second");
            assertThat(((Cache.ValueWrapper) cache.retrieve(id).join()).get()).isEqualTo("second");
            assertThatThrownBy(() -> cache.get(id, Integer.class)).isInstanceOf(IllegalStateException.class);

            cache.invalidate();
            assertThatThrownBy(() -> cache.get(id, () -> {
                        throw new IOException();
                    }))
                    .isInstanceOf(Cache.ValueRetrievalException.class)
                    .hasCauseInstanceOf(IOException.class);
            assertThat(cache.retrieve(id, () -> completedFuture(4)).join()).isEqualTo(4);
            assertThat(cache.get(id, Integer.class)).isEqualTo(4);
        }
    }
}
