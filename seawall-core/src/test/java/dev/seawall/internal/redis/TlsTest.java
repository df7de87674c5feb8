package dev.seawall.internal.redis;

import static dev.seawall.support.Servers.address;
import static dev.seawall.support.TwoNodes.patient;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Servers;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.SslOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
    /** Shared, because making certificates takes seconds. */
    static RedisServer redis;

    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @BeforeAll
    static void start() {
        redis = RedisServer.startTls();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Test
    void aTrustedCertificateForTheHostIsAccepted() {
        new TwoNodes(fleet, trusting(redis.uri())).assertContractHolds();
    }

    @Test
    void anUntrustedCertificateIsRefused() {
        assertRefused(Seawall.builder().redis(redis.uri()), "TLS certificate is not trusted");
        assertRefused(Seawall.builder().redis(redis.uri() + "?verifyPeer=CA"), "TLS certificate is not trusted");
    }

    @Test
    void aCertificateForAnotherHostIsRefusedUnlessOnlyTheChainIsToBeChecked() {
        assertRefused(trusting("rediss://" + address(redis)), "is for another host");

        Seawall node = fleet.node(patient(trusting("rediss://" + address(redis) + "?verifyPeer=CA")));
        assertThat(node.stats().usingRedis()).isTrue();
    }

    @Test
    void aClientCertificateIsPresentedAndItsLackIsReported() {
        redis.call("CONFIG", "SET", "tls-ca-cert-file", fileOf(redis, "ca.crt").toString());
        redis.call("CONFIG", "SET", "tls-auth-clients", "yes");
        try {
            SslOptions mutual = trust(redis)
                    .keyManager(fileOf(redis, "server.crt"), fileOf(redis, "server.key"), null)
                    .build();
            Seawall node =
                    fleet.node(patient(Seawall.builder().redis(redis.uri()).sslOptions(mutual)));
            assertThat(node.stats().usingRedis()).isTrue();

            // The server's alert races with its reset, so the first attempt may look like an outage.
            try {
                fleet.node(trusting(redis.uri()));
            } catch (SeawallException refused) {
                assertThat(refused).hasMessageContaining("client certificate");
            }
            await().until(() -> log.at("ERROR").stream().anyMatch(line -> line.contains("client certificate")));
        } finally {
            redis.call("CONFIG", "SET", "tls-auth-clients", "no");
        }
    }

    @Test
    void aTrustStoreThatCannotBeReadIsRefusedAtOnce() {
        SslOptions options = SslOptions.builder()
                .truststore(redis.certificateAuthority().trustStore().toFile(), "wrong-s3cret")
                .build();

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> fleet.node(Seawall.builder().redis(redis.uri()).sslOptions(options)))
                .withMessageContaining("sslOptions")
                .withMessageNotContaining("s3cret");
    }

    @Test
    void aSentinelAndThePrimaryThatItNamesAreBothVerified(@TempDir Path directory) throws IOException {
        RedisServer sentinel = fleet.own(RedisServer.startTls("--sentinel"));
        sentinel.call("SENTINEL", "CONFIG", "SET", "resolve-hostnames", "yes");
        sentinel.call("SENTINEL", "CONFIG", "SET", "announce-hostnames", "yes");
        sentinel.call("SENTINEL", "MONITOR", "seawall", "localhost", "" + redis.port(), "2");
        String uri = "rediss-sentinel://localhost:" + sentinel.port() + "#seawall";
        Path both = Files.writeString(
                directory.resolve("both.crt"),
                Files.readString(redis.certificateAuthority().pemFile())
                        + Files.readString(sentinel.certificateAuthority().pemFile()));

        assertRefused(trusting(uri), "Sentinel at localhost:" + sentinel.port());
        assertRefused(
                Seawall.builder().redis(uri).sslOptions(trust(sentinel).build()), "Redis at localhost:" + redis.port());
        SslOptions options = SslOptions.builder().trustManager(both.toFile()).build();
        new TwoNodes(fleet, Seawall.builder().redis(uri).sslOptions(options)).assertContractHolds();
    }

    @Test
    void aClusterNodeIsVerifiedByTheNameThatItAnnounces() {
        assumeFalse(Servers.isRedis6(redis), "host names came with Redis 7");
        RedisServer node = fleet.own(RedisServer.startTls(
                "--cluster-enabled", "yes",
                "--tls-cluster", "yes",
                "--tls-ca-cert-file", "ca.crt",
                "--cluster-announce-ip", "127.0.0.1",
                "--cluster-announce-hostname", "localhost"));
        node.call("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
        await().until(() -> node.call("CLUSTER", "INFO").toString().contains("cluster_state:ok"));

        new TwoNodes(
                        fleet,
                        Seawall.builder()
                                .redis(node.uri())
                                .sslOptions(trust(node).build()))
                .assertContractHolds();
    }

    @Test
    void aClusterNodeThatAnnouncesItsAddressIsVerifiedByTheSeedsName() {
        RedisServer node = fleet.own(RedisServer.startTls(
                "--cluster-enabled", "yes",
                "--tls-cluster", "yes",
                "--tls-ca-cert-file", "ca.crt",
                "--cluster-announce-ip", "127.0.0.1"));
        node.call(Stream.concat(
                        Stream.of("CLUSTER", "ADDSLOTS"),
                        IntStream.range(0, 16_384).mapToObj(String::valueOf))
                .toArray(String[]::new));
        await().until(() -> node.call("CLUSTER", "INFO").toString().contains("cluster_state:ok"));
        Seawall.Builder builder =
                Seawall.builder().redis(node.uri()).sslOptions(trust(node).build());

        new TwoNodes(fleet, builder).assertContractHolds();
        assertThat(log.lines()).allMatch(line -> line.startsWith("INFO"));

        // The certificate of the announced node is still checked. Redis 6 cannot change its own port as it runs.
        if (!Servers.isRedis6(node)) {
            node.call("CONFIG", "SET", "cluster-announce-tls-port", "" + redis.port());
            assertRefused(builder, "Redis at 127.0.0.1:" + redis.port());
        }
    }

    private void assertRefused(Seawall.Builder builder, String words) {
        assertThatThrownBy(() -> fleet.node(patient(builder)))
                .isInstanceOf(SeawallException.class)
                .hasMessageContainingAll(words, "TLS certificate");
        assertThat(log.at("ERROR")).anyMatch(line -> line.contains(words));
    }

    private static Seawall.Builder trusting(String uri) {
        return Seawall.builder().redis(uri).sslOptions(trust(redis).build());
    }

    private static SslOptions.Builder trust(RedisServer server) {
        return SslOptions.builder().trustManager(fileOf(server, "ca.crt"));
    }

    private static File fileOf(RedisServer server, String name) {
        return server.certificateAuthority().pemFile().resolveSibling(name).toFile();
    }
}
