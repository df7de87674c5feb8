package dev.seawall.internal.metrics;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.seawall.HotKey;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallMetrics;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The figures that tell an operator what is wrong. */
class TroubleTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs log = Logs.withLibraries();

    private final Ticker ticker = new Ticker();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final AtomicLong ids = new AtomicLong();

    @Test
    void aLoadThatHangsIsOverdueAfterThreeSecondsAlsoWithNoGate() {
        ticker.stop();
        SeawallCache<Long, String> cache = rows(node(fleet.builder())).noGate().build(id -> "row");
        cache.get(0L);

        assertThat(overdueAfter(cache, ofMillis(3100))).isOne();
        assertThat(cache.stats().overdueLoads()).isZero();
        assertThat(cache.stats().oldestLoadAge()).isZero();
    }

    @Test
    void aLoadIsNotOverdueInACacheWhoseLoadsAreAlwaysSlow() {
        ticker.stop();
        SeawallCache<Long, String> cache = rows(node(fleet.builder())).build();

        assertThat(overdueAfter(cache, ofMillis(2900))).isZero();
        assertThat(overdueAfter(cache, ofSeconds(5))).isZero();
        assertThat(overdueAfter(cache, ofSeconds(20))).isOne();
    }

    @Test
    void aFullRedisIsReportedUntilItStoresAgain() {
        RedisServer redis = fleet.own(RedisServer.start());
        Seawall node = node(fleet.builder().redis(redis.uri()));
        SeawallCache<Long, String> cache = rows(node).build(id -> "row");
        redis.call("CONFIG", "SET", "maxmemory", "1");
        cache.get(0L);
        ticker.advanceToHeartbeat(ofSeconds(10), node);

        assertThat(node.stats().redisFull()).isTrue();
        assertThat(node.stats().redisRefusal()).endsWith("it has reached maxmemory, and may evict nothing more");
        assertThat(meters.get("seawall.redis.refusing").gauge().value()).isOne();

        redis.call("CONFIG", "SET", "maxmemory", "0");
        await().until(() -> {
            cache.get(ids.incrementAndGet());
            return node.stats().redisRefusal() == null;
        });
    }

    @Test
    void anOutageIsDescribedInSeawallsWords() {
        RedisServer redis = fleet.own(RedisServer.start());
        Seawall node = fleet.node(redis.uri());
        redis.kill();

        await().untilAsserted(() -> assertThat(node.stats().redisProblem())
                .isEqualTo("Redis at 127.0.0.1:" + redis.port() + " cannot be used: it does not accept connections"));
    }

    @Test
    void theLogGivesAnOutagesCauseOnce() {
        RedisServer redis = fleet.own(RedisServer.start());
        redis.kill();
        fleet.node(redis.uri());

        await().untilAsserted(() -> assertThat(log.with("cannot be used"))
                .singleElement()
                .asString()
                .contains("it does not accept connections")
                .doesNotContainIgnoringCase("refused"));
    }

    @Test
    void aRefusalNamesTheCommandAndNotTheScript() {
        RedisServer redis = fleet.own(RedisServer.start());
        Seawall node = fleet.node(redis.uri());
        SeawallCache<Long, String> cache = rows(node).build(id -> "row");
        redis.call("ACL", "SETUSER", "default", "-set");
        cache.get(0L);

        assertThat(node.stats().redisRefusal())
                .contains("ACL lacks a permission")
                .doesNotContain("@user_script");
    }

    @Test
    void theKeysOfTwoCachesAreRankedByTheirReadsAndNotByTheirShares() {
        ticker.stop();
        Seawall node = node(fleet.builder());
        SeawallCache<Long, String> busy = rows(node).build(id -> "row");
        SeawallCache<Long, String> quiet =
                node.cache("quiet", Long.class, String.class).build(id -> "row");
        IntStream.range(0, 16).forEach(read -> busy.get(1L));
        IntStream.range(0, 80).forEach(read -> busy.get(10L + read % 40));
        IntStream.range(0, 5).forEach(read -> quiet.get(7L));

        assertThat(node.hottestKeys(List.of("quiet", "rows"), 2))
                .extracting(HotKey::cache, HotKey::key, HotKey::readsPerSecond)
                .containsExactly(tuple("rows", "1", 16.0), tuple("quiet", "7", 5.0));
        assertThat(node.hottestKeys(List.of("rows"), 0)).isEmpty();
    }

    private Seawall node(Seawall.Builder builder) {
        Seawall node = fleet.node(ticker.drive(builder));
        new SeawallMetrics(node).bindTo(meters);
        return node;
    }

    /** Runs a load that takes this long, and returns how many were overdue just before its end. */
    private double overdueAfter(SeawallCache<Long, String> cache, Duration time) {
        CompletableFuture<Void> begun = new CompletableFuture<>();
        CompletableFuture<String> row = new CompletableFuture<>();
        CompletableFuture<String> read = cache.getAsync(ids.incrementAndGet(), id -> {
            begun.complete(null);
            return row;
        });
        begun.join();
        ticker.advance(time);
        assertThat(cache.stats().oldestLoadAge()).isEqualTo(time);
        double overdue = meters.get("seawall.overdue.loads").gauge().value();
        row.complete("row");
        read.join();
        return overdue;
    }
}
