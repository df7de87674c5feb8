package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.Servers.info;
import static dev.seawall.support.TwoNodes.IDS;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.DeployingPage;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Servers;
import dev.seawall.support.Table;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A Redis that answers, but lacks commands, memory, scripts or data. */
class ServerLimitsTest {
    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void theManualsSettingsNeedNoConfigCommandAndLogNothing() {
        RedisServer redis = fleet.own(RedisServer.start(DeployingPage.arguments("redis.conf")));
        redis.call("ACL", "SETUSER", "default", "-config", "-keys", "-scan");

        new TwoNodes(fleet, redis.uri()).assertContractHolds();

        assertThat(info(redis, "errorstat_NOPERM")).isZero();
        assertThat(log.lines()).allMatch(line -> line.startsWith("INFO"));
    }

    @ParameterizedTest
    @CsvSource({
        "unknown, HELLO, HELLO 3",
        "unknown, CLIENT, CLIENT TRACKING",
        "denied, client, CLIENT TRACKING",
        "denied, info, INFO"
    })
    void withoutACommandTheContractHoldsAndOneLinePerNodeSaysWhy(String how, String command, String named) {
        RedisServer redis;
        if (how.equals("unknown")) {
            redis = fleet.own(RedisServer.start("--rename-command", command, ""));
        } else {
            redis = fleet.redis();
            redis.call("ACL", "SETUSER", "default", "-" + command);
        }
        FaultProxy link = fleet.own(FaultProxy.to(redis));
        TwoNodes nodes = new TwoNodes(
                fleet, Seawall.builder().redis(redis.uri()), Seawall.builder().redis(link.uri()));
        nodes.assertContractHolds();
        assertThat(log.at("WARN")).hasSize(2).allMatch(line -> line.contains("refuses " + named));

        link.refuse();
        awaitOutage(nodes.readerNode);
        nodes.write(3, "new");
        link.restore();
        nodes.awaitInUse();

        nodes.assertCurrentAfterLoading(1);
        assertThat(log.with("refuses")).hasSize(2);
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void withoutTrackingAWaiterStillTakesAnotherNodesLoad() {
        fleet.redis().call("ACL", "SETUSER", "default", "-client");
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder());
        Hold load = nodes.table.holdNextLoad();
        CompletableFuture<String> leader = nodes.writer.getAsync(1L);
        load.awaitReached();
        long reads = info(fleet.redis(), "cmdstat_get");

        CompletableFuture<String> waiter = nodes.reader.getAsync(1L);
        await().until(() -> info(fleet.redis(), "cmdstat_get") > reads + 5);
        load.release();

        assertThat(List.of(leader.join(), waiter.join())).containsOnly("old");
        assertThat(nodes.table.loads()).isOne();
    }

    @Test
    void withoutInfoARestartFromAnOldSnapshotBringsNothingBack() {
        RedisServer redis = fleet.own(RedisServer.start("--user", "shop", "on", ">password", "~*", "+@all", "-info"));
        String uri = redis.uri().replace("//", "//shop:password@");
        TwoNodes nodes = new TwoNodes(fleet, uri).warm();
        redis.call("SAVE");
        nodes.write(1, "new");
        fleet.kill(nodes.writerNode);

        redis.kill();
        awaitOutage(nodes.readerNode);
        redis.restart();
        awaitRedis(nodes.readerNode);

        assertThat(nodes.reader.get(1L)).isEqualTo("new");
    }

    @Test
    void whenMemoryIsFullEntriesAreServedAndInvalidationsLand() {
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder()).warm();
        fleet.redis().call("CONFIG", "SET", "maxmemory", "1");
        assertThatThrownBy(() -> fleet.redis().call("SET", "a", "b")).hasMessageStartingWith("OOM");
        nodes.assertCurrentAfterLoading(0);

        nodes.write(1, "new");
        assertThat(nodes.reader.get(1L)).isEqualTo("new");
        nodes.table.put(2, "new");
        nodes.writer.clear();
        assertThat(nodes.reader.getAll(IDS)).containsEntry(2L, "new");

