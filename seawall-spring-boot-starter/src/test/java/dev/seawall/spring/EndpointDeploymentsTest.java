package dev.seawall.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.MapReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;

/** The endpoint and health behind Spring Security, on each web stack and each kind of Redis. Each test has one of both. */
class EndpointDeploymentsTest {
    static final String PROTECTED = "The database is protected";
    static final String EXPOSED = "management.endpoints.web.exposure.include=health,seawall";

    final AtomicInteger keys = new AtomicInteger();

    static List<UserDetails> users() {
        return List.of(
                User.withUsername("operator")
                        .password("{noop}secret")
                        .roles("OPS")
                        .build(),
                User.withUsername("customer")
                        .password("{noop}secret")
                        .roles("USER")
                        .build());
    }

    @EnableWebSecurity
    static class ServletSecurity {
        @Bean
        InMemoryUserDetailsManager accounts() {
            return new InMemoryUserDetailsManager(users());
        }

        @Bean
        SecurityFilterChain rules(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(requests -> requests.requestMatchers("/actuator/seawall")
                            .hasRole("OPS")
                            .anyRequest()
                            .permitAll())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }
    }

    @EnableWebFluxSecurity
    static class ReactiveSecurity {
        @Bean
        MapReactiveUserDetailsService accounts() {
            return new MapReactiveUserDetailsService(users());
        }

        @Bean
        SecurityWebFilterChain rules(ServerHttpSecurity http) {
            return http.authorizeExchange(exchanges -> exchanges
                            .pathMatchers("/ops/cache")
                            .hasRole("OPS")
                            .anyExchange()
                            .permitAll())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }
    }

    @Test
    void onMvcAndSentinelItFollowsAFailover() {
        try (RedisSentinel redis = RedisSentinel.start();
                WebNode web = WebNode.start(
                        "redis://127.0.0.1:" + redis.primary().port(),
                        List.of(Rows.class, ServletSecurity.class),
                        "seawall.redis=" + redis.uri(),
                        "management.health.redis.enabled=false",
                        "spring.main.web-application-type=servlet",
                        EXPOSED)) {
            WebNode operator = admitsOnlyOperators(web, "/actuator/seawall");
            awaitHeadline(operator, "/actuator/seawall", PROTECTED);
            assertThat(web.json("/actuator/health/seawall").path("status").asText())
                    .isEqualTo("UP");

            RedisServer promoted = redis.failover();

            reportsAFullPrimary(operator, "/actuator/seawall", "/actuator/health", promoted);
        }
    }

    @Test
    void onWebFluxAndClusterItMovesWithActuatorsPortAndPathAndNamesTheShardInTrouble() {
        try (RedisCluster redis = RedisCluster.start(3, 0);
                WebNode web = WebNode.start(
                        "redis://127.0.0.1:" + redis.primaries().get(0).port(),
                        List.of(Rows.class, ReactiveSecurity.class),
                        "seawall.redis=" + redis.uri(),
                        "management.health.redis.enabled=false",
                        "spring.main.web-application-type=reactive",
                        "management.server.port=0",
                        "management.server.address=127.0.0.1",
                        "management.endpoints.web.base-path=/ops",
                        "management.endpoints.web.path-mapping.seawall=cache",
                        "management.endpoint.seawall.hot-keys=0",
                        EXPOSED)) {
            WebNode operator = admitsOnlyOperators(web, "/ops/cache");
            web.node().bean(Rows.class).read("private-key", () -> "value");
            awaitHeadline(operator, "/ops/cache", PROTECTED);
            assertThat(operator.json("/ops/cache?search=ROW&sort=hitRate")
                            .at("/caches/0/name")
                            .asText())
                    .isEqualTo("rows");
            assertThat(operator.get("/ops/cache").body()).doesNotContain("private-key");
            assertThat(operator.send("GET", "server", "/ops/cache", "*/*").statusCode())
                    .isEqualTo(404);

            RedisServer shard = redis.primaries().get(1);
            reportsAFullPrimary(operator, "/ops/cache", "/ops/health", shard);

            shard.kill();
            await().untilAsserted(() -> assertThat(operator.json("/ops/cache").path("findings"))
                    .anySatisfy(finding -> {
                        assertThat(finding.path("title").asText()).startsWith("Redis is out");
                        assertThat(finding.path("detail").asText()).contains(":" + shard.port() + " cannot be used");
                    }));
            assertThat(web.get("/ops/health").statusCode()).isEqualTo(200);
        }
    }

    WebNode admitsOnlyOperators(WebNode web, String path) {
        for (String accept : List.of(WebNode.BROWSER, "application/json")) {
            assertThat(web.send("GET", "management", path, accept).statusCode()).isEqualTo(401);
            assertThat(as("customer", web)
                            .send("GET", "management", path, accept)
                            .statusCode())
                    .isEqualTo(403);
        }
        WebNode operator = as("operator", web);
        ActuatorTest.assertIsThePage(operator.send("GET", "management", path, WebNode.BROWSER));
        return operator;
    }

    void reportsAFullPrimary(WebNode web, String endpoint, String healthPath, RedisServer primary) {
        primary.call("CONFIG", "SET", "maxmemory", "1");
        await().untilAsserted(() -> {
            web.node().bean(Rows.class).read(keys.incrementAndGet(), () -> "value");
            assertThat(headlineOf(web, endpoint)).isEqualTo("Redis is full, and stores nothing new");
        });
        JsonNode health = web.json(healthPath);
        assertThat(health.path("status").asText()).isEqualTo("UP");
        assertThat(health.at("/components/seawall/status").asText()).isEqualTo("DEGRADED");
        assertThat(health.at("/components/seawall/details/findings/0").asText())
                .contains("Redis is full", ":" + primary.port() + " refuses to store");
    }

    static void awaitHeadline(WebNode web, String endpoint, String headline) {
        await().untilAsserted(() -> assertThat(headlineOf(web, endpoint)).isEqualTo(headline));
    }

    static String headlineOf(WebNode web, String endpoint) {
        return web.json(endpoint).at("/findings/0/title").asText();
    }

    static WebNode as(String user, WebNode web) {
        return new WebNode(
                web.node(), "Basic " + Base64.getEncoder().encodeToString((user + ":secret").getBytes(UTF_8)));
    }
}
