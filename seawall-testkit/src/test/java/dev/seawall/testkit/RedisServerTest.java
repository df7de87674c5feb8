package dev.seawall.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RedisExtension.class)
class RedisServerTest {
    @Test
    void decodesEveryKindOfReply(RedisServer redis) {
        assertThat(redis.call("SET", "k", "缓存\r\n")).isEqualTo("OK");
        assertThat(redis.call("INCR", "n")).isEqualTo(1L);
        assertThat(redis.call("GET", "absent")).isNull();
        assertThat(redis.call("MGET", "k", "absent")).isEqualTo(Arrays.asList("缓存\r\n", null));
        assertThatThrownBy(() -> redis.call("LPOP", "k"))
                .isInstanceOf(RedisErrorException.class)
                .hasMessageStartingWith("WRONGTYPE");
    }

    @Test
    void carriesBinaryValues(RedisServer redis) {
        byte[] value = {0, -1, '\r', '\n', -128};
        redis.call("SET".getBytes(UTF_8), "k".getBytes(UTF_8), value);
        assertThat(redis.callForBytes("GET", "k")).isEqualTo(value);
        assertThat(redis.callForBytes("GET", "absent")).isNull();
        assertThatThrownBy(() -> redis.callForBytes("DBSIZE")).hasMessageContaining("not a string");
    }

    @Test
    void restartsFromTheLastSnapshot(RedisServer redis) {
        redis.call("SET", "k", "saved");
        redis.call("SAVE");
        redis.call("SET", "k", "lost");
        redis.kill();
        assertThatThrownBy(() -> redis.call("PING")).isInstanceOf(UncheckedIOException.class);
        redis.restart();
        assertThat(redis.call("GET", "k")).isEqualTo("saved");
    }

    @Test
    void restartsEmptyWithoutASnapshot(RedisServer redis) {
        redis.call("SET", "k", "v");
        redis.restart();
        assertThat(redis.call("DBSIZE")).isEqualTo(0L);
    }

    @Test
    void answersNothingWhileFrozen(RedisServer redis) throws IOException {
        redis.freeze();
        try (Client client = new Client(redis.port())) {
            client.send("PING");
            client.assertSilent();
            redis.resume();
            assertThat(client.receive()).isEqualTo("PONG");
        }
    }

    @Test
    void callsWorkWhenTheDefaultUserIsLockedOut() throws IOException {
        try (RedisServer redis = RedisServer.start("--requirepass", "two words");
                Client client = new Client(redis.port())) {
            assertThatThrownBy(() -> client.call("GET", "k")).hasMessageStartingWith("NOAUTH");
            assertThat(client.call("AUTH", "two words")).isEqualTo("OK");
            redis.call("ACL", "SETUSER", "default", "off");
            assertThat(redis.call("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void closeLeavesNothingEvenWhenFrozenAndInterrupted(RedisServer redis) {
        Path directory = Path.of((String) ((List<?>) redis.call("CONFIG", "GET", "dir")).get(1));
        assertThat(directory).exists();
        redis.freeze();
        Thread.currentThread().interrupt();
        redis.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(redis.isRunning()).isFalse();
        assertThat(directory).doesNotExist();
        assertThatThrownBy(redis::restart).hasMessageContaining("closed");
    }

    @Test
    void quotesTheServerWhenItRefusesAnArgument() {
        assertThatThrownBy(() -> RedisServer.start("--no-such-option", "1")).hasMessageContaining("no-such-option");
    }

    @Test
    void namesTheSettingWhenTheProgramIsMissing() {
        String before = System.setProperty("seawall.redis.server", "no-such-redis");
        try {
            assertThatThrownBy(RedisServer::start).hasMessageContainingAll("no-such-redis", "SEAWALL_REDIS_SERVER");
        } finally {
            System.setProperty("seawall.redis.server", before == null ? "" : before);
        }
    }
}
