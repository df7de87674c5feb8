package dev.seawall.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RedisExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisExtensionTest {
    private final List<RedisServer> serversOfTests = new ArrayList<>();
    private RedisServer serverOfClass;

    @BeforeAll
    void startClass(RedisServer redis) {
        serverOfClass = redis;
    }

    @BeforeEach
    void startTest(RedisServer redis) {
        serversOfTests.add(redis);
    }

    @RepeatedTest(2)
    void eachTestSharesAFreshServerWithItsSetUp(RedisServer redis) {
        assertThat(serversOfTests).endsWith(redis).doesNotHaveDuplicates().doesNotContain(serverOfClass);
        assertThat(redis.call("INCR", "n")).isEqualTo(1L);
    }

    @Test
    void eachProxyIsItsOwnLinkToThatServer(FaultProxy broken, FaultProxy sound, RedisServer redis) throws IOException {
        broken.refuse();
        redis.call("SET", "k", "v");
        try (Client client = new Client(sound.port())) {
            assertThat(client.call("GET", "k")).isEqualTo("v");
        }
    }

    @AfterAll
    void serversEndWithTheirTests() {
        assertThat(serversOfTests).noneMatch(RedisServer::isRunning);
        assertThat(serverOfClass.isRunning()).isTrue();
    }
}
