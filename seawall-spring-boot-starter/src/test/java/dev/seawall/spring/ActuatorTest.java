package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.CacheStats;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.caffeine.CaffeineCache;
import org.springframework.context.annotation.Bean;

/** Health, meters and endpoints over HTTP, with Spring Data Redis beside Seawall. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ActuatorTest {
    final RedisServer redis = RedisServer.start();
    final WebNode web = WebNode.start(
            redis.uri(),
            List.of(Rows.class, Watched.class),
            "spring.main.web-application-type=servlet",
            "spring.jackson.property-naming-strategy=SNAKE_CASE",
            "management.endpoints.web.exposure.include=*",
            "management.endpoint.health.probes.enabled=true",
            "management.endpoint.health.group.readiness.include=readinessState,redis,seawall",
            "management.endpoint.health.group.cache.include=seawall",
            "management.endpoint.health.group.cache.status.order=down,degraded,up",
            "seawall.caches.audited.audit=50",
            "seawall.caches.shadowed.start-in-shadow=true");
    final Node node = web.node();

    static class Watched {
        private static volatile Consumer<Object> onCheck = key -> {};

        @Bean
        static CacheOptions claims() {
            return CacheOptions.of("claims")
                    .configure(cache -> cache.audit(1000).validKeys(key -> {
                        onCheck.accept(key);
                        return true;
                    }));
        }

        @Cacheable(cacheNames = "audited", key = "#id")
        public String audited(int id, AtomicReference<String> row) {
            return row.get();
        }

        @Cacheable(cacheNames = "shadowed", key = "#id")
        public String shadowed(int id, String row) {
            return row;
        }
    }

    @AfterAll
    void stop() {
        web.close();
        redis.close();
    }

    /** First, since the mismatch that another test causes degrades health for minutes. */
    @Test
    @Order(1)
    void anOutageIsDegradedAndLeavesTheServiceInRotation() {
        assertThat(statusesOf("/actuator/health", "seawall", "redis")).containsExactly("UP", "UP", "UP");

        redis.kill();
        try {
            await().until(() -> !node.stats().usingRedis());
            assertThat(statusesOf("/actuator/health", "seawall", "redis"))
                    .containsExactly("UP", "DEGRADED", "DEGRADED");
            assertThat(statusesOf("/actuator/health/readiness")).containsExactly("UP");
            assertThat(statusesOf("/actuator/health/liveness")).containsExactly("UP");
            assertThat(statusesOf("/actuator/health/seawall")).containsExactly("DEGRADED");
            assertThat(statusesOf("/actuator/health/cache")).containsExactly("DEGRADED");
            assertThat(web.json("/actuator/seawall").at("/redis/inUse").asText())
                    .isEqualTo("false");
        } finally {
            redis.restart();
            await().until(() -> node.stats().usingRedis());
        }
        assertThat(statusesOf("/actuator/health", "seawall", "redis")).containsExactly("UP", "UP", "UP");
    }

    /** Returns the status and then those of the components, of an answer that must be a 200. */
    List<String> statusesOf(String path, String... components) {
        assertThat(web.get(path).statusCode()).as(path).isEqualTo(200);
        JsonNode health = web.json(path);
        return Stream.concat(Stream.of(health), Stream.of(components).map(health.path("components")::path))
                .map(each -> each.path("status").asText())
                .toList();
    }

    @Test
    void springsCachesEndpointListsAndClearsACache() {
        Rows rows = node.bean(Rows.class);
        rows.read("cleared", () -> "old");

        assertThat(web.json("/actuator/caches/rows").path("target").asText()).isEqualTo("dev.seawall.SeawallCache");
        assertThat(web.send("DELETE", "management", "/actuator/caches/rows", "*/*")
                        .statusCode())
                .isEqualTo(204);
        assertThat(rows.read("cleared", () -> "new")).isEqualTo("new");

        assertThat(web.get("/actuator/caches/misspelt").statusCode()).isEqualTo(404);
        assertThat(web.get("/actuator/caches").body()).contains("rows").doesNotContain("misspelt");
    }

    @Test
    void aCacheThatIsFirstUsedAfterTheStartHasMetersAndItsLoadsAreObserved() {
        Cache late = node.cache("late");
        for (int i = 0; i < 3; i++) {
            late.get("key", () -> "value");
        }

        MeterRegistry meters = node.bean(MeterRegistry.class);
        assertThat(meters.get("cache.gets")
                        .tags("cache", "late", "result", "hit")
                        .functionCounter()
                        .count())
                .isEqualTo(2);
        assertThat(meters.get("seawall.load").tag("cache", "late").timer().count())
                .isEqualTo(1);
    }

    @Test
    void prometheusShowsItsCachesBesideThoseThatBootBinds() throws ReflectiveOperationException {
        Object registrar = node.context().getBean("cacheMetricsRegistrar");
        registrar
                .getClass()
                .getMethod("bindCacheToRegistry", Cache.class, Tag[].class)
                .invoke(
                        registrar,
                        new CaffeineCache(
                                "other", Caffeine.newBuilder().recordStats().build()),
                        new Tag[] {Tag.of("cache.manager", "caffeine")});

        assertThat(web.get("/actuator/prometheus").body())
                .contains(
                        "cache_gets_total{cache=\"rows\",cache_manager=\"seawall\",name=\"rows\",result=\"hit\"}",
                        "cache_gets_total{cache=\"other\",cache_manager=\"caffeine\",name=\"other\",result=\"hit\"}",
                        "cache_size{cache=\"other\"",
                        "cache_puts_total{cache=\"other\"",
                        "seawall_gate_limit");
    }

    @Test
    void theReportHasKeysAndNoValuesWhateverTheApplicationsJacksonSettings() {
        node.bean(Seawall.class)
                .cache("direct", String.class, String.class)
                .build(key -> "a secret")
                .get("popular");

        JsonNode report = web.json("/actuator/seawall");
        assertThat(report.path("caches"))
                .filteredOn(cache -> cache.path("name").asText().equals("direct"))
                .singleElement()
                .satisfies(cache -> {
                    assertThat(cache.at("/hotKeys/0/key").asText()).isEqualTo("popular");
                    assertThat(cache.at("/stats/loads").asInt()).isEqualTo(1);
                });
        assertThat(report.toString()).doesNotContain("a secret", redis.uri());
        await().until(() -> !web.json("/actuator/seawall").path("history").isEmpty());
    }

    @Test
    void aBadQueryIsRefusedAndAPageBeyondTheEndIsTheLast() {
        for (String query : List.of("seconds=0", "seconds=301", "seconds=soon", "sort=colour", "page=-1")) {
            assertThat(web.get("/actuator/seawall?" + query).statusCode())
                    .as(query)
                    .isEqualTo(400);
        }
        assertThat(web.json("/actuator/seawall?page=" + Integer.MAX_VALUE).path("caches"))
                .isNotEmpty();
    }

    @Test
    void aBrowserGetsThePageAtTheSameAddressAndNobodyCanWrite() {
        assertIsThePage(web.send("GET", "management", "/actuator/seawall", WebNode.BROWSER));
        for (String method : List.of("POST", "DELETE")) {
            assertThat(web.send(method, "management", "/actuator/seawall", "*/*")
                            .statusCode())
                    .isEqualTo(405);
        }
    }

    static void assertIsThePage(HttpResponse<String> page) {
        assertThat(page.headers().firstValue("Content-Type")).hasValue("text/html;charset=UTF-8");
        assertThat(page.body()).startsWith("<!doctype html>").contains(" · ").doesNotContain("{{");
    }

    @Test
    void aPropertyTurnsTheAuditorOn() {
        AtomicReference<String> row = new AtomicReference<>("old");
        node.bean(Watched.class).audited(1, row);
        row.set("changed behind the cache's back");

        await().until(() -> {
            node.bean(Watched.class).audited(1, row);
            return node.stats("audited").auditMismatches() > 0;
        });
        assertThat(web.json("/actuator/seawall").path("findings").findValuesAsText("title"))
                .contains("Cached values differed from the database");
        assertThat(statusesOf("/actuator/health", "seawall", "redis"))
                .as("health follows the page, and Redis is not to blame")
                .containsExactly("UP", "DEGRADED", "UP");
    }

    @Test
    void aPropertyStartsACacheInShadow() {
        node.bean(Watched.class).shadowed(1, "old");

        assertThat(node.bean(Watched.class).shadowed(1, "new")).isEqualTo("new");
        assertThat(node.stats("shadowed").mode()).isEqualTo(Mode.SHADOW);
    }

    @Test
    void shadowDoesNotTakeTheValueOfAPutIfAbsentForTheDatabases() {
        Cache cache = node.bean(CacheManager.class).getCache("shadowed");
        cache.putIfAbsent("claim", "mine");
        long matches = node.stats("shadowed").auditMatches();

        assertThat(cache.putIfAbsent("claim", "mine")).isNull();

        assertThat(node.stats("shadowed").auditMatches()).isEqualTo(matches);
    }

    @Test
    void theAuditorDoesNotTakeTheLoserOfAPutIfAbsentForTheDatabase() {
        Cache cache = node.bean(CacheManager.class).getCache("claims");
        AtomicInteger keys = new AtomicInteger();
        Map<Object, Integer> checks = new ConcurrentHashMap<>();
        // A key is checked once when it is looked for, and again when it is to be loaded.
        Watched.onCheck = key -> {
            if (checks.merge(key, 1, Integer::sum) == 2) {
                cache.put(key, "theirs");
            }
        };

        await().pollInterval(Duration.ofMillis(1)).until(() -> {
            assertThat(cache.putIfAbsent("key" + keys.incrementAndGet(), "mine"))
                    .extracting(Cache.ValueWrapper::get)
                    .isEqualTo("theirs");
            CacheStats stats = node.stats("claims");
            return stats.auditsUndecided() + stats.auditMismatches() > 0;
        });

        assertThat(node.stats("claims").auditMismatches()).isZero();
    }
}
