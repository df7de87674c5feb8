package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.pace;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.seawall.Consistency;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.FailoverLoad;
import dev.seawall.support.FailoverLoad.Outcome;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Measures the manual's figures on failovers and atomic migrations. The suite leaves it out. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class FailoverFigures {
    private static final int ROUNDS = Integer.getInteger("rounds", 20);
    private static final int REPLICAS = Integer.getInteger("replicas", 2);
    private static final int MIGRATED_KEYS = 400_000;
    private static final int MIGRATED_SLOTS = 100;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void sentinelPlanned() {
        RedisSentinel sentinel = fleet.own(RedisSentinel.start(REPLICAS));
        measure("Sentinel, planned", sentinel.uri(), key -> true, sentinel::failover, sentinel::heal);
    }

    @Test
    void sentinelUnplanned() {
        RedisSentinel sentinel = fleet.own(RedisSentinel.start(REPLICAS));
        Runnable crash = () -> {
            sentinel.killPrimary();
            sentinel.awaitHealthy();
        };
        measure("Sentinel, unplanned", sentinel.uri(), key -> true, crash, sentinel::heal);
    }

    @Test
    void clusterPlanned() {
        RedisCluster cluster = fleet.own(RedisCluster.start(3, REPLICAS));
        Runnable handOver = () -> cluster.failover(cluster.ownerOf(0));
        measure("Cluster, planned", cluster.uri(), FailoverFigures::isOnFirstShard, handOver, cluster::heal);
    }

    @Test
    void clusterUnplanned() {
        RedisCluster cluster = fleet.own(RedisCluster.start(3, REPLICAS));
        Runnable crash = () -> {
            cluster.ownerOf(0).kill();
            cluster.awaitHealthy();
        };
        measure("Cluster, unplanned", cluster.uri(), FailoverFigures::isOnFirstShard, crash, cluster::heal);
    }

    private static boolean isOnFirstShard(String key) {
        return SlotHash.getSlot(key) < RedisCluster.SLOTS / 3;
    }

    private void measure(String kind, String uri, Predicate<String> isStruck, Runnable failover, Runnable heal) {
        List<Seawall> nodes = List.of(fleet.node(uri), fleet.node(uri));
        Outcome total = Outcome.NONE;
        for (int round = 1; round <= ROUNDS; round++) {
            Outcome outcome = new FailoverLoad(fleet, nodes, isStruck).through(failover);
            System.out.printf("%s, %d: %s%n", kind, round, outcome);
            total = total.plus(outcome);
            heal.run();
        }
        System.out.printf("%s, %d failovers with %d replicas: %s%n", kind, ROUNDS, REPLICAS, total);
        assertThat(List.of(total.lost(), total.grantedTwice())).containsOnly(0L);
    }

    /** The same slots go back and forth. The rows lie in the last of them, whose keys the old owner deletes last. */
    @Test
    void atomicMigrations() {
        RedisCluster cluster = fleet.own(RedisCluster.start(2, 0));
        assumeTrue(cluster.canMoveSlotsAtomically(), "atomic migration came with Redis 8.4 and Valkey 9");
        List<RedisServer> primaries = List.of(cluster.ownerOf(0), cluster.ownerOf(RedisCluster.SLOTS - 1));
        fillSlots(primaries.get(0));
        long[] ids = LongStream.iterate(0, id -> id + 1)
                .filter(id -> SlotHash.getSlot(keyOf(id)) == MIGRATED_SLOTS - 1)
                .limit(4)
                .toArray();
        Table table = new Table();
        LongStream.of(ids).forEach(id -> table.put(id, "0"));
        Seawall writerNode = fleet.node(TwoNodes.patient(Seawall.builder().redis(cluster.uri())));
        Seawall readerNode = fleet.node(TwoNodes.patient(Seawall.builder().redis(cluster.uri())));
        SeawallCache<Long, String> writer =
                rows(writerNode).consistency(Consistency.STRONG).build(table);
        SeawallCache<Long, String> reader =
                rows(readerNode).consistency(Consistency.STRONG).build(table);
        AtomicLongArray written = new AtomicLongArray(ids.length);
        AtomicLong reads = new AtomicLong();
        AtomicLong stale = new AtomicLong();
        AtomicBoolean over = new AtomicBoolean();
        CompletableFuture<Void> reading = fleet.run(() -> {
            while (!over.get()) {
                for (int i = 0; i < ids.length; i++) {
                    long owed = written.get(i);
                    reads.incrementAndGet();
                    stale.addAndGet(Long.parseLong(reader.get(ids[i])) < owed ? 1 : 0);
                }
                pace(ofMillis(1));
            }
        });

        try {
            for (int round = 1; round <= ROUNDS; round++) {
                RedisServer source = primaries.get((round + 1) % 2);
                awaitRedis(writerNode, readerNode);
                pace(ofMillis(500));
                cluster.moveSlotsAtomically(0, MIGRATED_SLOTS - 1, primaries.get(round % 2));
                String version = Integer.toString(round);
                for (int i = 0; i < ids.length; i++) {
                    long id = ids[i];
                    writer.write(id, () -> table.put(id, version));
                    written.set(i, round);
                }
                await().atMost(ofMinutes(1)).until(() -> (Long) source.call("DBSIZE") < 100);
                assertThat((Long) primaries.get(round % 2).call("DBSIZE")).isGreaterThan(MIGRATED_KEYS);
                System.out.printf("Atomic migration %d: %d stale reads so far%n", round, stale.get());
            }
        } finally {
            over.set(true);
        }
        reading.join();
        System.out.printf(
                "%d atomic migrations of %d keys: %d reads, %d local hits, %d stale%n",
                ROUNDS, MIGRATED_KEYS, reads.get(), reader.stats().localHits(), stale.get());
        assertThat(stale).hasValue(0);
    }

    private static void fillSlots(RedisServer owner) {
        String fill = "for i = 1, ARGV[1] do redis.call('SET', KEYS[1] .. i, 'value') end";
        for (int slot = 0; slot < MIGRATED_SLOTS; slot++) {
            int wanted = slot;
            String tag = IntStream.iterate(0, number -> number + 1)
                    .mapToObj(number -> "{" + number + "}")
                    .filter(candidate -> SlotHash.getSlot(candidate) == wanted)
                    .findFirst()
                    .orElseThrow();
            owner.call("EVAL", fill, "1", tag, Integer.toString(MIGRATED_KEYS / MIGRATED_SLOTS));
        }
    }
}
