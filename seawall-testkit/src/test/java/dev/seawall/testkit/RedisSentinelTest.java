package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class RedisSentinelTest {
    @Test
    void failsOverOnRequestWithAPassword() throws IOException {
        String password = "a \"b\"@c";
        try (RedisSentinel deployment = RedisSentinel.start(1, password)) {
            assertThat(deployment.uri())
                    .matches("redis-sentinel://:a%20%22b%22%40c@(127\\.0\\.0\\.1:\\d+,?){3}#seawall");
            RedisServer old = deployment.primary();
            RedisServer replica = deployment.replicas().get(0);

            assertThat(deployment.failover()).isSameAs(replica);
            try (Client client = new Client(replica.port())) {
                assertThatThrownBy(() -> client.call("GET", "k")).hasMessageStartingWith("NOAUTH");
                client.call("AUTH", password);
                assertThat(client.call("SET", "k", "v")).isEqualTo("OK");
            }

            deployment.heal();
            assertThat(deployment.replicas()).containsExactly(old);
            assertThat(old.call("GET", "k")).isEqualTo("v");
        }
    }

    @Test
    void replacesADeadPrimary() {
        try (RedisSentinel deployment = RedisSentinel.start()) {
            RedisServer replica = deployment.replicas().get(0);
            deployment.primary().call("SET", "n", "1");
            await().until(() -> "1".equals(replica.call("GET", "n")));

            RedisServer dead = deployment.killPrimary();
            deployment.awaitHealthy();
            assertThat(deployment.primary()).isSameAs(replica);
            assertThat(replica.call("INCR", "n")).isEqualTo(2L);

            deployment.heal();
            assertThat(dead.call("GET", "n")).isEqualTo("2");
        }
    }
}
