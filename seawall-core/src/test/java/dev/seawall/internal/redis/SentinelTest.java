package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Servers.address;
import static dev.seawall.support.Servers.awaitReplicated;
import static dev.seawall.support.Servers.awaitSeasoned;
import static dev.seawall.support.Servers.stopReplication;
import static dev.seawall.support.Servers.through;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.support.DeployingPage;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Servers;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SentinelTest {
    private static final String PASSWORD = "s3cret @:/,#?%+é";

    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aWriteADeliveryAndModesThatACrashLostAreReplayedAndTheCacheStaysWarm() {
        RedisSentinel sentinel = deploy(null);
        RedisServer heir = sentinel.replicas().get(0);
        awaitSeasoned(heir);
        TwoNodes nodes = new TwoNodes(fleet, sentinel.uri()).warm();
        nodes.readerNode
                .cache("bypassed", Long.class, String.class)
                .build(id -> "old")
                .get(1L);
        SeawallCache<Long, String> mended =
                nodes.readerNode.cache("mended", Long.class, String.class).build();
        mended.get(1L, id -> "wrong");
        nodes.writerNode.setCacheMode("mended", Mode.BYPASS);
        stopReplication(sentinel.primary(), heir);
        byte[] old = heir.callForBytes("GET", keyOf(1));

        nodes.writerNode.setCacheMode("bypassed", Mode.BYPASS);
        nodes.writerNode.setCacheMode("mended", Mode.NORMAL);
        nodes.write(1, "new");
        nodes.table.put(3, "delivered");
        nodes.writerNode.deliver(List.of(nodes.writer.invalidationOf(3L))).join();
        assertThat(heir.callForBytes("GET", keyOf(1))).isNotNull().isEqualTo(old);
        sentinel.killPrimary();
        awaitOutage(nodes.writerNode, nodes.readerNode);
        assertThat(nodes.reader.get(1L)).isEqualTo("new");
        nodes.awaitInUse();

        nodes.assertCurrentAfterLoading(2);
        assertThat(fleet.node(TwoNodes.patient(Seawall.builder().redis(sentinel.uri())))
                        .cacheModes())
                .containsEntry("bypassed", Mode.BYPASS)
                .containsEntry("mended", Mode.NORMAL);
        assertThat(mended.get(1L, id -> "right")).isEqualTo("right");
        nodes.assertContractHolds();
    }

    @Test
    void aWriteToADeposedPrimaryThatIsStillAliveIsReplayedAndTheCacheStaysWarm() {
        RedisSentinel sentinel = deploy(PASSWORD);
        RedisServer deposed = sentinel.primary();
        RedisServer heir = sentinel.replicas().get(0);
        awaitSeasoned(heir);
        FaultNetwork network = fleet.own(new FaultNetwork());
        TwoNodes nodes = new TwoNodes(
                        fleet,
                        through(network, fleet).redis(sentinel.uri()),
                        Seawall.builder().redis(sentinel.uri()))
                .warm();
        awaitReplicated(deposed, heir);
        byte[] old = heir.callForBytes("GET", keyOf(1));

        sentinel.sentinels().forEach(each -> network.proxy(each.port()).refuse());
        sentinel.failover();
        awaitOutage(nodes.readerNode);
        nodes.write(1, "new");
        assertThat(heir.callForBytes("GET", keyOf(1))).isNotNull().isEqualTo(old);
        assertThat(nodes.reader.get(1L)).isEqualTo("new");
        network.restore();
        nodes.awaitInUse();

        assertThat(deposed.call("ROLE").toString()).startsWith("[master");
        nodes.assertCurrentAfterLoading(1);
        assertThat(log.with("s3cret")).isEmpty();
    }

    @Test
    void oneSentinelIsEnoughAndWithNoneThePrimaryStaysInUse() {
        RedisSentinel sentinel = deploy(null);
        List<RedisServer> sentinels = sentinel.sentinels();
        awaitSeasoned(sentinel.replicas().get(0));
        sentinels.get(0).kill();
        sentinels.get(1).freeze();

        TwoNodes nodes = new TwoNodes(fleet, sentinel.uri()).warm();
        assertThat(log.at("WARN")).isEmpty();
        RedisServer deposed = sentinel.primary();
        awaitReplicated(deposed, sentinel.replicas().get(0));
        RedisServer heir = sentinel.failover();
        await().until(() -> clientsOf(heir) == 2 && clientsOf(deposed) == 0);
        nodes.awaitInUse();
        nodes.assertCurrentAfterLoading(0);

        sentinels.forEach(RedisServer::kill);
        await().until(() -> log.with("A failover would be missed").size() == 2);
        nodes.assertContractHolds();
    }

    @Test
    void sentinelsThatAreAllPointedAtAnotherPrimaryAreFollowed() {
        RedisSentinel sentinel = deploy(null);
        RedisServer former = sentinel.primary();
        TwoNodes nodes = new TwoNodes(fleet, sentinel.uri()).warm();

        for (RedisServer each : sentinel.sentinels()) {
            each.call("SENTINEL", "REMOVE", sentinel.name());
            each.call(
                    "SENTINEL",
                    "MONITOR",
                    sentinel.name(),
                    "127.0.0.1",
                    "" + fleet.redis().port(),
                    "2");
        }

        await().until(() -> clientsOf(fleet.redis()) == 2 && clientsOf(former) == 0);
        nodes.awaitInUse();
        nodes.assertContractHolds();
    }

    @Test
    void passwordsAndNamesAreUsedOrReportedAsWrong() {
        RedisSentinel sentinel = deploy(PASSWORD);
        String uri = sentinel.uri();
        RedisServer last = sentinel.sentinels().get(2);
        // The first Sentinel's silence must not hide what the others say.
        sentinel.sentinels().get(0).kill();
        List<RedisServer> alive = sentinel.sentinels().subList(1, 3);

        assertRefused(Seawall.builder().redis(uri.replace("s3cret", "s3cret2")), "wrong credentials");
        assertRefused(Seawall.builder().redis(uri + "-typo"), "no primary of that name");
        assertRefused(Seawall.builder().redis(last.uri()), "it is a Sentinel");
        assertRefused(
                Seawall.builder().redis("redis-sentinel://" + address(fleet.redis()) + "#seawall"),
                "it is not a Sentinel");

        alive.forEach(each -> each.call("ACL", "SETUSER", "default", "resetpass", ">" + PASSWORD));
        new TwoNodes(fleet, uri.replace("#", "/3#")).assertContractHolds();
        assertThat(sentinel.primary().call("INFO", "keyspace").toString())
                .contains("db3:")
                .doesNotContain("db0:");

        alive.forEach(each -> each.call("ACL", "SETUSER", "default", "resetpass", ">s3cret of their own"));
        assertRefused(Seawall.builder().redis(uri), "Sentinel at", "wrong credentials");
        Seawall node =
                fleet.node(TwoNodes.patient(Seawall.builder().redis(uri).sentinelPassword("s3cret of their own")));
        assertThat(node.stats().usingRedis()).isTrue();

        alive.forEach(each -> each.call("ACL", "SETUSER", "watcher", "on", ">a third s3cret", "allchannels", "+@all"));
        node = fleet.node(TwoNodes.patient(
                Seawall.builder().redis(uri).sentinelUser("watcher").sentinelPassword("a third s3cret")));
        assertThat(node.stats().usingRedis()).isTrue();
        assertThat(log.with("s3cret")).isEmpty();
    }

    private void assertRefused(Seawall.Builder builder, String... words) {
        assertThatThrownBy(() -> fleet.node(TwoNodes.patient(builder)))
                .isInstanceOf(SeawallException.class)
                .hasMessageContainingAll(words)
                .hasMessageNotContaining("s3cret");
    }

    /** Counts Seawall's connections, which are the only ones with tracking. */
    private static long clientsOf(RedisServer server) {
        return Servers.info(server, "tracking_clients");
    }

    /** Starts a deployment and gives it the manual's settings. */
    private RedisSentinel deploy(String password) {
        RedisSentinel sentinel = fleet.own(RedisSentinel.start(1, password));
        for (List<String> words : DeployingPage.directives("redis.conf")) {
            sentinel.servers().forEach(server -> server.call("CONFIG", "SET", words.get(0), words.get(1)));
        }
        for (List<String> words : DeployingPage.directives("sentinel.conf")) {
            String option = words.get(1).equals("monitor") ? "quorum" : words.get(1);
            String value = words.get(words.size() - 1);
            sentinel.sentinels().forEach(each -> each.call("SENTINEL", "SET", words.get(2), option, value));
        }
        return sentinel;
    }
}
