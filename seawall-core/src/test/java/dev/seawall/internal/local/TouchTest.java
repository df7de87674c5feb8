package dev.seawall.internal.local;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.RedisCluster;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that only local copies answer, in a Redis that other keys fill. */
class TouchTest {
    private static final int HOT_KEYS = 50;
    private static final int ROOM = 4 << 20;

    /** Each is read often enough to outrank, under LFU, an entry that has only been filled. */
    private static final String ADD_COLD_KEY = """
            redis.call('SET', KEYS[1], string.rep('x', 10000), 'EX', 600)
            for _ = 1, 20 do redis.call('STRLEN', KEYS[1]) end
            """;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();

    @ParameterizedTest
    @ValueSource(strings = {"volatile-lru", "volatile-lfu"})
    void hotKeysAndTheirTagOutlastColdOnesAndStayTracked(String policy) {
        configure("maxmemory-policy", policy);
        configure("maxmemory-samples", "64");
        configure("lfu-log-factor", "0");
        configure("maxmemory", Long.toString(fleet.info("used_memory") + ROOM));
        Seawall node = node();
        SeawallCache<Long, String> cache = warmCache(node);

        addColdKeys(0, 280);
        await().pollInterval(ofMillis(100)).until(() -> {
            readHotKeys(cache);
            // The newest cold key first, since an idle time can grow between two questions.
            long coldRank = rankOf("cold:279", policy);
            return Stream.concat(
                            Stream.of("seawall::tag:shop", "seawall::generations"),
                            LongStream.range(0, HOT_KEYS).mapToObj(Fleet::keyOf))
                    .allMatch(key -> rankOf(key, policy) > coldRank);
        });
        addColdKeys(280, 440);
        awaitHeartbeat(node);
        readHotKeys(cache);

        assertThat(fleet.info("evicted_keys")).isGreaterThan(30);
        assertThat(cache.stats().loads()).isEqualTo(HOT_KEYS);
        assertThat(cache.stats().redisHits()).as("reads after a push").isZero();

        fleet.redis().call("DEL", keyOf(1));
        awaitHeartbeat(node);
        assertThat(cache.getIfPresent(1L)).isNull();
    }

    @Test
    void inAClusterEveryPrimaryCountsTheUsesOfItsHotKeys() {
        RedisCluster cluster = fleet.own(RedisCluster.start(
                3, 0, "--maxmemory", "100mb", "--maxmemory-policy", "volatile-lfu", "--lfu-log-factor", "0"));
        Seawall node =
                fleet.node(ticker.drive(Seawall.builder().redis(cluster.uri()).redisTimeout(ofMinutes(1))));
        SeawallCache<Long, String> cache = warmCache(node);
        List<String> keys = Stream.concat(
                        Stream.of("seawall::tag:shop"),
                        LongStream.range(0, HOT_KEYS).mapToObj(Fleet::keyOf))
                .toList();
        Function<String, Long> uses =
                key -> (Long) cluster.ownerOf(cluster.slotOf(key)).call("OBJECT", "FREQ", key);
        Map<String, Long> before = keys.stream().collect(toMap(key -> key, uses));

        ticker.advanceToHeartbeat(ofSeconds(61), node);
        await().until(() -> {
            readHotKeys(cache);
            runRound(node);
            // The highest count that Redis keeps is 255.
            return keys.stream().allMatch(key -> uses.apply(key) > Math.min(254, before.get(key) + 8));
        });

        assertThat(cache.stats().loads()).isEqualTo(HOT_KEYS);
        assertThat(cache.stats().redisHits()).as("reads after a push").isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1_000, 1_024})
    void idsThatCountInStepsDoNotCompeteForAFewSlots(int step) {
        assertThat(IntStream.range(0, 1_000)
                        .map(id -> Touches.slotOf(id * step))
                        .distinct()
                        .count())
                .isGreaterThan(256);
    }

    @Test
    void aRedisThatEvictsNothingIsLeftAlone() {
        configure("maxmemory-policy", "volatile-lru");
        Seawall node = node();
        SeawallCache<Long, String> cache = warmCache(node);

        ticker.advanceToHeartbeat(ofSeconds(61), node);
        for (int round = 0; round < 3; round++) {
            readHotKeys(cache);
            runRound(node);
        }

        assertThat(String.valueOf(fleet.redis().call("INFO", "commandstats"))).doesNotContain("getbit");
    }

    private Seawall node() {
        return fleet.node(ticker.drive(fleet.builder().redisTimeout(ofMinutes(1))));
    }

    /** Returns once the node has had a first look at Redis's memory. */
    private SeawallCache<Long, String> warmCache(Seawall node) {
        SeawallCache<Long, String> cache = rows(node)
                .maxStaleness(ofMinutes(5))
                .tags(id -> List.of("shop"))
                .build(id -> "row " + id);
        readHotKeys(cache);
        fleet.awaitFills();
        runRound(node);
        return cache;
    }

    private void runRound(Seawall node) {
        ticker.advance(ofMillis(100));
        awaitHeartbeat(node);
    }

    private static void readHotKeys(SeawallCache<Long, String> cache) {
        LongStream.range(0, HOT_KEYS).forEach(cache::get);
    }

    /** Redis evicts the lowest rank first. */
    private long rankOf(String key, String policy) {
        return policy.endsWith("lfu")
                ? (Long) fleet.redis().call("OBJECT", "FREQ", key)
                : -(Long) fleet.redis().call("OBJECT", "IDLETIME", key);
    }

    private void addColdKeys(int from, int to) {
        for (int i = from; i < to; i++) {
            fleet.redis().call("EVAL", ADD_COLD_KEY, "1", "cold:" + i);
        }
    }

    private void configure(String name, String value) {
        fleet.redis().call("CONFIG", "SET", name, value);
    }
}
