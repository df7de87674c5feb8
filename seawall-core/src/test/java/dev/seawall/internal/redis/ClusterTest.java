package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.Servers.address;
import static dev.seawall.support.Servers.info;
import static dev.seawall.support.TwoNodes.IDS;
import static dev.seawall.support.TwoNodes.patient;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.DeployingPage;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Servers;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterTest {
    private static final String GENERATIONS = "seawall::generations";
    private static final int LAST_SLOT = RedisCluster.SLOTS - 1;

    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void batchesScopesAndKeysWithBracesSpanSlots() {
        RedisCluster cluster = deploy(3, 0);
        TwoNodes nodes = new TwoNodes(fleet, cluster.uri());
        nodes.assertContractHolds();
        assertThat(IDS.stream().map(id -> ownerOf(cluster, id)).distinct()).hasSize(3);

        try (WriteScope write = nodes.writerNode.beginWrite()) {
            write.addAll(nodes.writer, IDS);
            IDS.forEach(id -> nodes.table.put(id, "new"));
        }
        nodes.assertCurrentAfterLoading(IDS.size());

        List<String> keys = List.of("{a}", "{a}b", "b{a}", "{}", "{}{a}", "{", "}", "}{", "{{a}}", "{é}", "", "a");
        AtomicInteger version = new AtomicInteger();
        List<SeawallCache<String, String>> caches = Stream.of(nodes.writerNode, nodes.readerNode)
                .map(node -> node.cache("{braces}", String.class, String.class)
                        .consistency(Consistency.STRONG)
                        .build(key -> key + version))
                .toList();
        caches.get(0).getAll(keys);
        fleet.awaitFills();
        assertThat(caches.get(1).getAll(keys))
                .allSatisfy((key, value) -> assertThat(value).isEqualTo(key + 0));
        assertThat(caches.get(1).stats().redisHits()).isEqualTo(keys.size());
        version.set(1);
        caches.get(0).invalidateAll(keys);
        assertThat(caches.get(1).getAll(keys))
                .allSatisfy((key, value) -> assertThat(value).isEqualTo(key + 1));
        assertThat(cluster.primaries()).allMatch(primary -> info(primary, "errorstat_MOVED") == 0);
        assertThatThrownBy(() -> fleet.node(cluster.uri() + "/1")).hasMessageContaining("no database");
    }

    @Test
    void failoversKeepTheCacheWarmAndALostWriteIsReplayed() {
        RedisCluster cluster = deploy(3, 1);
        cluster.servers().forEach(Servers::awaitSeasoned);
        TwoNodes nodes = new TwoNodes(fleet, cluster.uri()).warm();
        RedisServer first = cluster.ownerOf(cluster.slotOf(GENERATIONS));

        RedisServer heir = cluster.failover(first);
        await().until(() -> info(heir, "tracking_clients") == 2);
        nodes.awaitInUse();
        nodes.assertCurrentAfterLoading(0);

        RedisServer doomed = cluster.primaries().stream()
                .filter(primary -> !primary.equals(heir))
                .findFirst()
                .orElseThrow();
        long id = idsOn(cluster, doomed).get(0);
        Servers.stopReplication(doomed, cluster.replicasOf(doomed).get(0));
        nodes.write(id, "new");
        doomed.kill();
        awaitOutage(nodes.writerNode, nodes.readerNode);
        cluster.awaitHealthy();
        nodes.awaitInUse();

        nodes.assertCurrentAfterLoading(1);
        nodes.assertContractHolds();
    }

    @Test
    void reshardingUnderLoadRefusesNoWriteServesNothingStaleAndKeepsTheCacheWarm() {
        RedisCluster cluster = deploy(2, 0);
        TwoNodes nodes = new TwoNodes(fleet, cluster.uri()).warm();
        SeawallCache<Long, String> untouched =
                nodes.writerNode.cache("untouched", Long.class, String.class).build(id -> "row");
        // Redis saves its configuration at each step of each slot, so the range is short, and keys are picked to lie in
        // it.
        int first = LAST_SLOT / 2 - 20;
        int last = LAST_SLOT / 2 + 20;
        Stream<Long> inRange = IntStream.rangeClosed(first, last)
                .mapToObj(slot ->
                        idsInSlot("seawall:untouched:", slot).findFirst().orElseThrow());
        List<Long> cold = Stream.concat(IDS.stream(), inRange).toList();
        untouched.getAll(cold);
        List<Long> hot = IDS.subList(0, 4);
        AtomicBoolean done = new AtomicBoolean();
        AtomicInteger writes = new AtomicInteger();
        List<CompletableFuture<Void>> traffic = hot.stream()
                .map(id -> fleet.run(() -> {
                    while (!done.get()) {
                        String value = "version " + writes.incrementAndGet();
                        nodes.write(id, value);
                        assertThat(nodes.reader.getAll(IDS)).containsEntry(id, value);
                    }
                }))
                .toList();
        Runnable letTrafficRun = () -> {
            int target = writes.get() + 2 * hot.size();
            await().until(() -> writes.get() >= target || traffic.stream().anyMatch(CompletableFuture::isDone));
        };

        RedisServer newcomer = cluster.addPrimary();
        // A shard's members are listed in its highest slot.
        for (int slot : List.of(cluster.slotOf(keyOf(0)), cluster.slotOf(GENERATIONS), LAST_SLOT)) {
            cluster.beginMigration(slot, newcomer);
            letTrafficRun.run();
            cluster.finishMigration(slot, newcomer);
            letTrafficRun.run();
        }
        cluster.moveSlots(first, last, newcomer);
        assertThat((Long) newcomer.call("DBSIZE")).isGreaterThan(last - first);
        letTrafficRun.run();
        cluster.moveSlots(LAST_SLOT, LAST_SLOT, cluster.ownerOf(0));
        letTrafficRun.run();
        RedisServer heir = cluster.ownerOf(0);
        cluster.moveSlots(first, last, heir);
        Stream.of(keyOf(0), GENERATIONS).map(cluster::slotOf).forEach(slot -> cluster.moveSlots(slot, slot, heir));
        assertThat(newcomer.call("DBSIZE")).as("keys on the drained primary").isEqualTo(0L);
        letTrafficRun.run();
        done.set(true);
        traffic.forEach(CompletableFuture::join);

        SeawallCache<Long, String> elsewhere =
                nodes.readerNode.cache("untouched", Long.class, String.class).build(id -> "row");
        elsewhere.getAll(cold);
        assertThat(elsewhere.stats().loads()).isZero();
        nodes.assertContractHolds();
        fleet.kill(nodes.writerNode);
        fleet.kill(nodes.readerNode);
        assertThat(log.at("WARN")).isEmpty();
    }

    @Test
    void aHalfMovedSlotIsServedUnderTheManualsAcl() {
        RedisCluster cluster = deploy(2, 0);
        List<String> rules = DeployingPage.aclRules("Cluster");
        cluster.servers().forEach(server -> Servers.admitOnlyShop(server, rules));
        Seawall.Builder builder =
                Seawall.builder().namespace("shop").redis(cluster.uri().replace("//", "//shop:password@"));

        assertHalfMovedSlotIsServed(cluster, builder, "shop");
    }

    @Test
    void redirectsThatNameAddressesReachNodesThatAnnounceHostNames() {
        assumeFalse(Servers.isRedis6(fleet.redis()), "host names came with Redis 7");
        RedisCluster cluster = fleet.own(RedisCluster.start(2, 0, "--cluster-announce-hostname", "localhost"));
        await().until(() -> cluster.servers().stream()
                .flatMap(server -> server.call("CLUSTER", "NODES").toString().lines())
                .allMatch(line -> line.contains(",localhost")));

        assertHalfMovedSlotIsServed(cluster, Seawall.builder().redis(cluster.uri()), "seawall");
    }

    /** The target has run none of the scripts, and has other traffic that could come between ASKING and a command. */
    private void assertHalfMovedSlotIsServed(RedisCluster cluster, Seawall.Builder builder, String namespace) {
        Table table = new Table();
        Seawall writerNode = fleet.node(patient(builder));
        SeawallCache<Long, String> writer = strong(writerNode, table);
        SeawallCache<Long, String> reader = strong(fleet.node(patient(builder)), table);
        String prefix = namespace + ":rows:";
        List<Long> moving = idsInSlot(prefix, 0).limit(100).toList();
        moving.forEach(id -> table.put(id, "row"));
        long onTarget = idsInSlot(prefix, LAST_SLOT).findFirst().orElseThrow();
        RedisServer target = cluster.ownerOf(LAST_SLOT);
        // These stay on the source, and the rest are sent to the target.
        writer.getAll(moving.subList(0, 10));
        fleet.awaitFills();
        cluster.beginMigration(0, target);
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> chatter = fleet.run(() -> {
            while (!done.get()) {
                writer.getIfPresent(onTarget);
            }
        });

        writer.getAll(moving);
        fleet.awaitFills();
        reader.getAll(moving);
        assertThat(reader.stats().redisHits()).isEqualTo(moving.size());
        target.call("SCRIPT", "FLUSH");
        try (WriteScope write = writerNode.beginWrite()) {
            write.addAll(writer, moving);
        }
        done.set(true);
        chatter.join();
        assertThat(moving).allMatch(key -> reader.getIfPresent(key) == null);
        assertThat(info(target, "errorstat_MOVED"))
                .as("commands that lost their ASKING")
                .isZero();
        assertThat(cluster.ownerOf(0).call("CLUSTER", "COUNTKEYSINSLOT", "0")).isEqualTo(10L);

        writer.getAll(moving);
        fleet.awaitFills();
        cluster.finishMigration(0, target);
        reader.getAll(moving);
        assertThat(reader.stats().loads()).isZero();
        assertThat(target.call("EXISTS", prefix + moving.get(0))).isEqualTo(1L);
    }

    @Test
    void seedsThatAreDownOrSilentDoNotHoldUpTheStart() {
        RedisCluster cluster = deploy(1, 0);
        RedisServer silent = fleet.own(RedisServer.start());
        silent.freeze();
        fleet.redis().kill();
        String seeds = Stream.of(fleet.redis(), silent, cluster.servers().get(0))
                .map(Servers::address)
                .collect(joining(","));

        Seawall node = fleet.node(patient(Seawall.builder().redis("redis://" + seeds)));

        assertThat(node.stats().usingRedis()).isTrue();
        assertThat(log.at("WARN")).isEmpty();
    }

    @Test
    void whileOneShardIsDownTheOthersAreUsedAndItsWritesWait() {
        RedisCluster cluster = deploy(3, 0);
        RedisServer keeper = cluster.ownerOf(cluster.slotOf(GENERATIONS));
        RedisServer lost = cluster.primaries().stream()
                .filter(primary -> !primary.equals(keeper))
                .findFirst()
                .orElseThrow();
        List<Long> down = idsOn(cluster, lost);
        List<Long> up = IDS.stream().filter(id -> !down.contains(id)).toList();
        Table table = new Table();
        IDS.forEach(id -> table.put(id, "old"));
        Seawall node = fleet.node(patient(Seawall.builder().redis(lost.uri())));
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.getAll(IDS);
        lost.call("SAVE");

        lost.kill();
        awaitOutage(node);
        await().until(() -> keeper.call("CLUSTER", "NODES").toString().contains("master,fail "));
        cache.write(down.get(0), () -> table.put(down.get(0), "new"));
        cache.write(up.get(0), () -> table.put(up.get(0), "new"));

        assertThat(node.stats().undeliveredInvalidations()).isOne();
        assertThat(cache.getAll(IDS)).containsEntry(down.get(0), "new").containsEntry(up.get(0), "new");
        assertThat(log.with(address(lost) + " cannot be used")).hasSize(1);
        Seawall late = fleet.node(patient(Seawall.builder().redis(keeper.uri())));
        SeawallCache<Long, String> lateCache = rows(late).build(table);
        await().until(() -> up.stream().allMatch(id -> lateCache.getIfPresent(id) != null));

        cluster.heal();
        awaitRedis(node, late);
        assertThat(lateCache.get(down.get(0))).isEqualTo("new");
    }

    @Test
    void withoutTheShardThatRecordsClearsNoEntryIsServed() {
        Ticker ticker = new Ticker();
        RedisCluster cluster = deploy(2, 0);
        TwoNodes nodes = new TwoNodes(fleet, ticker.drive(Seawall.builder().redis(cluster.uri()))).warm();

        cluster.ownerOf(cluster.slotOf(GENERATIONS)).kill();
        awaitOutage(nodes.readerNode);
        IDS.forEach(id -> nodes.table.put(id, "new"));
        ticker.advance(TwoNodes.WINDOW);

        assertThat(nodes.reader.getAll(IDS).values()).containsOnly("new");
    }

    @Test
    void aClusterThatRefusesInfoIsStillRecognized() {
        RedisCluster cluster = deploy(2, 0);
        cluster.servers().forEach(server -> server.call("ACL", "SETUSER", "default", "-info"));

        new TwoNodes(fleet, cluster.uri()).assertContractHolds();

        cluster.servers().forEach(server -> server.call("ACL", "SETUSER", "default", "+info", "-cluster"));
        assertThatThrownBy(() -> fleet.node(cluster.uri())).hasMessageContaining("ACL lacks a permission");
    }

    private RedisCluster deploy(int primaries, int replicasEach) {
        return fleet.own(
                RedisCluster.start(primaries, replicasEach, DeployingPage.arguments("redis.conf", "cluster.conf")));
    }

    private static SeawallCache<Long, String> strong(Seawall node, Table table) {
        return rows(node).consistency(Consistency.STRONG).build(table);
    }

    private static Stream<Long> idsInSlot(String prefix, int slot) {
        return Stream.iterate(0L, id -> id + 1).filter(id -> SlotHash.getSlot(prefix + id) == slot);
    }

    private static RedisServer ownerOf(RedisCluster cluster, long id) {
        return cluster.ownerOf(cluster.slotOf(keyOf(id)));
    }

    private static List<Long> idsOn(RedisCluster cluster, RedisServer primary) {
        return IDS.stream().filter(id -> ownerOf(cluster, id).equals(primary)).toList();
    }
}
