package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.Servers.info;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Servers;
import dev.seawall.support.StandIn;
import dev.seawall.support.Table;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hosted services and compatible servers, each as a stand-in in front of real Redis. */
class HostedTest {
    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void aPlainRedisIsNamedAsOneProcessAndKeepsItsTtls() {
        rows(fleet.node()).ttl(ofHours(1)).build(id -> "row").get(1L);
        fleet.awaitFills();

        assertThat(log.with("is one process")).hasSize(1);
        assertThat(millisLeft(fleet.redis(), 1)).isGreaterThan(ofMinutes(50).toMillis());
    }

    @Test
    void aPlainRedisWhoseInfoIsRenamedKeepsItsTtlsAndItsTracking() {
        RedisServer redis = fleet.own(RedisServer.start("--rename-command", "INFO", ""));

        rows(fleet.node(patient(Seawall.builder().redis(redis.uri()))))
                .ttl(ofHours(1))
                .build(id -> "row")
                .get(1L);
        fleet.awaitFills();

        assertThat(millisLeft(redis, 1)).isGreaterThan(ofMinutes(50).toMillis());
        assertThat(log.at("WARN"))
                .singleElement()
                .asString()
                .contains("refuses INFO")
                .doesNotContain("proxy", "TRACKING");
    }

    @Test
    void aProxyThatSpeaksResp3AndRefusesInfoIsGivenAwayByItsShards() {
        fleet.node(patient(Seawall.builder().redis(twoShards().refusing("INFO").uri())));

        assertThat(log.with("taken for a proxy")).hasSize(1);
    }

    @Test
    void behindAProxyWithShardsTheContractHoldsAndOneLineSaysAtWhatCost() {
        StandIn proxy = twoShards();

        new TwoNodes(fleet, proxy.uri()).assertContractHolds();

        assertThat(log.at("WARN"))
                .hasSize(2)
                .allMatch(line -> line.contains("taken for a proxy") && line.contains("at most 30000 ms"));
        assertThat(info(fleet.redis(), "tracking_clients")).isZero();
    }

