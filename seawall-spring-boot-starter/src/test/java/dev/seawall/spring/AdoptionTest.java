package dev.seawall.spring;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisServer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.StringRedisSerializer;

/** Two nodes whose own {@code RedisCacheManager} adds the tenant to a name, and reads a TTL from it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
class AdoptionTest {
    static final String ADOPT = "seawall.adopt-cache-manager=true";
    static final String[] PROPERTIES = {
        ADOPT,
        "seawall.caches.sessions.adopt=false",
        "seawall.caches[roles:kept].adopt=off",
        "seawall.caches.by-writer.adopt=true",
        "seawall.caches.forced.adopt=force",
        "seawall.caches.short.ttl=7m"
    };
    static final ThreadLocal<String> tenant = new ThreadLocal<>();

    final RedisServer redis = RedisServer.start();
    final Node first = start(PROPERTIES);
    final Node second = start(PROPERTIES);
    final Service here = first.bean(Service.class);
    final Service there = second.bean(Service.class);

    static class Service {
        @Cacheable(cacheNames = "roles", key = "#id")
        public String role(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable("roles")
        public CompletableFuture<String> roleLater(long id) {
            return CompletableFuture.completedFuture("of " + tenant.get());
        }

        @CacheEvict(cacheNames = "roles", key = "#id")
        public void changeRole(long id) {}

        @CacheEvict(cacheNames = "roles", allEntries = true)
        public void changeRoles() {}

        @Cacheable(cacheNames = "users#30m", key = "#id")
        public String user(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "users#5m", key = "#id")
        public String briefUser(long id, Supplier<String> body) {
            return body.get();
        }

        @Caching(
                put = {
                    @CachePut(cacheNames = "users#2m", key = "#id"),
                    @CachePut(cacheNames = "plain", key = "#id", cacheManager = "seawallCacheManager")
                })
        public String saveUser(long id, String user) {
            return user;
        }

        @CacheEvict(cacheNames = "users", key = "#id")
        public void changeUser(long id) {}

        @CacheableEach("leases")
        public Map<Long, String> leases(List<Long> minutes) {
            return minutes.stream().collect(toMap(each -> each, each -> "lease"));
        }

        @CacheableEach("roles")
        public Map<Long, String> roles(List<Long> ids) {
            return ids.stream().collect(toMap(id -> id, id -> "of " + tenant.get()));
        }

        @CacheEvictEach("roles")
        public void changeRoles(List<Long> ids) {}

        @Cacheable("guests#30m")
        @CacheTtl("9m")
        @CacheTags("'shop'")
        public String guest(long id) {
            return "guest";
        }

        @Cacheable("leases")
        public String lease(long minutes) {
            return "lease";
        }
    }

    static class TenantManager extends RedisCacheManager {
        private final RedisConnectionFactory connections;

        TenantManager(RedisConnectionFactory connections) {
            super(
                    RedisCacheWriter.nonLockingRedisCacheWriter(connections),
                    RedisCacheConfiguration.defaultCacheConfig()
                            .computePrefixWith(name -> name + ":")
                            .entryTtl(ofHours(1)));
            this.connections = connections;
            setTransactionAware(true);
        }

        @Override
        public Cache getCache(String name) {
            return super.getCache(tenant.get() == null || name.startsWith("by-") ? name : name + ":" + tenant.get());
        }

        public void forgetRole(long id) {
            getCache("roles").evict(id);
        }

        @Override
        protected RedisCache createRedisCache(String name, RedisCacheConfiguration usual) {
            String[] parts = name.split("[#:]", -1);
            if (name.contains("#")) {
                return super.createRedisCache(
                        name.replace("#" + parts[1], ""), usual.entryTtl(DurationStyle.detectAndParse(parts[1])));
            }
            return switch (parts[0]) {
                case "by-subclass" ->
                    new RedisCache(name, getCacheWriter(), usual) {
                        @Override
                        protected String createCacheKey(Object key) {
                            return tenant.get() + super.createCacheKey(key);
                        }
                    };
                case "by-writer" -> new RedisCache(name, tenantsWriter(), usual) {};
                case "by-factory" ->
                    new RedisCache(name, RedisCacheWriter.nonLockingRedisCacheWriter(routing()), usual) {};
                default -> super.createRedisCache(name, configurationOf(parts[0], usual));
            };
        }

        private static RedisCacheConfiguration configurationOf(String name, RedisCacheConfiguration usual) {
            return switch (name) {
                case "leases" -> usual.entryTtl((key, value) -> ofMinutes((Long) key));
                case "strict" -> usual.disableCachingNullValues();
                case "lasting" -> usual.entryTtl(Duration.ZERO);
                case "idle", "forced" -> usual.enableTimeToIdle();
                case "bare" -> usual.disableKeyPrefix();
                case "by-prefix" -> usual.computePrefixWith(cache -> tenant.get() + ":" + cache + "::");
                case "by-serializer" ->
                    usual.serializeKeysWith(SerializationPair.fromSerializer(new StringRedisSerializer() {
                        @Override
                        public byte[] serialize(String key) {
                            return super.serialize(tenant.get() + ":" + key);
                        }
                    }));
                default -> usual;
            };
        }

        private RedisCacheWriter tenantsWriter() {
            return (RedisCacheWriter) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {RedisCacheWriter.class},
                    (proxy, method, arguments) -> {
                        if (arguments != null && arguments.length > 1 && arguments[1] instanceof byte[] key) {
                            StringRedisSerializer text = StringRedisSerializer.UTF_8;
                            arguments[1] = text.serialize(tenant.get() + text.deserialize(key));
                        }
                        return method.invoke(getCacheWriter(), arguments);
                    });
        }

        private RedisConnectionFactory routing() {
            return (RedisConnectionFactory) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {RedisConnectionFactory.class},
                    (proxy, method, arguments) -> method.invoke(connections, arguments));
        }
    }

    static class Managers {
        @Bean
        TenantManager cacheManager(RedisConnectionFactory connections) {
            return new TenantManager(connections);
        }

        @Bean
        CacheOptions filtered() {
            return CacheOptions.of("filtered").bloomFilter(100, 0.01, () -> Stream.of(1));
        }

        @Bean
        CacheOptions configured() {
            return CacheOptions.of("configured")
                    .configure(cache -> cache.keyFilter(KeyFilter.bloom(100, 0.01, () -> Stream.of("1"))));
        }
    }

    static class Composite {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory connections) {
            return new CompositeCacheManager(new ConcurrentMapCacheManager("leases"), new TenantManager(connections));
        }
    }

    Node start(String... properties) {
        return Node.lean(redis.uri(), List.of(Service.class, SpringsRedis.class, Managers.class), properties);
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        redis.close();
    }

    static <T> T as(String id, Supplier<T> work) {
        tenant.set(id);
        try {
            return work.get();
        } finally {
            tenant.remove();
        }
    }

    static void runAs(String id, Runnable work) {
        tenant.set(id);
        try {
            work.run();
        } finally {
            tenant.remove();
        }
    }

    static String roleOf(String id, Service node, long role, String inDatabase) {
        return as(id, () -> node.role(role, () -> inDatabase));
    }

    static void awaitRole(String id, Service node, long role, String inDatabase) {
        await().atMost(ofSeconds(5))
                .until(() -> roleOf(id, node, role, inDatabase).equals(inDatabase));
    }

    @Test
    void eachTenantGetsItsOwnValueOnEveryNode() {
        assertThat(roleOf("1", here, 1, "of 1")).isEqualTo("of 1");
        assertThat(roleOf("121", here, 1, "of 121")).isEqualTo("of 121");
        assertThat(roleOf("121", there, 1, "loaded again")).isEqualTo("of 121");
        assertThat(roleOf(null, there, 1, "of none")).isEqualTo("of none");

        runAs("121", () -> there.changeRole(1));
        awaitRole("121", here, 1, "changed");
        assertThat(roleOf("1", here, 1, "loaded again")).isEqualTo("of 1");
        assertThat(redis.call("EXISTS", "app:roles%3A1:1", "roles:1:1")).isEqualTo(1L);
    }

    @Test
    void aLoadThatAWriteOvertookIsNotStored() {
        Hold hold = new Hold();
        CompletableFuture<Void> slow = Callers.run(() -> as("2", () -> here.role(1, () -> hold.stopWith("old"))));
        hold.awaitReached();
        assertThat(first.stats().runningLoads()).isOne();
        runAs("2", () -> there.changeRole(1));
        hold.release();
        slow.join();

        assertThat(roleOf("2", there, 1, "new")).isEqualTo("new");
    }

    @Test
    void aTenantsClearSparesOthersAndOneWithNoTenantReachesAllAsInSpring() {
        roleOf("3", here, 1, "old");
        roleOf("31", here, 1, "old");
        runAs("3", here::changeRoles);
        assertThat(roleOf("3", here, 1, "new")).isEqualTo("new");
        assertThat(roleOf("31", here, 1, "new")).isEqualTo("old");

        await().until(() -> second.bean(Seawall.class).cacheNames().contains("roles:31"));
        there.changeRoles();
        awaitRole("31", here, 1, "new");
        here.changeRoles();
        assertThat(roleOf("3", here, 1, "newer")).isEqualTo("newer");
    }

    @Test
    void aClearReachesANestedCacheThatIsLeftToSpringAndNoOther() {
        first.cache("sessions").put(2, "kept");
        for (Runnable clear : List.<Runnable>of(
                there::changeRoles, second.cache("roles")::clear, second.cache("roles")::invalidate)) {
            first.cache("roles:kept").put(1, "old");
            await().until(() ->
                    redis.call("EXISTS", "roles:kept:1", "sessions:2").equals(2L));
            clear.run();
            assertThat(first.cache("roles:kept").get(1)).isNull();
        }
        assertThat(first.cache("sessions").get(2, String.class)).isEqualTo("kept");
    }

    @ParameterizedTest
    @ValueSource(strings = {"by-prefix", "by-serializer"})
    void aPatternOfATenantsPrefixIsReachedFromAnyThread(String name) {
        StringRedisTemplate template = second.bean(StringRedisTemplate.class);
        Cache cache = first.cache(name);
        for (String deleter : new String[] {"other", null}) {
            for (String pattern : List.of("acme:*", "ac?e*", "*acme*", "acme:by-*", "acme:" + name + ":*1")) {
                runAs("acme", () -> cache.put(1, "old"));
                assertThat(as("acme", () -> cache.get(1, String.class))).isEqualTo("old");
                Callers.run(() -> as(deleter, () -> template.delete(template.keys(pattern))))
                        .join();
                await(pattern).atMost(ofSeconds(5)).until(() -> as("acme", () -> cache.get(1)) == null);
            }
        }
        assertThat(template.keys("login:*")).isEmpty();
    }

    @Test
    void aPatternReachesATenantBeyondThoseThatANodeDeclares() {
        try (Node node = start(ADOPT, "seawall.namespace=many")) {
            Cache cache = node.cache("by-prefix");
            SeawallCache<?, ?> built = (SeawallCache<?, ?>)
                    node.bean(SeawallCacheManager.class).getCache("by-prefix").getNativeCache();
            for (int id = 0; id < 1024; id++) {
                built.declareKeyPrefix(id + ":by-prefix::");
            }
            runAs("late", () -> cache.put(1, "old"));
            assertThat(as("late", () -> cache.get(1, String.class))).isEqualTo("old");

            StringRedisTemplate template = node.bean(StringRedisTemplate.class);
            template.delete(template.keys("late:*"));
            assertThat(as("late", () -> cache.get(1))).isNull();
            assertThat(node.bean(Seawall.class).keyPrefixesOf("by-prefix")).hasSize(1025);
        }
    }

    @Test
    void aDeleteReachesATenantThatItsNodeHasNeverServed() {
        roleOf("4", here, 1, "old");
        roleOf("4", here, 2, "old");
        await().until(() -> second.bean(Seawall.class).cacheNames().contains("roles:4"));
        StringRedisTemplate template = second.bean(StringRedisTemplate.class);

        template.delete("roles:4:1");
        awaitRole("4", here, 1, "new");
        assertThat(roleOf("4", here, 2, "new")).isEqualTo("old");
        template.delete(template.keys("roles:4:*"));
        awaitRole("4", here, 2, "new");
    }

    @Test
    void anEvictionThatTheManagerMakesItselfIsSeen() {
        roleOf("5", here, 1, "old");
        runAs("5", () -> first.bean(TenantManager.class).forgetRole(1));
        awaitRole("5", here, 1, "new");
    }

    @Test
    void eachNameHasItsTtlAndAllShareTheirEntries() {
        runAs("6", () -> {
            here.user(1, () -> "old");
            here.briefUser(2, () -> "brief");
            here.saveUser(3, "saved");
            here.user(4, () -> null);
            assertThat(here.user(2, () -> "loaded again")).isEqualTo("brief");
            assertThat(here.user(5, () -> here.briefUser(5, () -> "inner"))).isEqualTo("inner");
        });
        assertLasts("users%3A6:1", ofMinutes(30));
        assertLasts("users%3A6:2", ofMinutes(5));
        assertLasts("users%3A6:3", ofMinutes(2));
        await().atMost(ofSeconds(5))
                .until(() ->
                        (Long) redis.call("TTL", "app:plain:3") > ofMinutes(8).toSeconds());
        assertLasts("users%3A6:4", ofMinutes(30));

        runAs("6", () -> here.changeUser(1));
        assertThat(as("6", () -> here.user(1, () -> "new"))).isEqualTo("new");
    }

    @Test
    void aTtlFunctionGetsSpringsKey() {
        Cache leases = first.cache("leases");
        here.lease(11);
        leases.put(12L, "put");
        leases.putIfAbsent(13L, "put");
        leases.get(14L, () -> "loaded");
        leases.retrieve(15L, () -> CompletableFuture.completedFuture("loaded")).join();
        here.leases(List.of(16L, 17L));
        for (int minutes = 11; minutes <= 17; minutes++) {
            assertLasts("leases:" + minutes, ofMinutes(minutes));
        }
    }

    @Test
    void seawallsOwnAnnotationsWorkForEachTenant() {
        assertThat(as("11", () -> here.roles(List.of(1L, 2L)))).containsEntry(2L, "of 11");
        assertThat(as("12", () -> here.roles(List.of(1L, 2L)))).containsEntry(2L, "of 12");
        runAs("11", () -> here.changeRoles(List.of(2L)));
        assertThat(roleOf("11", here, 2, "new")).isEqualTo("new");
        assertThat(roleOf("12", here, 2, "new")).isEqualTo("of 12");

        as("11", () -> here.guest(1));
        assertLasts("guests%3A11:1", ofMinutes(9));
    }

    @Test
    void noTtlStaysNoneAndAPropertyHoldsForEveryTenant() {
        first.cache("lasting").put(1, "value");
        assertLasts("lasting:1", Duration.ofDays(3650));
        as("7", () -> first.cache("short#1h")).put(1, "value");
        assertLasts("short%3A7:1", ofMinutes(7));
    }

    @Test
    void nullsAreTheManagersToRefuse() {
        AtomicInteger loads = new AtomicInteger();
        for (String name : List.of("strict", "strict", "lenient", "lenient")) {
            first.cache(name).get(1, () -> loads.incrementAndGet() < 0 ? "never" : null);
        }
        assertThat(loads).hasValue(3);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> first.cache("strict").put(1, null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"by-prefix", "by-serializer", "by-subclass", "by-writer"})
    void aTenantThatIsAddedBelowTheNameIsKeptApartToo(String name) {
        Cache cache = first.cache(name);
        assertThat(as("a", () -> cache.get(1, () -> "of a"))).isEqualTo("of a");
        assertThat(as("b", () -> cache.get(1, () -> "of b"))).isEqualTo("of b");
        assertThat(isServed(name)).isEqualTo(name.equals("by-prefix") || name.equals("by-serializer"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sessions", "sessions#1h", "idle", "bare", "by-factory"})
    void whatIsLeftOutOrInDoubtStaysSprings(String name) {
        as("8", () -> first.cache(name)).put(1, "value");
        assertThat(first.bean(Seawall.class).cacheStats().keySet())
                .noneMatch(each -> each.startsWith(name.split("#", -1)[0]));
    }

    @ParameterizedTest
    @ValueSource(strings = {"filtered", "configured"})
    void aTenantsCacheIsServedWithoutTheKeyFilter(String name) {
        assertThat(as("14", () -> first.cache(name).get(2, () -> "of 14"))).isEqualTo("of 14");
        assertThat(first.stats(name + ":14").hasKeyFilter()).isFalse();
    }

    @Test
    void forceOverrulesTheDoubt() {
        first.cache("forced").put(1, "value");
        assertThat(isServed("forced")).isTrue();
    }

    @Test
    void aLoadOnAThreadWithoutTheTenantDoesNotRun() {
        assertThat(as("13", () -> here.roleLater(1)))
                .failsWithin(ofSeconds(20))
                .withThrowableThat()
                .withMessageContaining("TaskDecorator");
    }

    @Test
    void anAdoptedCacheIsStillARedisCache() {
        RedisCache cache = (RedisCache) first.cache("cast");
        cache.put("a", "value");
        cache.clear("a*");
        assertThat(cache.get("a")).isNull();
    }

    @Test
    void aManagerInsideACompositeIsAdoptedAndReported(CapturedOutput log) {
        try (Node node = Node.lean(
                redis.uri(),
                List.of(Service.class, SpringsRedis.class, Composite.class),
                ADOPT,
                "logging.level.dev.seawall=info")) {
            roleOf("9", here, 1, "of 9");
            assertThat(roleOf("9", node.bean(Service.class), 1, "loaded again")).isEqualTo("of 9");
            assertThat(log)
                    .contains(
                            "TTL 1h: roles",
                            "TTL 5m: users#5m",
                            "TTL 9m, by @CacheTtl: Service.guest",
                            "Not served by Seawall: leases")
                    .doesNotContain("at random", "a null lasts", "where there was none");
        }
    }

    @Test
    void withoutThePropertyTheLogSaysHowToTurnItOn(CapturedOutput log) {
        try (Node node = start("logging.level.dev.seawall=info")) {
            node.bean(StringRedisTemplate.class).delete("roles:10:1");
            roleOf("10", node.bean(Service.class), 1, "Spring's");
            await().until(() -> redis.call("EXISTS", "roles:10:1").equals(1L));
            assertThat(log).contains("keep it, and set " + ADOPT).doesNotContain("Seawall uses the namespace");
        }
    }

    private boolean isServed(String name) {
        return first.bean(Seawall.class).cacheStats().containsKey(name);
    }

    /** An entry outlives its value by a moment. */
    private void assertLasts(String key, Duration ttl) {
        await().atMost(ofSeconds(5))
                .untilAsserted(() -> assertThat((Long) redis.call("TTL", "app:" + key))
                        .as(key)
                        .isBetween(ttl.toSeconds() - 10, ttl.toSeconds() + 10));
    }
}
