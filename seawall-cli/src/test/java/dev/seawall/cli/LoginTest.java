package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest {
    private static final String PASSWORD = "hunter2 p@ss:/+%é";

    @Test
    void thePasswordComesFromTheEnvironmentOverTls() {
        try (RedisServer redis = RedisServer.startTls(Manual.settings("--requirepass", "other"))) {
            Manual.addUser(redis, "ops", PASSWORD, List.of("~*", "+@all"));
            String authority = redis.certificateAuthority().pemFile().toString();
            Map<String, String> variables = Map.of(Target.URI, redis.uri(), Target.PASSWORD, PASSWORD);
            String withUser = redis.uri().replace("//", "//ops@");

            Run.with(variables, "", "doctor", "--strict", "--redis", withUser, "--tls-ca", authority)
                    .ended(0);
            Run untrusted = Run.with(variables, "", "inspect", "--user", "ops", "products", "1");
            Run plain = Run.on("redis://127.0.0.1:" + redis.port(), "mode");
            Run wrong = Run.with(variables, "", "doctor", "--json", "--tls-ca", authority);

            assertThat(untrusted.ended(3).words()).contains("certificate is not trusted");
            assertThat(plain.ended(3).words()).contains("A server that expects TLS");
            assertThat(wrong.ended(3).json().get("error").asText()).contains("wrong credentials");
            assertThat(untrusted.words() + wrong.words()).doesNotContain("hunter2");

            // The server's own certificate will do for a client.
            redis.call("CONFIG", "SET", "tls-ca-cert-file", authority);
            redis.call("CONFIG", "SET", "tls-auth-clients", "yes");
            String[] anonymous = {"doctor", "--user", "ops", "--tls-ca", authority};
            Stream<String> certificate = Stream.of(
                    "--tls-cert=" + authority.replace("ca.crt", "server.crt"),
                    "--tls-key=" + authority.replace("ca.crt", "server.key"));
            Run.with(variables, "", anonymous).ended(3);
            Run.with(
                            variables,
                            "",
                            Stream.concat(Stream.of(anonymous), certificate).toArray(String[]::new))
                    .ended(0);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "doctor redis://:hunter2@cache.example",
                "redis://:hunter2@cache.example doctor",
                "doctor --password=hunter2",
                "doctor -ahunter2",
                "doctor --password hunter2",
                "doctor --redis redis://:hunter2@cache.example:port",
                "doctor --timeout redis://:hunter2@cache.example",
                "doctor --timeout --redis=redis://:hunter2@cache.example"
            })
    void aMisplacedPasswordIsNotRepeated(String line) {
        assertThat(Run.of(line.split(" ")).ended(2).words())
                .startsWith("seawall: ")
                .doesNotContain("hunter2");
    }

    @Test
    void aBadUriIsExplained() {
        assertThat(Run.on("localhost:6379", "doctor").ended(2).words()).contains("must start with redis://, rediss://");
    }

    @Test
    void noRedisIsAssumed() {
        assertThat(Run.of("doctor").ended(2).words()).contains("--redis");
    }

    @Test
    void anUnreachableRedisIsNamed() {
        try (RedisServer redis = RedisServer.start();
                FaultProxy link = FaultProxy.to(redis)) {
            link.refuse();

            assertThat(Run.on(link.uri(), "doctor").ended(3).words()).contains(":" + link.port() + " cannot be used");
            assertThat(Run.on(link.uri(), "invalidate", "products", "1")
                            .ended(3)
                            .words())
                    .contains(":" + link.port() + " cannot be used");
        }
    }
}