    @Test
    void behindAProxyEveryKindOfEntryEndsWithinHalfAMinuteByDefault() {
        Seawall node = fleet.node(patient(Seawall.builder().redis(serverless().uri())));
        SeawallCache<Long, String> cache =
                rows(node).ttl(ofHours(1)).absentTtl(ofHours(1)).build(id -> id == 2 ? null : "row");

        cache.get(1L);
        cache.get(2L);
        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 3L);
            write.put(cache, 3L, "written");
        }
        Fleet.awaitHeartbeat(node);

        assertThat(LongStream.of(1, 2, 3).mapToObj(id -> millisLeft(fleet.redis(), id)))
                .allSatisfy(left -> assertThat(left).isBetween(15_000L, 30_000L));
    }

    @Test
    void anInvalidationThatAHiddenShardLosesInAFailoverIsStaleOnlyUntilTheProxyTtl() {
        RedisServer second = fleet.own(RedisServer.start());
        StandIn proxy = fleet.own(new StandIn(fleet.redis(), second));
        int shard = 1 - proxy.shardOf("seawall::members");
        long id = proxy.shardOf(keyOf(1)) == shard ? 1 : 2;
        RedisServer primary = List.of(fleet.redis(), second).get(shard);
        primary.call("CONFIG", "SET", "repl-diskless-sync-delay", "0");
        RedisServer replica = fleet.own(RedisServer.start("--replicaof", "127.0.0.1", "" + primary.port()));
        await().until(() -> replica.call("INFO", "replication").toString().contains("master_link_status:up"));
        Table table = new Table().with(id, "old");
        Seawall node = fleet.node(patient(Seawall.builder().redis(proxy.uri()).proxyTtl(ofSeconds(4))));
        SeawallCache<Long, String> cache = rows(node).ttl(ofHours(1)).build(table);
        cache.get(id);
        fleet.awaitFills();
        Servers.awaitReplicated(primary, replica);

        replica.call("REPLICAOF", "NO", "ONE");
        cache.write(id, () -> table.put(id, "new"));
        Fleet.awaitHeartbeat(node);
        proxy.replace(shard, replica);

        assertThat(cache.get(id)).as("the invalidation was lost").isEqualTo("old");
        await().atMost(ofSeconds(10)).until(() -> cache.get(id).equals("new"));
    }

    @Test
    void behindAProxyAnEntryThatWasStoredWithoutTheLimitIsLoadedAgain() {
        Table table = new Table().with(1, "old");
        Seawall.Builder builder = patient(Seawall.builder().redis(serverless().uri()));
        rows(fleet.node(builder.proxyTtl(ofHours(1))))
                .ttl(ofHours(1))
                .build(table)
                .get(1L);
        table.put(1, "new");

        assertThat(rows(fleet.node(builder.proxyTtl(ofSeconds(30))))
                        .ttl(ofHours(1))
                        .build(table)
                        .get(1L))
                .isEqualTo("new");
    }

    @Test
    void behindAProxyARefreshIsDueByTheShorterTtl() {
        Table table = new Table().with(1, "row");
        Seawall node = fleet.node(patient(Seawall.builder().redis(serverless().uri())));
        SeawallCache<Long, String> cache =
                rows(node).ttl(ofHours(1)).refreshAhead().build(table);

        await().during(ofMillis(500)).until(() -> cache.get(1L).equals("row") && table.loads() == 1);
    }

    @Test
    void behindAProxyAKeyFilterHidesNothing() {
        Table table = new Table().with(1, "listed").with(2, "its add was lost");
        SeawallCache<Long, String> direct = withFilter(fleet.node(), table);
        direct.rebuildKeyFilter().join();
        assertThat(direct.stats().keyFilterInUse()).isTrue();

        StandIn proxy = fleet.own(new StandIn(fleet.redis()).answering(HostedTest::refuseTwoSlots));
        SeawallCache<Long, String> proxied = withFilter(fleet.node(proxy.uri()), table);

        assertThat(proxied.get(1L)).isEqualTo("listed");
        assertThat(proxied.stats().keyFilterInUse()).isFalse();
        assertThat(proxied.get(2L)).isEqualTo("its add was lost");
        assertThatThrownBy(() -> proxied.rebuildKeyFilter().join()).hasMessageContaining("behind a proxy");
    }

    @Test
    void onAServerlessClusterTheContractHolds() {
        new TwoNodes(fleet, serverless().uri()).assertContractHolds();

        assertThat(log.at("WARN")).hasSize(2).allMatch(line -> line.contains("gives no run id"));
    }

    @Test
    void onAServerlessClusterLocksCountersAndAtomicValuesWork() {
        Seawall node = fleet.node(patient(Seawall.builder().redis(serverless().uri())));

        assertThat(node.lock("job")
                        .<Long, RuntimeException>call(
                                ofSeconds(5), held -> node.counter("visits").add(2)))
                .isEqualTo(2);
        node.atomic("owner", String.class).set("me");

        assertThat(node.counter("visits").get()).isEqualTo(2);
        assertThat(node.atomic("owner", String.class).get()).isEqualTo("me");
        assertThat(log.with("refuses WAIT")).hasSize(1);
    }

    @Test
    void aProxyThatChecksScriptsAsTairsDoesServesEveryFeature() {
        StandIn tair = twoShards()
                .answering(HostedTest::refuseTwoSlots)
                .answering(words -> words.get(0).equals("EVAL")
                                && !ScriptRulesTest.brokenRules(words.get(1)).isEmpty()
                        ? "-ERR bad lua script for redis cluster\r\n"
                        : null);
        TwoNodes nodes = new TwoNodes(fleet, tair.uri());
        Seawall node = nodes.writerNode;

        nodes.assertContractHolds();
        node.lock("job")
                .run(ofSeconds(5), held -> node.atomic("owner", String.class).set("me"));

        assertThat(nodes.readerNode.atomic("owner", String.class).get()).isEqualTo("me");
        assertThat(node.counter("visits").add(2)).isEqualTo(2);
        assertThat(log.with("taken for a proxy")).hasSize(2).allMatch(line -> line.contains("CROSSSLOT"));
    }

    @Test
    void behindAProxyANodeGoesAlongWithTheNameThatOlderNodesGiveTheServer() {
        TwoNodes nodes = new TwoNodes(
                        fleet,
                        fleet.own(new StandIn(fleet.redis()).answering(HostedTest::refuseTwoSlots))
                                .uri())
                .warm();

        fleet.redis().call("HSET", "seawall::members", "server", "0");
        Object beat = fleet.redis().call("HGET", "seawall::members", "beat");
        await().until(() -> !beat.equals(fleet.redis().call("HGET", "seawall::members", "beat")));

        assertThat(fleet.redis().call("HGET", "seawall::members", "server")).isEqualTo("0");
        nodes.assertCurrentAfterLoading(0);
    }

    @Test
    void aProxyThatRefusesInfoAndResp3IsUsedWithTheLimit() {
        StandIn proxy = twoShards().refusing("HELLO", "INFO", "CLIENT", "CLUSTER", "WAIT");
        TwoNodes nodes = new TwoNodes(fleet, proxy.uri());

        nodes.assertContractHolds();

        assertThat(nodes.writerNode.counter("visits").add(2)).isEqualTo(2);
        assertThat(log.with("taken for a proxy")).hasSize(2).allMatch(line -> line.contains("refuses INFO"));
    }

    @Test
    void garnetIsRefusedBeforeAnythingIsWritten() {
        StandIn garnet =
                fleet.own(new StandIn(fleet.redis()).rewritingInfo(info -> "garnet_version:1.0.80\r\n" + info));

        assertThatThrownBy(() -> fleet.node(patient(Seawall.builder().redis(garnet.uri()))))
                .isInstanceOf(SeawallException.class)
                .hasMessageContainingAll("Garnet", "not atomic");
        assertThat(fleet.redis().call("DBSIZE")).isEqualTo(0L);
    }

    @Test
    void dragonflyIsUsedWithoutTrackingAndItsCacheModeRefusesCounters() {
        fleet.redis().call("CONFIG", "SET", "maxmemory", "100mb");
        // It has no run id to give, in a script either.
        StandIn dragonfly = fleet.own(new StandIn(fleet.redis())
                .answering(words -> StandIn.keysOf(words).contains("seawall::probe:0") ? StandIn.bulk("") : null)
                .rewritingInfo(info -> info.replaceFirst("run_id:\\w+", "dragonfly_version:df-v1.30.0")
                        .replace("maxmemory_policy:noeviction", "maxmemory_policy:eviction")));
        TwoNodes nodes = new TwoNodes(fleet, dragonfly.uri());

        nodes.assertContractHolds();

        assertThat(millisLeft(fleet.redis(), 1)).isGreaterThan(ofMinutes(5).toMillis());
        assertThat(log.at("WARN")).hasSize(2).allMatch(line -> line.contains("is Dragonfly"));
        assertThatThrownBy(() -> nodes.writerNode.counter("visits").add(1)).hasMessageContaining("could be evicted");
    }

    private StandIn twoShards() {
        return fleet.own(new StandIn(fleet.redis(), fleet.own(RedisServer.start())));
    }

    /** A Cluster of one virtual node, as ElastiCache Serverless shows itself. */
    private StandIn serverless() {
        StandIn service = fleet.own(new StandIn(fleet.redis()));
        String nodes = "a".repeat(40) + " " + service.address() + "@0 myself,master - 0 0 0 connected 0-16383\n";
        return service.refusing("WAIT", "CLIENT", "CONFIG")
                .answering(words -> words.get(0).equals("CLUSTER") ? StandIn.bulk(nodes) : null)
                .answering(HostedTest::refuseTwoSlots)
                .rewritingInfo(info -> info.replaceFirst("run_id:\\w+", "run_id:0")
                        .replace("_mode:standalone", "_mode:cluster")
                        .replace(
                                "connected_slaves:0",
                                "connected_slaves:1\r\nslave0:ip=127.0.0.1,port=0,state=online,offset=0,lag=0"));
    }

    private static String refuseTwoSlots(List<String> command) {
        return StandIn.keysOf(command).stream().map(StandIn::tagOf).distinct().count() > 1
                ? "-CROSSSLOT Keys in request don't hash to the same slot\r\n"
                : null;
    }

    private static SeawallCache<Long, String> withFilter(Seawall node, Table table) {
        return rows(node)
                .keyFilter(KeyFilter.bitmap(100, () -> LongStream.of(1).boxed()))
                .build(table);
    }

    private static long millisLeft(RedisServer redis, long id) {
        return (Long) redis.call("PTTL", keyOf(id));
    }
}
