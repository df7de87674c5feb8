package dev.seawall.internal.redis;

import static dev.seawall.support.Servers.info;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.AtomicValue;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import dev.seawall.support.Deployment;
import dev.seawall.support.FailoverLoad;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Servers;
import dev.seawall.support.StandIn;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What locks and atomic values wait for, with several replicas and with replicas that fail. */
class ReplicasTest {
    private static final String SOLD = "seawall::counter:{sold}";
    private static final Duration PAUSE = ofSeconds(5);
    private static final Duration PATIENCE = ofSeconds(20);

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();

    @Test
    void aPlannedFailoverWithTwoReplicasLosesNoChangeAndGrantsNoLockTwice() {
        RedisSentinel sentinel = fleet.own(RedisSentinel.start(2));
        List<Seawall> nodes = List.of(fleet.node(sentinel.uri()), fleet.node(sentinel.uri()));

        FailoverLoad.Outcome outcome = new FailoverLoad(fleet, nodes, key -> true).through(sentinel::failover);

        assertThat(List.of(outcome.lost(), outcome.grantedTwice()))
                .as("%s", outcome)
                .containsOnly(0L);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aChangeReturnsOnlyOnceTheSlowestReplicaHasIt(int replicas) {
        RedisServer primary = primary();
        for (int i = 1; i < replicas; i++) {
            replicaOf(primary);
        }
        Seawall node = nodeWhoseTimeStandsStill(primary);
        sold(node).add(1);
        // It comes online after the node has counted, as after a failover.
        FaultProxy link = fleet.own(FaultProxy.to(primary));
        RedisServer slowest = replicaOf(primary, link.port());

        link.cut();
        CompletableFuture<Long> added = fleet.call(() -> sold(node).add(1));
        assertWaits(primary, added);
        link.restore();

        assertThat(added).succeedsWithin(PATIENCE).isEqualTo(2L);
        assertThat(slowest.call("GET", SOLD)).isEqualTo("2");
    }

    @Test
    void aReplicaThatIsFarAwayIsWaitedForUnderSteadyTraffic() {
        RedisServer primary = primary();
        FaultProxy link = fleet.own(FaultProxy.to(primary));
        RedisServer distant = replicaOf(primary, link.port());
        Seawall node = nodeWhoseTimeStandsStill(primary);

        // Longer than one WAIT lasts.
        link.delay(ofMillis(200));
        CompletableFuture<Long> added = fleet.call(() -> sold(node).add(1));
        List<CompletableFuture<Long>> traffic = new ArrayList<>();
        await().pollInterval(ofMillis(50)).until(() -> {
            traffic.add(fleet.call(() -> node.counter("views").add(1)));
            return added.isDone();
        });

        assertThat(added).isCompletedWithValue(1L);
        assertThat(distant.call("GET", SOLD)).isEqualTo("1");
        assertThat(traffic).allSatisfy(view -> assertThat(view).succeedsWithin(PATIENCE));
    }

    @Test
    void aFrozenReplicaCostsOnePauseAndIsWaitedForAgainOnceItHasCaughtUp() {
        RedisServer primary = primary();
        RedisServer sound = replicaOf(primary);
        RedisServer frozen = replicaOf(primary);
        Seawall node = nodeWhoseTimeStandsStill(primary);
        sold(node).add(1);

        frozen.freeze();
        CompletableFuture<Long> added = fleet.call(() -> sold(node).add(1));
        await().until(() -> {
            ticker.advanceToHeartbeat(ofMillis(250), node);
            return !log.with("no longer wait").isEmpty();
        });
        assertThat(added).succeedsWithin(PATIENCE).isEqualTo(2L);
        assertThat(log.with("no longer wait")).hasSize(1);
        assertThat(sold(node).add(1)).isEqualTo(3);
        assertThat(sound.call("GET", SOLD)).isEqualTo("3");

        frozen.resume();
        await().until(() -> !log.with("has caught up").isEmpty());
        frozen.freeze();
        CompletableFuture<Long> next = fleet.call(() -> sold(node).add(1));
        assertWaits(primary, next);
        frozen.resume();
        assertThat(next).succeedsWithin(PATIENCE).isEqualTo(4L);
    }

    @Test
    void aCompareAndSetFailsOnlyOnAValueThatTheReplicasHave() {
        RedisServer primary = primary();
        FaultProxy link = fleet.own(FaultProxy.to(primary));
        RedisServer replica = replicaOf(primary, link.port());
        AtomicValue<String> leader = nodeWhoseTimeStandsStill(primary).atomic("leader", String.class);
        leader.set("a");

        link.cut();
        leader.withoutReplicaWait().set("b");
        CompletableFuture<Boolean> swapped = fleet.call(() -> leader.compareAndSet("a", "c"));
        assertWaits(primary, swapped);
        // Longer than a plain read tries, and than one attempt waits.
        ticker.advance(ofSeconds(2));
        for (int threeRounds = 0; threeRounds < 3; threeRounds++) {
            assertWaits(primary, swapped);
        }
        link.restore();

        assertThat(swapped).succeedsWithin(PATIENCE).isEqualTo(false);
        assertThat(replica.callForBytes("HGET", "seawall::atomic:leader", "history"))
                .isEqualTo(primary.callForBytes("HGET", "seawall::atomic:leader", "history"));
    }

    @Test
    void aPromotedReplicaIsWaitedForWhileTheSentinelsCannotBeAsked() {
        Deployment.SENTINEL.nodes(fleet, 0);
        RedisSentinel sentinel = Deployment.sentinel();
        RedisServer deposed = sentinel.primary();
        FaultNetwork network = fleet.own(new FaultNetwork());
        Seawall node = fleet.node(ticker.drive(Servers.through(network, fleet).redis(sentinel.uri())));
        node.lock("stock").acquire(PAUSE).close();

        sentinel.sentinels().forEach(member -> network.proxy(member.port()).refuse());
        sentinel.failover();
        for (int census = 0; census < 4; census++) {
            ticker.advanceToHeartbeat(PAUSE, node);
        }

        assertThatThrownBy(() -> node.lock("stock").acquire(ofMillis(1500)))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining(Servers.address(deposed));
    }

    @Test
    void aNodeThatStartsDuringAFailoverKeepsOffTheOldPrimary() {
        Deployment.SENTINEL.nodes(fleet, 0);
        RedisSentinel sentinel = Deployment.sentinel();
        RedisServer leader = sentinel.sentinels().get(0);
        RedisServer heir = sentinel.replicas().get(0);
        // It refuses the Sentinel's order to take over, so the failover stays under way.
        heir.call("ACL", "SETUSER", "default", "-slaveof", "-replicaof");
        leader.call("SENTINEL", "SET", sentinel.name(), "failover-timeout", "60000");
        try {
            leader.call("SENTINEL", "FAILOVER", sentinel.name());
            Seawall node = fleet.node("redis-sentinel://" + Servers.address(leader) + "#" + sentinel.name());

            assertThatThrownBy(() -> node.lock("stock").tryAcquire()).hasMessageContaining("a failover is under way");

            heir.call("REPLICAOF", "NO", "ONE");
            node.lock("stock").acquire(PATIENCE).close();
            assertThat(heir.call("EXISTS", "seawall::lock:stock")).isEqualTo(1L);
        } finally {
            heir.call("ACL", "SETUSER", "default", "+@all");
            leader.call("SENTINEL", "SET", sentinel.name(), "failover-timeout", "3000");
        }
    }

    @Test
    void aNodeThatStartsBesideACutOffPrimaryGrantsNoLock() {
        Deployment.SENTINEL.nodes(fleet, 0);
        RedisSentinel sentinel = Deployment.sentinel();
        RedisServer replica = sentinel.replicas().get(0);
        FaultNetwork network = fleet.own(new FaultNetwork());
        List<FaultProxy> majority = sentinel.sentinels().stream()
                .skip(1)
                .map(member -> network.proxy(member.port()))
                .toList();
        majority.forEach(FaultProxy::refuse);
        // One Sentinel is enough while the primary has all its replicas.
        fleet.node(Servers.through(network, fleet).redis(sentinel.uri()))
                .lock("stock")
                .acquire(PAUSE)
                .close();

        // From this side, it looks the same as if the others had promoted it.
        replica.kill();
        try {
            await().until(() -> info(sentinel.primary(), "connected_slaves") == 0);
            Seawall node = fleet.node(Servers.through(network, fleet).redis(sentinel.uri()));

            assertThatThrownBy(() -> node.lock("stock").acquire(ofMillis(500)))
                    .isInstanceOf(RedisUnavailableException.class)
                    .hasMessageContaining("may have been replaced");

            majority.forEach(FaultProxy::restore);
            node.lock("stock").acquire(PATIENCE).close();
        } finally {
            replica.restart();
        }
    }

    @Test
    void aPrimaryThatIsCutOffFromItsClusterGivesUpNoReplica() {
        Seawall node = Deployment.CLUSTER.nodes(fleet, 1).get(0);
        RedisCluster cluster = Deployment.cluster();
        RedisServer primary = Deployment.CLUSTER.primaryOf("seawall::lock:stock");
        List<RedisServer> others = new ArrayList<>(cluster.servers());
        others.remove(primary);
        // A replica that the node has never seen online would not be waited for.
        Servers.awaitReplicated(primary, Deployment.CLUSTER.replicaOf("seawall::lock:stock"));
        cluster.awaitHealthy();
        node.lock("stock").acquire(PAUSE).close();

        // With Redis's default, a primary takes writes for this long after it is cut off.
        cluster.servers().forEach(server -> server.call("CONFIG", "SET", "cluster-node-timeout", "15000"));
        others.forEach(RedisServer::freeze);
        try {
            assertThatThrownBy(() -> node.lock("stock").acquire(PAUSE.plusMillis(500)))
                    .isInstanceOf(RedisUnavailableException.class)
                    .hasMessageContaining("not every replica");
        } finally {
            cluster.heal();
            cluster.servers().forEach(server -> server.call("CONFIG", "SET", "cluster-node-timeout", "2000"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SENTINEL", "CLUSTER"})
    void aDeadReplicaIsGivenUpWhileTheOthersStillSeeItsPrimary(Deployment redis) {
        redis.nodes(fleet, 0);
        Seawall node = fleet.node(ticker.drive(redis.builder()));
        sold(node).add(1);
        RedisServer replica = redis.replicaOf(SOLD);

        replica.kill();
        try {
            CompletableFuture<Long> added = fleet.call(() -> sold(node).add(1));
            for (int step = 0; step < 18; step++) {
                ticker.advanceToHeartbeat(ofMillis(250), node);
            }
            assertThat(added).succeedsWithin(PATIENCE).isEqualTo(2L);
        } finally {
            replica.restart();
        }
    }

    @Test
    void whereRedisRefusesWaitNothingIsChanged() {
        RedisServer primary = primary("--rename-command", "WAIT", "");
        replicaOf(primary);
        Seawall node = fleet.node(primary.uri());

        assertThatThrownBy(() -> sold(node).add(1))
                .isExactlyInstanceOf(SeawallException.class)
                .hasMessageContaining("withoutReplicaWait");
        assertThatThrownBy(() -> node.atomic("price", Long.class).set(1L)).isExactlyInstanceOf(SeawallException.class);
        assertThatThrownBy(() -> node.lock("stock").acquire(PAUSE)).isExactlyInstanceOf(SeawallException.class);

        assertThat(primary.call("EXISTS", SOLD, "seawall::atomic:price", "seawall::lock:stock"))
                .isEqualTo(0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void locksAndCountersWorkOnAServiceThatShowsAReplicaAndRefusesWait(boolean asCluster) {
        RedisServer primary = primary();
        replicaOf(primary);
        StandIn service = fleet.own(new StandIn(primary))
                .refusing("WAIT")
                .rewritingInfo(info -> info.replaceFirst("run_id:\\w+", "run_id:0")
                        .replace("_mode:standalone", asCluster ? "_mode:cluster" : "_mode:standalone"));
        String nodes = "0".repeat(40) + " " + service.address() + "@0 myself,master - 0 0 0 connected 0-16383\n";
        service.answering(words -> asCluster && words.get(0).equals("CLUSTER") ? StandIn.bulk(nodes) : null);
        Seawall node = fleet.node(service.uri());

        node.lock("stock").acquire(PAUSE).close();
        assertThat(sold(node).add(1)).isEqualTo(1);
        assertThat(node.atomic("price", Long.class).update(1L, price -> price + 1))
                .isEqualTo(2);

        assertThat(log.with("WAIT")).hasSize(1);
    }

    private static AtomicValue.Counter sold(Seawall node) {
        return node.counter("sold");
    }

    /** No pause ends unless the test moves the clock. */
    private Seawall nodeWhoseTimeStandsStill(RedisServer primary) {
        Seawall node = fleet.node(ticker.drive(Seawall.builder().redis(primary.uri())));
        ticker.stop();
        return node;
    }

    private static void assertWaits(RedisServer primary, CompletableFuture<?> change) {
        long waits = info(primary, "cmdstat_wait");
        await().until(() -> info(primary, "cmdstat_wait") > waits + 2 || change.isDone());
        assertThat(change).isNotDone();
    }

    private RedisServer primary(String... args) {
        return fleet.own(RedisServer.start(Stream.concat(Stream.of("--repl-diskless-sync-delay", "0"), Stream.of(args))
                .toArray(String[]::new)));
    }

    private RedisServer replicaOf(RedisServer primary) {
        return replicaOf(primary, primary.port());
    }

    private RedisServer replicaOf(RedisServer primary, int port) {
        RedisServer replica = fleet.own(RedisServer.start("--replicaof", "127.0.0.1", "" + port));
        await().until(() ->
                primary.call("INFO", "replication").toString().contains("port=" + replica.port() + ",state=online"));
        return replica;
    }
}
