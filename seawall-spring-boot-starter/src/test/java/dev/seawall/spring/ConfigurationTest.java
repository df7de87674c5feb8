package dev.seawall.spring;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.util.ClassUtils;

/** Properties, connections, and living beside the application's own beans. */
@ExtendWith(OutputCaptureExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ConfigurationTest {
    static final String NO_DATABASE =
            "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

    final RedisServer redis = RedisServer.start();
    final ApplicationContextRunner bare = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(SeawallAutoConfiguration.class, SslAutoConfiguration.class))
            .withUserConfiguration(Caches.class)
            .withPropertyValues(
                    "seawall.redis-timeout=5s",
                    "spring.data.redis.host=127.0.0.1",
                    "spring.data.redis.port=" + redis.port());
    final ApplicationContextRunner withRows = bare.withUserConfiguration(Rows.class);

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Caches {}

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @EnableAutoConfiguration
    static class Whole {}

    @BeforeEach
    void empty() {
        redis.call("FLUSHALL");
    }

    @AfterAll
    void stop() {
        redis.close();
    }

    static void assertStoresIn(RedisServer server, String key, ApplicationContextRunner runner) {
        runner.run(context -> {
            context.getBean(Rows.class).read(1, () -> "value");
            assertThat(server.call("EXISTS", key)).isEqualTo(1L);
        });
    }

    long secondsLeft(String key) {
        return (Long) redis.call("TTL", key);
    }

    /** Boot's interfaces have other names on each line. */
    static Class<?> either(String onThree, String onFour) {
        return ClassUtils.resolveClassName(
                "org.springframework.boot." + (SpringBootVersion.getVersion().startsWith("3") ? onThree : onFour),
                null);
    }

    static <T> ApplicationContextRunner withProxy(
            ApplicationContextRunner runner, Class<T> type, InvocationHandler handler) {
        Object bean = Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(handler, arguments)
                        : handler.invoke(proxy, method, arguments));
        return runner.withBean(type, () -> type.cast(bean));
    }

    @Test
    void itTakesThePlaceOfBootsRedisCacheAndLeavesRedisTemplate(CapturedOutput log) {
        try (Node node = Node.start(
                redis.uri(),
                List.of(Whole.class, Rows.class),
                NO_DATABASE,
                "spring.cache.type=redis",
                "spring.cache.cache-names=listed",
                "logging.level.dev.seawall=info")) {
            node.bean(Rows.class).read(1, () -> "value");

            assertThat(node.bean(CacheManager.class).getCacheNames()).containsOnly("rows", "listed");
            assertThat(node.bean(StringRedisTemplate.class).hasKey("app:rows:1"))
                    .isTrue();
            assertThat(log)
                    .contains("namespace 'app' (spring.application.name)")
                    .doesNotContain("not eligible for getting processed");
        }
    }

    @Test
    void itBacksOffWithALogLineAndOpensNoConnection(CapturedOutput log) {
        try (Node node = Node.start(
                redis.uri(),
                List.of(Whole.class),
                NO_DATABASE,
                "spring.cache.type=none",
                "logging.level.dev.seawall=info")) {
            assertThat(node.bean(CacheManager.class)).isInstanceOf(NoOpCacheManager.class);
        }
        withRows.withBean("mine", ConcurrentMapCacheManager.class, ConcurrentMapCacheManager::new)
                .run(context -> {
                    context.getBean(Rows.class).read(1, () -> "value");
                    assertThat(context.getBean(CacheManager.class)
                                    .getCache("rows")
                                    .getNativeCache())
                            .isEqualTo(Map.of(1, "value"));
                });
        withRows.withPropertyValues("seawall.enabled=false")
                .withBean(ConcurrentMapCacheManager.class, ConcurrentMapCacheManager::new)
                .run(context -> assertThat(context).doesNotHaveBean(Seawall.class));

        assertThat(log).contains("spring.cache.type is none", "its own CacheManager [mine]");
        assertThat(redis.call("DBSIZE")).isEqualTo(0L);
    }

    @Test
    void theApplicationsOwnNodeIsUsedAndWarnedOfIfItIgnoresTransactions(CapturedOutput log) {
        assertStoresIn(
                redis,
                "custom:rows:1",
                withRows.withBean(SeawallCustomizer.class, () -> builder -> builder.namespace("custom")));
        assertThat(log).doesNotContain("own Seawall bean");

        assertStoresIn(
                redis,
                "mine:rows:1",
                withRows.withBean(
                        Seawall.class,
                        () -> Seawall.builder()
                                .redis(redis.uri())
                                .namespace("mine")
                                .build()));
        assertThat(log).contains("own Seawall bean");
    }

    @Test
    void theKeyPrefixComesBeforeTheApplicationsName() {
        assertStoresIn(redis, "seawall:rows:1", withRows);
        assertStoresIn(
                redis,
                "shared:rows:1",
                withRows.withPropertyValues("spring.application.name=app", "spring.cache.redis.key-prefix=shared::"));
    }

    @Test
    void eachCacheHasItsOwnTtlAndAShorterOneForAbsentRows() {
        withRows.withPropertyValues(
                        "spring.cache.redis.time-to-live=2h",
                        "seawall.defaults.ttl-jitter=0",
                        "seawall.caches.rows.ttl=1h",
                        "seawall.caches.rows.absent-ttl=5m",
                        "seawall.caches.userbyid.ttl=30m")
                .run(context -> {
                    context.getBean(Rows.class).read(1, () -> "value");
                    context.getBean(Rows.class).read(2, () -> null);
                    Stream.of("other", "user.byId")
                            .forEach(name -> context.getBean(CacheManager.class)
                                    .getCache(name)
                                    .put(1, "value"));

                    assertThat(Stream.of("rows:1", "rows:2", "other:1", "user.byId:1")
                                    .map(key -> Math.round(secondsLeft("seawall:" + key) / 60.0)))
                            .containsExactly(60L, 5L, 120L, 30L);
                });
    }

    @Test
    void nullsAreNotCachedIfSpringIsToldSo() {
        withRows.withPropertyValues("spring.cache.redis.cache-null-values=false")
                .run(context -> {
                    Rows rows = context.getBean(Rows.class);
                    rows.read(1, () -> null);
                    assertThat(rows.read(1, () -> "value")).isEqualTo("value");
                    rows.save(1, () -> null);
                    assertThat(rows.read(1, () -> "again")).isEqualTo("again");
                });
    }

    @Test
    void theTtlsThatBeansGaveSpringsRedisCacheStillHold() {
        RedisCacheConfiguration defaults = RedisCacheConfiguration.defaultCacheConfig();
        Class<?> customizer = either(
                "autoconfigure.cache.RedisCacheManagerBuilderCustomizer",
                "cache.autoconfigure.RedisCacheManagerBuilderCustomizer");
        withProxy(
                        withRows,
                        customizer,
                        (proxy, method, arguments) -> ((RedisCacheManagerBuilder) arguments[0])
                                .withCacheConfiguration(
                                        "rows",
                                        defaults.entryTtl((key, value) -> Duration.ofMinutes(
                                                value.toString().length()))))
                .withBean(RedisCacheConfiguration.class, () -> defaults.entryTtl(Duration.ofHours(1)))
                .run(context -> {
                    context.getBean(Rows.class).read(1, () -> "ab");
                    context.getBean(CacheManager.class).getCache("other").put(1, "value");

                    assertThat(secondsLeft("seawall:rows:1")).isBetween(90L, 120L);
                    assertThat(secondsLeft("seawall:other:1")).isBetween(3000L, 3600L);
                });
    }

    @ParameterizedTest
    @CsvSource({
        "seawall.max-concurent-loads=8, seawall.max-concurent-loads",
        "seawall.caches.rows.tll=1m, seawall.caches.rows.tll",
        "seawall.caches.rows.ttl=soon, seawall.caches.rows.ttl",
        "seawall.caches.rows.ttl=-1s, seawall.caches.rows.ttl",
        "seawall.caches.rows.absent-ttl=1h, seawall.caches.rows and seawall.defaults do not make a cache: absent-ttl",
        "seawall.caches.unused.refresh-ahead=often, seawall.caches.unused.refresh-ahead",
        "seawall.defaults.ttl-jitter=2, seawall.defaults.ttl-jitter",
        "seawall.defaults.consistency=eventual, seawall.defaults.consistency",
        "seawall.defaults.break-on=java.lang.String, seawall.defaults.break-on",
        "seawall.local-budget=-1B, seawall.local-budget",
        "seawall.max-concurrent-loads=0, seawall.max-concurrent-loads",
        "seawall.redis=http://:s3cret@127.0.0.1, seawall.redis",
        "spring.data.redis.url=redis://:s3cret word@127.0.0.1, spring.data.redis.url"
    })
    void aBadPropertyFailsTheStartWithItsName(String property, String words) {
        withRows.withPropertyValues(property)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining(words)
                        .satisfies(failure ->
                                assertThat(Throwables.getStackTrace(failure)).doesNotContain("s3cret")));
    }

    @Test
    void theLocalBudgetIsADataSize() {
        bare.withPropertyValues("seawall.local-budget=48MB")
                .run(context -> assertThat(
                                context.getBean(Seawall.class).stats().localBudget())
                        .isEqualTo(48 << 20));
    }

    @Test
    void everyOptionOfTheBuildersIsAPropertyWithADescriptionOrNeedsCode() throws IOException {
        Set<String> needCode = Set.of(
                "build",
                "buildAsync",
                "bulkLoader",
                "asyncBulkLoader",
                "mergeMisses",
                "validKeys",
                "keyFilter",
                "removeKeyFilter",
                "tags",
                "requireValueTags",
                "ttlPerEntry",
                "refreshContext",
                "compareWith",
                "unwrapKeys",
                "onUncacheableValue",
                "outbox",
                "fallback",
                "transactions",
                "clientResources");
        Set<String> fromSpring = Set.of("sentinelUser", "sentinelPassword", "sslOptions", "credentials");
        String metadata;
        try (InputStream in = new URL(SeawallProperties.class
                        .getResource("SeawallProperties.class")
                        .toString()
                        .replace(
                                "dev/seawall/spring/SeawallProperties.class",
                                "META-INF/spring-configuration-metadata.json"))
                .openStream()) {
            metadata = new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
        Map.of(Seawall.Builder.class, "seawall.", SeawallCache.Builder.class, "seawall.defaults.")
                .forEach((builder, prefix) -> Stream.of(builder.getMethods())
                        .filter(method -> method.getDeclaringClass() == builder)
                        .map(Method::getName)
                        .filter(name -> !needCode.contains(name) && !fromSpring.contains(name))
                        .map(name -> name.replaceFirst("^(own|no)Gate$", "gate"))
                        .map(name -> prefix + name.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT))
                        .forEach(name -> assertThat(metadata)
                                .containsPattern("\"name\": \"" + name + "\",[^}]*\"description\"")));
    }

    @Test
    void credentialsAndTheDatabaseComeFromPropertiesOrTheUrlWithoutSpringDataRedis(CapturedOutput log) {
        redis.call("ACL", "SETUSER", "shop", "on", ">s3cret @:/+%", "~*", "&*", "+@all");
        ApplicationContextRunner runner =
                bare.withClassLoader(new FilteredClassLoader("org.springframework.data.redis"));
        Stream.of(
                        runner.withPropertyValues(
                                "spring.data.redis.username=shop",
                                "spring.data.redis.password=s3cret @:/+%",
                                "spring.data.redis.database=2",
                                "spring.data.redis.client-name=till"),
                        runner.withPropertyValues(
                                "spring.data.redis.url=redis://shop:s3cret%20%40%3A%2F+%25@127.0.0.1:" + redis.port()
                                        + "/2",
                                "spring.data.redis.client-name=till"))
                .forEach(each -> each.run(context -> {
                    assertThat(context).hasNotFailed();
                    assertThat(String.valueOf(redis.call("CLIENT", "LIST")))
                            .containsPattern("name=till .*db=2 .*user=shop");
                }));
        assertThat(log).doesNotContain("s3cret");
    }

    @Test
    void aServiceConnectionComesBeforeTheProperties() {
        Class<?> details = either(
                "autoconfigure.data.redis.RedisConnectionDetails",
                "data.redis.autoconfigure.DataRedisConnectionDetails");
        try (RedisServer other = RedisServer.start()) {
            assertStoresIn(
                    other,
                    "seawall:rows:1",
                    withProxy(
                            withRows,
                            details,
                            (proxy, method, arguments) -> method.getName().equals("getStandalone")
                                    ? method.getReturnType()
                                            .getMethod("of", String.class, int.class)
                                            .invoke(null, "127.0.0.1", other.port())
                                    : null));
        }
    }

    @Test
    void anSslBundleSaysWhomToTrust() {
        try (RedisServer tls = RedisServer.startTls()) {
            assertStoresIn(
                    tls,
                    "seawall:rows:1",
                    withRows.withPropertyValues(
                            "spring.data.redis.host=localhost",
                            "spring.data.redis.port=" + tls.port(),
                            "spring.data.redis.ssl.bundle=redis",
                            "spring.ssl.bundle.pem.redis.truststore.certificate=file:"
                                    + tls.certificateAuthority().pemFile()));
        }
    }

    @Test
    void sentinelsAndClusterNodesAreRead() {
        try (RedisSentinel sentinel = RedisSentinel.start(1)) {
            assertStoresIn(
                    sentinel.primary(),
                    "seawall:rows:1",
                    withRows.withPropertyValues(
                            "spring.data.redis.sentinel.master=" + sentinel.name(),
                            "spring.data.redis.sentinel.nodes=" + addresses(sentinel.sentinels())));
        }
        try (RedisCluster cluster = RedisCluster.start(3, 0)) {
            assertStoresIn(
                    cluster.ownerOf(cluster.slotOf("seawall:rows:1")),
                    "seawall:rows:1",
                    withRows.withPropertyValues("spring.data.redis.cluster.nodes=" + addresses(cluster.servers())));
        }
    }

    private static String addresses(List<RedisServer> servers) {
        return servers.stream().map(server -> "127.0.0.1:" + server.port()).collect(joining(","));
    }
}
