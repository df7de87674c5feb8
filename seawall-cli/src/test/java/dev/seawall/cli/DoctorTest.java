package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorTest {
    @Test
    void theManualsSettingsPassAndNothingIsLeftBehind() {
        try (RedisServer redis = RedisServer.start(Manual.settings())) {
            Run run = Run.on(redis.uri(), "doctor", "--strict").ended(0);

            assertThat(run.words())
                    .contains(
                            "Standalone Redis",
                            "One process is behind the connection",
                            "Passed: 0 failures, 0 warnings, 0 not checked.");
            assertThat(redis.call("DBSIZE")).isEqualTo(0L);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--maxmemory 0,                         --strict,  1, warn eviction",
        "--maxmemory-policy allkeys-lru,        --json,    0, warn eviction",
        "--maxmemory-policy allkeys-lru --appendonly yes, --atomics, 1, fail eviction",
        "--maxmemory-policy volatile-random,    --json,    0, warn eviction",
        "--maxmemory-policy volatile-ttl,       --json,    0, warn eviction",
        "--maxmemory-policy volatile-lru,       --locks,   0, warn eviction",
        "--appendonly no,                       --atomics, 1, fail persistence",
        "--appendonly yes --appendfsync always, --json,    0, warn persistence",
        "--min-replicas-to-write 1,             --json,    1, fail writes",
        "--rename-command EVAL hidden,          --json,    1, fail acl",
        "--rename-command HELLO hidden,         --json,    0, warn tracking",
    })
    void aRiskySettingIsNamedWithItsFix(String setting, String option, int exitCode, String concern) {
        try (RedisServer redis = RedisServer.start(Manual.settings(setting.split(" ")))) {
            String[] arguments =
                    Stream.of("doctor", "--json", option).distinct().toArray(String[]::new);
            Run run = Run.on(redis.uri(), arguments).ended(exitCode);

            assertThat(run.concerns()).containsExactly(concern);
            assertThat(run.json().at("/findings/0/fix").asText()).isNotBlank();
        }
    }

    @Test
    void aFullServerFails() {
        try (RedisServer redis = RedisServer.start("--maxmemory-policy", "noeviction")) {
            redis.call("CONFIG", "SET", "maxmemory", "1");

            Run run = Run.on(redis.uri(), "doctor", "--json").ended(1);

            assertThat(run.concerns()).containsExactly("fail writes", "warn eviction");
            // Locks go on working when memory is full.
            assertThat(run.json().at("/findings/1").toString())
                    .contains("atomic values and counters cannot change")
                    .doesNotContain("no lock");
        }
    }

    @Test
    void theManualsAclPassesAndEachMissingPermissionIsFound() {
        List<String> acl = Manual.acl("operations/deploying.md");
        try (RedisServer redis = RedisServer.start(Manual.settings())) {
            String uri = redis.uri().replace("//", "//shop:secret@");
            Manual.addUser(redis, "shop", "secret", acl);
            assertThat(Run.on(uri, "doctor", "--json").ended(0).concerns()).containsExactly("unknown exposure");

            Manual.addUser(redis, "shop", "secret", List.of("~shop:*", "+del"));
            List<String> named = List.of(Run.on(uri, "doctor").ended(1).words().split(" "));
            assertThat(named.stream().filter(word -> word.startsWith("+")))
                    .containsExactlyInAnyOrderElementsOf(acl.stream()
                            .filter(rule -> rule.startsWith("+") && !rule.equals("+del"))
                            .toList());

            Manual.addUser(redis, "shop", "secret", List.of("~shop:*", "+@all", "-del"));
            assertThat(Run.on(uri, "doctor").ended(1).words()).contains("Add +del to");
            assertThat(redis.call("DBSIZE")).isEqualTo(0L);

            Manual.addUser(redis, "shop", "secret", List.of("~other:*", "+@all"));
            assertThat(Run.on(uri, "doctor").ended(1).words()).contains("Add ~shop:* to its ACL");
        }
    }

    @Test
    void whatAManagedRedisHidesIsNotChecked() {
        try (RedisServer redis = RedisServer.start(Manual.settings())) {
            String uri = redis.uri().replace("//", "//app:secret@");
            Manual.addUser(redis, "app", "secret", List.of("~*", "+@all", "-config", "-info", "-acl"));

            Run run = Run.on(uri, "doctor", "--json", "--atomics").ended(0);

            assertThat(run.concerns())
                    .containsExactly(
                            "warn info",
                            "unknown version",
                            "unknown eviction",
                            "unknown persistence",
                            "unknown exposure");
        }
    }
}
