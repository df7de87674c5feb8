package dev.seawall.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DeferredWorkTest {
    /** While Redis holds writes back, a put that waited would never return. */
    @Test
    @Timeout(30)
    void springDataRedis4DoesNotWaitForItsWritesButItsDrainDoes() throws Exception {
        try (RedisServer redis = RedisServer.start();
                Node<Product> node = Contender.SPRING4_TUNED.open(new Setup<>(redis.uri(), Source.products()))) {
            node.get(1L);
            node.finishBackgroundWork();
            redis.call("CLIENT", "PAUSE", "60000", "WRITE");

            node.get(2L);
            node.write(1L, () -> {});
            CompletableFuture<Void> drained = CompletableFuture.runAsync(node::finishBackgroundWork);

            assertThatExceptionOfType(TimeoutException.class).isThrownBy(() -> drained.get(200, MILLISECONDS));
            assertThat(redis.call("KEYS", "*")).isEqualTo(List.of("shop:products::1"));

            redis.call("CLIENT", "UNPAUSE");
            drained.get();

            assertThat(redis.call("KEYS", "*")).isEqualTo(List.of("shop:products::2"));
        }
    }
}
