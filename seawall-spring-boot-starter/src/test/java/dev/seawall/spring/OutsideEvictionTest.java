package dev.seawall.spring;

import static dev.seawall.spring.AdoptionTest.as;
import static dev.seawall.spring.AdoptionTest.tenant;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.RedisServer;
import jakarta.annotation.PostConstruct;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.connection.RedisKeyCommands;
import org.springframework.data.redis.connection.lettuce.LettuceConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Evictions that name a key as Spring's Redis cache lays it out, and do not go through a cache. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
class OutsideEvictionTest {
    static final String KEY = "sys:dict::sex";

    final RedisServer redis = RedisServer.start();
    final Node reader = start();
    final Node writer = start();
    final StringRedisTemplate template = writer.bean(StringRedisTemplate.class);
    final ReactiveStringRedisTemplate reactive =
            new ReactiveStringRedisTemplate(writer.bean(LettuceConnectionFactory.class));

    record Sku(String shop, long id) {}

    record UserId(long id) {
        @Override
        public String toString() {
            return "u-" + id;
        }
    }

    static class Prefixes {
        @Bean
        RedisCacheConfiguration configuration() {
            return RedisCacheConfiguration.defaultCacheConfig().computePrefixWith(name -> switch (name) {
                case "colon" -> name + ":";
                case "orders", "carts" -> (tenant.get() == null ? "" : tenant.get() + ":") + name + "::";
                default -> name + "::";
            });
        }
    }

    record EmptiesAtTheStart(StringRedisTemplate template) {
        @PostConstruct
        void empty() {
            template.delete(template.keys("shop:early::*"));
        }
    }

    Node start() {
        return Node.lean(
                redis.uri(),
                List.of(SpringsRedis.class, Prefixes.class),
                "spring.cache.cache-names=sys:dict,sys:user,colon,orders,skus,pairs");
    }

    @AfterAll
    void stop() {
        reader.close();
        writer.close();
        redis.close();
    }

    static ScanOptions matching(String pattern) {
        return ScanOptions.scanOptions().match(pattern).build();
    }

    Stream<Named<Runnable>> deletesOfTheKey() {
        return Stream.of(
                Named.of("delete", () -> template.delete(KEY)),
                Named.of("unlink", () -> template.unlink(List.of("other", KEY))),
                Named.of(
                        "pipeline",
                        () -> template.executePipelined((RedisCallback<?>)
                                connection -> connection.keyCommands().del(KEY.getBytes(UTF_8)))),
                Named.of(
                        "if it exists",
                        () -> template.delete(
                                Stream.of(KEY).filter(template::hasKey).toList())),
                Named.of("a pattern with no wildcard", () -> template.delete(template.keys(KEY))),
                Named.of("get and delete", () -> template.opsForValue().getAndDelete(KEY)),
                Named.of("multi", () -> inMulti(keys -> keys.del(KEY.getBytes(UTF_8)))),
                Named.of("if some exist", () -> {
                    assertThat(template.countExistingKeys(List.of(KEY, "other")))
                            .isOne();
                    template.delete(KEY);
                }),
                Named.of(
                        "reactive, if it exists",
                        () -> reactive.hasKey(KEY)
                                .filter(exists -> exists)
                                .flatMap(exists -> reactive.delete(KEY))
                                .block()),
                Named.of(
                        "reactive get and delete",
                        () -> reactive.opsForValue().getAndDelete(KEY).block()),
                Named.of("reactive", () -> reactive.delete(KEY).block()),
                Named.of(
                        "reactive, several", () -> reactive.unlink("other", KEY).block()));
    }

    @ParameterizedTest
    @MethodSource("deletesOfTheKey")
    void aDeleteEvictsItsKeyAndNoOther(Runnable delete) {
        reader.cache("sys:dict").put("age", "kept");
        assertEvicts("sys:dict", "sex", delete);
        assertThat(writer.cache("sys:dict").get("age", String.class)).isEqualTo("kept");
    }

