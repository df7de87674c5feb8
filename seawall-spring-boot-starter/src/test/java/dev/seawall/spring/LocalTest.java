package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** {@code seawall.local=true}, in an application whose other properties name a Redis. */
@ExtendWith(OutputCaptureExtension.class)
class LocalTest {
    @Test
    void annotationsHealthAndMetersWorkAndRedisIsNeverCalled(CapturedOutput log) throws IOException {
        try (ServerSocketChannel redis = ServerSocketChannel.open()) {
            redis.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            String uri = "redis://127.0.0.1:" + redis.socket().getLocalPort();
            try (WebNode web = WebNode.start(
                    uri,
                    List.of(Rows.class),
                    "seawall.local=true",
                    "seawall.redis=" + uri + "/1",
                    "spring.main.web-application-type=servlet",
                    "management.endpoints.web.exposure.include=*",
                    "logging.level.dev.seawall=info")) {
                Rows rows = web.node().bean(Rows.class);
                rows.read(1, () -> "first");
                assertThat(rows.read(1, () -> "loaded again")).isEqualTo("first");
                rows.save(1, () -> "put");
                assertThat(rows.read(1, () -> "loaded again")).isEqualTo("put");
                rows.changeAll(() -> {});
                assertThat(rows.read(1, () -> "second")).isEqualTo("second");

                JsonNode health = web.json("/actuator/health");
                assertThat(health.findValuesAsText("status")).containsOnly("UP");
                assertThat(health.at("/components/seawall/details/redis").asText())
                        .contains("local");
                assertThat(web.json("/actuator/metrics/cache.gets?tag=result:hit")
                                .at("/measurements/0/value")
                                .asInt())
                        .isEqualTo(2);
                assertThat(web.json("/actuator/seawall").at("/caches/0/name").asText())
                        .isEqualTo("rows");
            }
            assertThat(redis.accept()).isNull();
        }
        assertThat(log).contains("uses no Redis").doesNotContain("cannot be used");
    }

    static class OwnManager {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            return RedisCacheManager.create(connections);
        }
    }

    @Test
    void anAdoptedManagerNeedsNoRedis() throws IOException {
        try (ServerSocketChannel redis = ServerSocketChannel.open()) {
            redis.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            new ApplicationContextRunner()
                    .withConfiguration(AutoConfigurations.of(SeawallAutoConfiguration.class))
                    .withBean(
                            LettuceConnectionFactory.class,
                            () -> new LettuceConnectionFactory(
                                    "127.0.0.1", redis.socket().getLocalPort()))
                    .withUserConfiguration(OwnManagerTest.Caching.class, OwnManager.class, Rows.class)
                    .withPropertyValues(
                            "seawall.local=true",
                            "seawall.adopt-cache-manager=true",
                            "spring.data.redis.host=127.0.0.1",
                            "spring.data.redis.port=" + redis.socket().getLocalPort(),
                            // Not the factory's, which does not matter to a local node.
                            "spring.data.redis.database=3")
                    .run(context -> {
                        Rows rows = context.getBean(Rows.class);
                        rows.read(1, () -> "first");
                        assertThat(rows.read(1, () -> "loaded again")).isEqualTo("first");
                        rows.changeAll(() -> {});
                        assertThat(rows.read(1, () -> "second")).isEqualTo("second");
                    });
            assertThat(redis.accept()).isNull();
        }
    }

    /** In a full build this module has the core's jar, with its own copy of the LZ4 codec. */
    @Test
    void aCompressedValueComesBackFromTheStore() {
        try (Node node = Node.lean(
                "redis://127.0.0.1:1",
                List.of(Rows.class),
                "seawall.local=true",
                "seawall.defaults.max-local-bytes=0")) {
            String text = "long enough to be compressed ".repeat(1000);
            node.bean(Rows.class).read(1, () -> text);
            node.awaitIdle();

            assertThat(node.bean(Rows.class).read(1, () -> "loaded again")).isEqualTo(text);
            assertThat(node.stats("rows").redisHits()).isEqualTo(1);
        }
    }

    @Test
    void anOutboxIsRefusedByItsProperty() {
        assertThatException()
                .isThrownBy(() -> Node.lean(
                        "redis://127.0.0.1:1", List.of(), "seawall.local=true", "seawall.outbox.enabled=true"))
                .withStackTraceContaining("Set seawall.outbox.enabled=false");
    }
}