        assertThat(fleet.node(patient(fleet.builder())).stats().usingRedis()).isTrue();
        assertThat(log.at("WARN")).singleElement().asString().contains("out of memory");
        fleet.redis().call("CONFIG", "SET", "maxmemory", "0");
        nodes.assertContractHolds();
    }

    @Test
    void aServerThatTurnsReadOnlyIsLeftAloneAndWritesWaitForIt() {
        RedisServer silent = fleet.own(RedisServer.start());
        silent.freeze();
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder()).warm();
        Table table = nodes.table;
        SeawallCache<Long, String> bounded =
                nodes.writerNode.cache("bounded", Long.class, String.class).build(table);
        bounded.get(1L);

        fleet.redis().call("REPLICAOF", "127.0.0.1", "" + silent.port());
        awaitOutage(nodes.writerNode, nodes.readerNode);
        assertThatThrownBy(() -> nodes.write(2, "refused")).isInstanceOf(RedisUnavailableException.class);
        bounded.write(1L, () -> table.put(1, "new"));
        assertThat(bounded.get(1L)).isEqualTo("new");
        await().until(() -> log.with("it is a replica").size() == 2);

        fleet.redis().call("REPLICAOF", "NO", "ONE");
        nodes.awaitInUse();
        assertThat(nodes.readerNode
                        .cache("bounded", Long.class, String.class)
                        .build(table)
                        .get(1L))
                .isEqualTo("new");
        assertThat(nodes.loadsOf(() -> nodes.reader.getAll(IDS.subList(3, 60)))).isZero();
        assertThat(log.at("WARN")).hasSize(2);
    }

    @Test
    void aServerThatIsLoadingIsAnOutageAndNotOneThatLacksCommands() {
        RedisServer redis = fleet.own(RedisServer.start("--key-load-delay", "300000", "--rdbcompression", "no"));
        TwoNodes nodes = new TwoNodes(fleet, redis.uri());
        nodes.reader.get(1L);
        // A loading server answers its clients after every 2 MB.
        redis.call("EVAL", "for i = 1, 40 do redis.call('SETRANGE', i, 2 ^ 21, 'x') end", "0");
        redis.call("SAVE");
        nodes.write(1, "new");
        redis.kill();
        awaitOutage(nodes.writerNode, nodes.readerNode);

        CompletableFuture<Void> restart = fleet.run(redis::restart);
        await().ignoreExceptions().until(() -> info(redis, "errorstat_LOADING") > 0);
        Seawall startedMeanwhile = fleet.node(patient(Seawall.builder().redis(redis.uri())));
        assertThat(log.with("it is loading its data")).isNotEmpty();
        assertThat(startedMeanwhile.stats().usingRedis()).isFalse();
        assertThat(nodes.reader.get(1L)).isEqualTo("new");
        // Redis 6 takes no CONFIG SET while it loads, so there the test waits the load out.
        if (!Servers.isRedis6(redis)) {
            redis.call("CONFIG", "SET", "key-load-delay", "0");
        }
        restart.join();

        awaitRedis(nodes.writerNode, nodes.readerNode, startedMeanwhile);
        assertThat(nodes.reader.get(1L)).isEqualTo("new");
        assertThat(info(redis, "tracking_clients")).isEqualTo(3);
        assertThat(log.with("refuses")).isEmpty();
    }

    @Test
    void flushedScriptsAreSentAgainEvenInTheMiddleOfALoadOrAWrite() {
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder()).warm();
        nodes.write(1, "new");
        Hold load = nodes.table.holdNextLoad();
        CompletableFuture<String> read = nodes.writer.getAsync(1L);
        load.awaitReached();

        fleet.redis().call("SCRIPT", "FLUSH");
        load.release();
        read.join();
        nodes.assertCurrentAfterLoading(0);
        nodes.writer.write(2L, () -> {
            nodes.table.put(2, "new");
            fleet.redis().call("SCRIPT", "FLUSH");
        });

        nodes.assertCurrentAfterLoading(1);
        assertThat(info(fleet.redis(), "errorstat_NOSCRIPT")).isPositive();
        assertThat(log.at("WARN")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"FLUSHALL", "FLUSHDB"})
    void aFlushEmptiesLocalCopiesAndVoidsALoadUnderWay(String flush) {
        Table table = new Table().with(1, "old").with(2, "old");
        SeawallCache<Long, String> cache = longLived(table);
        cache.get(1L);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> read = cache.getAsync(2L);
        load.awaitReached();

        table.with(1, "new").with(2, "new");
        fleet.redis().call(flush);
        load.release();
        read.join();

        await().atMost(ofSeconds(10)).until(() -> cache.get(1L).equals("new"));
        assertThat(longLived(table).get(2L)).isEqualTo("new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "volatile-lru", "allkeys-random"})
    void evictionOfEveryKeyEvenAWritersMarkBringsNothingBack(String policy) {
        RedisServer redis = fleet.redis();
        redis.call("CONFIG", "SET", "maxmemory-policy", policy);
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder()).warm();

        nodes.writer.write(1L, () -> {
            redis.call("CONFIG", "SET", "maxmemory", "1");
            await().until(() -> redis.call("EXISTS", keyOf(1), keyOf(2)).equals(0L));
            redis.call("CONFIG", "SET", "maxmemory", "0");
            assertThat(nodes.reader.get(1L)).isEqualTo("old");
            nodes.table.put(1, "new");
        });
        nodes.write(2, "new");

        assertThat(nodes.reader.getAll(IDS)).containsEntry(1L, "new").containsEntry(2L, "new");
        nodes.awaitInUse();
        nodes.assertContractHolds();
    }

    /** Its copies outlast the test, unless Redis revokes them. */
    private SeawallCache<Long, String> longLived(Table table) {
        return rows(fleet.node(patient(fleet.builder())))
                .maxStaleness(ofMinutes(5))
                .build(table);
    }
}