    Stream<Named<Consumer<String>>> deletesOfAPattern() {
        return Stream.of(
                Named.of("keys", pattern -> template.delete(template.keys(pattern))),
                Named.of("scan", pattern -> {
                    try (Cursor<String> keys = template.scan(matching(pattern))) {
                        keys.stream().forEach(template::unlink);
                    }
                }),
                Named.of(
                        "callback",
                        pattern -> template.execute((RedisCallback<?>) connection -> {
                            List<byte[]> found = new ArrayList<>();
                            connection.keyCommands().scan(matching(pattern)).forEachRemaining(found::add);
                            found.forEach(connection.keyCommands()::del);
                            return null;
                        })),
                Named.of("found in a pipeline", pattern -> {
                    Object found = template.executePipelined((RedisCallback<?>)
                                    connection -> connection.keyCommands().keys(pattern.getBytes(UTF_8)))
                            .get(0);
                    ((Collection<?>) found).forEach(key -> template.delete((String) key));
                }),
                Named.of(
                        "reactive keys",
                        pattern -> reactive.delete(reactive.keys(pattern)).block()),
                Named.of(
                        "reactive scan",
                        pattern -> reactive.delete(reactive.scan(matching(pattern)))
                                .block()));
    }

    @ParameterizedTest
    @MethodSource("deletesOfAPattern")
    void aDeleteOfWhatAPatternFindsEvictsItsCacheAndNoOther(Consumer<String> delete) {
        reader.cache("sys:user").put(1, "kept");
        template.opsForValue().set("sys:dict-version", "1");
        // On a thread of its own, which has not just deleted the same.
        assertEvicts(
                "sys:dict",
                "sex",
                () -> Callers.run(() -> delete.accept("sys:dict*")).join());
        assertThat(writer.cache("sys:user").get(1, String.class)).isEqualTo("kept");
        assertThat(template.hasKey("sys:dict-version")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sys:*", "sys:dict::*", "sys:dict::s?x", "*:dict::*", "*::sex", "sys:d[ia]ct*"})
    void everyPatternThatMatchesTheKeyReachesIt(String pattern) {
        assertEvicts("sys:dict", "sex", () -> template.delete(template.keys(pattern)));
    }

    @Test
    void aSearchAloneEvictsNothingAndOneForOtherKeysFindsNothing() {
        reader.cache("sys:user").put(1, "kept");
        assertThat(template.keys("sys:us*")).containsExactly("sys:user::*");
        assertThat(template.keys("login:*")).isEmpty();
        assertThat(template.keys("online:colon:*")).isEmpty();
        assertThat(template.keys("sys:user::2")).isEmpty();
        assertThat(template.hasKey("sys:user::2")).isFalse();
        assertThat(template.keys("*token*")).isEmpty();
        assertThat(writer.cache("sys:user").get(1, String.class)).isEqualTo("kept");
    }

    @Test
    void deletingUntilNothingIsFoundEndsAndMissesNoNewEntry() {
        template.delete(template.keys("pairs*"));
        assertEvicts("pairs", 1, () -> {
            template.delete("pairs::*");
            writer.cache("pairs").put(1, "old");
            assertThat(template.keys("pairs*")).isEmpty();
        });
    }

    @Test
    void keysOfSeveralArgumentsAndOfObjectsAreReached() {
        SimpleKey pair = new SimpleKey("acme", 7);
        assertEvicts("pairs", pair, () -> template.delete("pairs::" + pair));
        Sku sku = new Sku("acme", 7);
        assertEvicts("skus", sku, () -> template.delete("skus::" + sku));
    }

    @Test
    void aKeyOfAnotherTextIsReachedFromANodeThatHasSeenNoSuchKey() {
        assertEvicts("ids", new UserId(42), () -> template.delete("ids::" + new UserId(42)));
        SimpleKey blank = new SimpleKey("", 7);
        assertEvicts("blanks", blank, () -> template.delete("blanks::" + blank));
    }

    @Test
    void aKeyThatThisNodeCannotLookUpIsNotLeftByADeleteOfWhatExists() {
        Consumer<String> deleteIfItExists =
                key -> template.delete(Stream.of(key).filter(template::hasKey).toList());
        assertEvicts("only-there", 1, () -> deleteIfItExists.accept("only-there::1"));
        Sku sku = new Sku("acme", 8);
        assertEvicts("skus", sku, () -> deleteIfItExists.accept("skus::" + sku));
    }

    @Test
    void aTenantsKeyIsReachedFromAnyThreadAndByItsText() {
        as("other", () -> reader.cache("orders").get(1, () -> "kept"));
        for (Runnable delete : List.<Runnable>of(
                () -> template.delete("acme:orders::1"),
                () -> as(null, () -> template.delete("acme:orders::1")),
                () -> redis.call("DEL", "app:orders:[acme:orders::,1]"))) {
            AdoptionTest.runAs(
                    "acme",
                    () -> assertEvicts("orders", 1, () -> {
                        delete.run();
                        tenant.set("acme");
                    }));
        }
        assertThat(as("other", () -> writer.cache("orders").get(1, String.class)))
                .isEqualTo("kept");
    }

    @Test
    void noKeyWithoutATenantHasTheTextOfATenantsKey() {
        Sku sku = new Sku("acme", 2);
        for (Object key : List.of("2", sku)) {
            as("acme", () -> reader.cache("carts").get(key, () -> "acme's"));
        }
        for (Object forged : List.of(
                "acme:carts::2",
                "[acme:carts::,2]",
                List.of("acme:carts::", "2"),
                List.of("acme:carts::", sku),
                List.of(List.of("acme:carts::"), sku),
                List.of(Set.of("acme:carts::"), sku))) {
            assertThat(reader.cache("carts").get(forged)).as("%s", forged).isNull();
        }
    }

    @Test
    void aPrefixOfJustTheNameLeavesTheDocumentedKey() {
        assertEvicts("colon", 42, () -> redis.call("DEL", "app:colon:42"));
        assertEvicts("colon", 42, () -> template.delete("colon:42"));
    }

    @Test
    void aDeleteDuringTheStartEvictsUnderBootsPrefixAndTheStartIsReported(CapturedOutput log) {
        assertEvicts(
                "early",
                1,
                () -> Node.lean(
                                redis.uri(),
                                List.of(SpringsRedis.class, EmptiesAtTheStart.class, Rows.class),
                                "seawall.namespace=app",
                                "spring.cache.redis.key-prefix=shop:",
                                "spring.cache.cache-names=stock",
                                "seawall.caches.stock.ttl=90s",
                                "seawall.caches.stock.consistency=strong",
                                "logging.level.dev.seawall=info")
                        .close());
        assertThat(log)
                .contains(
                        "TTL 10m: rows",
                        "TTL 1m30s: stock",
                        "there is a TTL where there was none.",
                        "a null lasts 30s.",
                        "up to 1s late: rows");
    }

    @Test
    void aConnectionKeepsItsClass() {
        try (var connection = writer.bean(LettuceConnectionFactory.class).getConnection()) {
            assertThat(connection).isInstanceOf(LettuceConnection.class);
        }
    }

    private void inMulti(Consumer<RedisKeyCommands> commands) {
        template.execute((RedisCallback<?>) connection -> {
            connection.multi();
            commands.accept(connection.keyCommands());
            return connection.exec();
        });
    }

    private void assertEvicts(String cache, Object key, Runnable eviction) {
        await().pollInSameThread().until(() -> {
            reader.cache(cache).put(key, "old");
            return "old".equals(reader.cache(cache).get(key, String.class));
        });
        eviction.run();
        await().pollInSameThread()
                .atMost(ofSeconds(5))
                .until(() -> reader.cache(cache).get(key, () -> "new").equals("new"));
    }
}
