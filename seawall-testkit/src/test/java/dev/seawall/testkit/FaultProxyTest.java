package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RedisExtension.class)
class FaultProxyTest {
    private RedisServer redis;
    private FaultProxy proxy;
    private Client client;

    @BeforeEach
    void connect(RedisServer redis, FaultProxy proxy) throws IOException {
        this.redis = redis;
        this.proxy = proxy;
        client = new Client(proxy.port());
        assertThat(client.call("PING")).isEqualTo("PONG");
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    @Test
    void carriesMoreThanItBuffers() throws IOException {
        String value = "x".repeat(20 << 20);
        proxy.delay(Duration.ofMillis(100));
        assertThat(value.equals(client.call("ECHO", value))).isTrue();
    }

    @Test
    void delaysBothWays() throws IOException {
        proxy.delay(Duration.ofMillis(100));
        long start = System.nanoTime();
        client.call("PING");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
    }

    @Test
    void keepsOrderWhenTheDelayShrinks() throws IOException {
        proxy.delay(Duration.ofHours(1));
        client.send("ECHO", "first");
        client.assertSilent();
        proxy.delay(Duration.ofMillis(1));
        client.send("ECHO", "second");
        assertThat(client.receive()).isEqualTo("first");
        assertThat(client.receive()).isEqualTo("second");
    }

    @Test
    void aCutHoldsOldAndNewConnectionsUntilRestored() throws IOException {
        proxy.cut();
        try (Client late = new Client(proxy.port())) {
            client.send("INCR", "a");
            late.send("INCR", "b");
            client.assertSilent();
            late.assertSilent();
            assertThat(redis.call("DBSIZE")).isEqualTo(0L);
            proxy.restore();
            assertThat(client.receive()).isEqualTo(1L);
            assertThat(late.receive()).isEqualTo(1L);
        }
    }

    @Test
    void aCutHidesTheDeathOfTheServer() throws IOException {
        proxy.cut();
        redis.kill();
        try (Client late = new Client(proxy.port())) {
            client.assertSilent();
            late.assertSilent();
            proxy.restore();
            assertThatThrownBy(client::receive).isInstanceOf(EOFException.class);
            late.assertReset();
        }
    }

    @Test
    void requestsPassWhileRepliesAreHeld() throws IOException {
        proxy.holdReplies();
        client.send("INCR", "n");
        await().until(() -> "1".equals(redis.call("GET", "n")));
        client.assertSilent();
        proxy.restore();
        assertThat(client.receive()).isEqualTo(1L);
    }

    @Test
    void aBlackholeSparesNewConnectionsAndOutlastsRestore() throws IOException {
        proxy.blackholeExisting();
        proxy.restore();
        client.send("INCR", "n");
        client.assertSilent();
        try (Client late = new Client(proxy.port())) {
            assertThat(late.call("INCR", "n")).isEqualTo(1L);
        }
    }

    @Test
    void aResetDropsWhatWasHeld() throws IOException {
        proxy.cut();
        client.send("INCR", "n");
        proxy.reset();
        proxy.restore();
        client.assertReset();
        try (Client late = new Client(proxy.port())) {
            assertThat(late.call("INCR", "n")).isEqualTo(1L);
        }
    }

    @Test
    void refusesNewConnectionsUntilRestored() throws IOException {
        proxy.refuse();
        client.assertReset();
        assertThatThrownBy(this::pingOnANewConnection).isInstanceOf(SocketException.class);
        proxy.restore();
        assertThat(pingOnANewConnection()).isEqualTo("PONG");
    }

    @Test
    void followsTheServerThroughARestart() throws IOException {
        redis.restart();
        assertThat(pingOnANewConnection()).isEqualTo("PONG");
    }

    @Test
    void closeLeavesNoThread() {
        String name = "fault-proxy-" + proxy.port();
        assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .contains(name);
        proxy.cut();
        proxy.close();
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .doesNotContain(name));
    }

    @Test
    void rejectsNonsense() {
        assertThatThrownBy(() -> proxy.delay(Duration.ofMillis(-1))).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> FaultProxy.to(0)).isInstanceOf(IllegalArgumentException.class);
    }

    private Object pingOnANewConnection() throws IOException {
        try (Client late = new Client(proxy.port())) {
            return late.call("PING");
        }
    }
}
