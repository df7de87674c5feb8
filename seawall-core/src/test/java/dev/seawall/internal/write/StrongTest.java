package dev.seawall.internal.write;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.pace;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.CacheStats;
import dev.seawall.Consistency;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Servers;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The guarantee "STRONG". */
class StrongTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @Test
    void noReadIsStaleOverTenSecondsOfWritesWithASlowLinkAndOneThatIsCut() {
        int keys = 50;
        AtomicLongArray versions = new AtomicLongArray(keys);
        AtomicLongArray returned = new AtomicLongArray(keys);
        FaultProxy slow = fleet.link();
        FaultProxy flaky = fleet.link();
        slow.delay(ofMillis(20));
        List<SeawallCache<Integer, Long>> caches = Stream.of(
                        fleet.node(), fleet.node(), fleet.node(slow), fleet.node(flaky))
                .map(node -> node.cache("versions", Integer.class, Long.class)
                        .consistency(Consistency.STRONG)
                        .build(versions::get))
                .toList();
        AtomicBoolean running = new AtomicBoolean(true);
        LongAdder stale = new LongAdder();

        List<CompletableFuture<Void>> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            SeawallCache<Integer, Long> cache = caches.get(i % 4);
            Random random = new Random(i);
            threads.add(fleet.run(() -> {
                for (long read = 1; running.get(); read++) {
                    int key = random.nextInt(keys);
                    long atLeast = returned.get(key);
                    stale.add(cache.get(key) < atLeast ? 1 : 0);
                    if (read % 100 == 0) {
                        pace(ofMillis(1));
                    }
                }
            }));
        }
        for (int i = 0; i < 3; i++) {
            SeawallCache<Integer, Long> cache = caches.get(i);
            Random random = new Random(100 + i);
            threads.add(fleet.run(() -> {
                while (running.get()) {
                    int key = random.nextInt(keys);
                    returned.accumulateAndGet(key, cache.write(key, () -> versions.incrementAndGet(key)), Math::max);
                }
            }));
        }
        for (int cut = 0; cut < 2; cut++) {
            pace(ofSeconds(2));
            flaky.cut();
            pace(ofMillis(1500));
            flaky.restore();
            pace(ofMillis(1500));
        }
        running.set(false);
        threads.forEach(CompletableFuture::join);

        List<CacheStats> stats = caches.stream().map(SeawallCache::stats).toList();
        long reads = stats.stream()
                .mapToLong(s -> s.localHits() + s.redisHits() + s.misses())
                .sum();
        long loads = stats.stream().mapToLong(CacheStats::loads).sum();
        long writes = stats.stream().mapToLong(CacheStats::writes).sum();
        System.out.printf("%d reads, %d loads, %d writes, %d stale%n", reads, loads, writes, stale.sum());
        assertThat(stale.sum()).isZero();
        assertThat(writes).isGreaterThan(30);
        assertThat(loads).isLessThan(reads / 20);
    }

    @ParameterizedTest
    @EnumSource
    void aWriterWaitsOutTheWindowOfAStrongNodeThatIsConfiguredDifferently(Consistency writers) {
        FaultProxy link = fleet.link();
        Seawall writerNode = fleet.node();
        SeawallCache<Long, String> writer =
                rows(writerNode).consistency(writers).maxStaleness(ofMillis(50)).build(table);
        SeawallCache<Long, String> reader = strong(
                        fleet.node(Seawall.builder().redis(link.uri()).redisTimeout(ofSeconds(1))))
                .maxStaleness(ofSeconds(2))
                .build(table);
        reader.get(1L);
        writer.get(2L);
        Fleet.awaitHeartbeat(writerNode);

        link.cut();
        writer.write(1L, () -> table.put(1, "new"));

        assertThat(reader.get(1L)).isEqualTo("new");
    }

    @Test
    void aWriteIsRefusedBeforeTheDatabaseIsTouchedIfRedisCannotBeReached() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache = strong(node).build(table);
        link.cut();

        assertThatThrownBy(() -> cache.write(1L, () -> table.put(1, "new")))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("'rows' (STRONG) was refused");
        assertThat(cache.writeAsync(1L, () -> fleet.run(() -> table.put(1, "new"))))
                .failsWithin(ofSeconds(10))
                .withThrowableThat()
                .withCauseInstanceOf(RedisUnavailableException.class);
        assertThatThrownBy(() -> {
                    try (WriteScope write = node.beginWrite()) {
                        write.add(cache, 1L);
                        table.put(1, "new");
                    }
                })
                .isInstanceOf(RedisUnavailableException.class)
                .hasNoSuppressedExceptions();

        assertThat(cache.get(1L)).isEqualTo("old");
    }

    @Test
    void losingRedisAfterTheCommitIsReportedAndTheWriteIsReplayed() {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> writer = strong(node).build(table);
        SeawallCache<Long, String> reader = strong(fleet.node()).build(table);

        assertThatThrownBy(() -> writer.write(1L, () -> {
                    table.put(1, "new");
                    link.refuse();
                }))
                .isInstanceOf(WriteNotConfirmedException.class)
                .hasMessageContaining("committed, but not confirmed");
        assertThat(node.stats().undeliveredInvalidations()).isOne();

        link.restore();
        awaitRedis(node);
        assertThat(reader.get(1L)).isEqualTo("new");
        await("the end of the mark").atMost(ofSeconds(3)).until(() -> "new".equals(writer.getIfPresent(1L)));
    }

    @Test
    void hitsAreStillLocal() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = strong(node).build(table);
        cache.get(1L);
        Fleet.awaitHeartbeat(node);

        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > 0);
        assertThat(table.loads()).isOne();
    }

    @Test
    void aWriteIsRefusedUpFrontIfOnlyTheShardOfTheGenerationsIsAway() {
        RedisCluster cluster = fleet.own(RedisCluster.start(3, 0));
        RedisServer keeper = cluster.ownerOf(cluster.slotOf("seawall::generations"));
        long elsewhere = LongStream.range(1, 99)
                .filter(id -> !cluster.ownerOf(cluster.slotOf(keyOf(id))).equals(keeper))
                .findFirst()
                .orElseThrow();
        FaultNetwork network = fleet.own(new FaultNetwork());
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(Servers.through(network, fleet).redis(cluster.uri())));
        SeawallCache<Long, String> cache = strong(node).build(table);

        network.proxy(keeper.port()).refuse();
        awaitOutage(node);
        ticker.advance(ofSeconds(1));

        assertThatThrownBy(() -> cache.write(elsewhere, () -> table.put(1, "new")))
                .isInstanceOf(RedisUnavailableException.class);
        network.restore();
    }

    private static SeawallCache.Builder<Long, String> strong(Seawall node) {
        return rows(node).consistency(Consistency.STRONG);
    }
}
