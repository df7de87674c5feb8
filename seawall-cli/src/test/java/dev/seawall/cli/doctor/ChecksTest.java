package dev.seawall.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.internal.redis.Server;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Judges servers that a test must not or cannot start: those open to the network, and old ones. */
class ChecksTest {
    private static final Features CACHES = new Features(false, false);

    @ParameterizedTest
    @CsvSource({
        "7.0.15, 127.0.0.1 -::1,     no,  true,  OK",
        "7.0.15, * -::*,             no,  true,  FAIL",
        "7.0.15, 127.0.0.1 10.0.0.5, no,  true,  FAIL",
        "7.0.15, 0.0.0.0,            yes, true,  WARN",
        "6.2.6,  0.0.0.0,            yes, true,  FAIL",
        "6.2.6,  '',                 yes, true,  WARN",
        "7.0.15, 10.0.0.5,           no,  false, OK",
        "7.0.15, 10.0.0.5,           no,       , UNKNOWN",
    })
    void exposureFollowsFromTheSettings(
            String version, String bind, String protectedMode, Boolean passwordless, Finding.Level level) {
        ServerFacts server = facts(
                Map.of("redis_version", version), Map.of("bind", bind, "protected-mode", protectedMode), passwordless);

        assertThat(new ExposureCheck(server).finding().level()).isEqualTo(level);
    }

    @ParameterizedTest
    @CsvSource({"0, yes, OK", "0, optional, FAIL", "6379, yes, FAIL"})
    void aClientCertificateDoesForAPasswordIfEveryClientNeedsOne(String plainPort, String asked, Finding.Level level) {
        ServerFacts server =
                facts(Map.of(), Map.of("bind", "10.0.0.5", "port", plainPort, "tls-auth-clients", asked), true);

        assertThat(new ExposureCheck(server).finding().level()).isEqualTo(level);
    }

    @Test
    void remoteDebugCommandsAreARiskEvenWithAPassword() {
        ServerFacts server = facts(Map.of(), Map.of("bind", "10.0.0.5", "enable-debug-command", "yes"), false);

        assertThat(new ExposureCheck(server).finding().fix()).contains("enable-debug-command");
    }

    @ParameterizedTest
    @CsvSource({"5.0.14, FAIL", "6.0.20, FAIL", "6.2.0, OK", "6.10.0, OK", "10.0.0, OK"})
    void versionsCompareAsNumbers(String version, Finding.Level level) {
        ServerFacts server = facts(Map.of("redis_version", version), Map.of(), false);

        assertThat(new AccessChecks(server, CACHES, "shop:").findings())
                .filteredOn(finding -> finding.check().equals("version"))
                .extracting(Finding::level)
                .containsExactly(level);
    }

    @Test
    void tablesThatAreNearlyFullAreWarnedOf() {
        ServerFacts server = facts(
                Map.of("redis_version", "7.0.0", "tracking_total_keys", "950", "connected_clients", "95"),
                Map.of("tracking-table-max-keys", "1000", "maxclients", "100"),
                false);

        assertThat(new AccessChecks(server, CACHES, "shop:").findings())
                .filteredOn(finding -> finding.level() == Finding.Level.WARN)
                .extracting(Finding::check)
                .containsExactly("tracking", "clients");
    }

    @Test
    void locksFailOnAServerThatDoesEvict() {
        ServerFacts server = facts(
                Map.of("maxmemory", "1000", "maxmemory_policy", "volatile-lru", "evicted_keys", "3"), Map.of(), false);

        assertThat(new DataChecks(server, new Features(true, false)).findings())
                .extracting(Finding::level)
                .containsExactly(Finding.Level.FAIL, Finding.Level.OK);
    }

    @Test
    void dragonflysCacheModeFailsAtomicValues() {
        ServerFacts server = facts(Map.of("maxmemory", "1000", "maxmemory_policy", "eviction"), Map.of(), false);

        assertThat(new DataChecks(server, new Features(false, true))
                        .findings()
                        .findFirst()
                        .orElseThrow()
                        .summary())
                .contains("evicts any key");
    }

    @Test
    void aServerlessCacheWorksAtAStatedCost() {
        Server.Limits found = new Server.Limits("is a proxy", "gives no run id", null);

        assertThat(concernsOf("0", found, CommandProbe.WAIT, CommandProbe.TRACKING))
                .containsExactly("WARN tracking", "WARN server", "WARN wait");
    }

    @Test
    void aRedisThatOnlyDeniesWaitFailsAndSoDoScriptsThatAreNotAtomic() {
        String realRunId = "a".repeat(40);

        assertThat(concernsOf(realRunId, new Server.Limits(null, null, null), CommandProbe.WAIT))
                .containsExactly("FAIL acl");
        assertThat(concernsOf(realRunId, new Server.Limits(null, null, "is Garnet")))
                .containsExactly("FAIL server");
    }

    private static Stream<String> concernsOf(String runId, Server.Limits found, String... refused) {
        Map<String, String> info = Map.of("redis_version", "7.1", "slave0", "state=online", "run_id", runId);
        ServerFacts server = new ServerFacts(
                "server", true, true, info, Map.of(), new CommandProbe(Set.of(refused), false, null), found, false);
        return new AccessChecks(server, new Features(true, true), "shop:")
                .findings()
                .filter(finding -> finding.level() != Finding.Level.OK)
                .map(finding -> finding.level() + " " + finding.check());
    }

    private static ServerFacts facts(Map<String, String> info, Map<String, String> config, Boolean passwordless) {
        return new ServerFacts(
                "server", true, true, info, config, new CommandProbe(Set.of(), false, null), null, passwordless);
    }
}
