package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Random keys, with no filter. */
class AbsentBudgetTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @Test
    void aFloodOfAbsentKeysFillsNeitherRedisNorMemory() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .absentTtl(ofMinutes(5))
                .maxStaleness(ofMinutes(1))
                .maxLocalBytes(1 << 20)
                .bulkLoader(keys -> Map.of())
                .build(table);
        cache.get(1L);
        Random random = new Random(1);

        for (int batch = 0; batch < 100; batch++) {
            cache.getAll(random.longs(1000).boxed().toList());
        }

        System.out.printf("%s keys, %d tracked%n", fleet.redis().call("DBSIZE"), fleet.info("tracking_total_keys"));
        assertThat((Long) fleet.redis().call("DBSIZE")).isLessThan(10_100);
        assertThat(fleet.info("tracking_total_keys")).isLessThan(10_100);
        cache.get(1L);
        assertThat(cache.stats().localHits())
                .as("the real row is still in memory")
                .isOne();

        IntStream.range(0, 100).forEach(read -> cache.get(7L));
        assertThat(table.loads() - 1).isBetween(1, 2);
    }

    @Test
    void anAbsentKeyThatComesBackIsStoredEvenWithTheBudgetSpent() {
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> cache = rows(fleet.node(ticker.drive(fleet.builder())))
                .absentTtl(ofMinutes(5))
                .maxStaleness(ofMillis(20))
                .bulkLoader(keys -> Map.of())
                .build(table);
        spendBudget(cache);

        for (int read = 0; read < 10; read++) {
            cache.get(7L);
            ticker.advance(ofMillis(25));
        }

        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void readsThatTakeNoLeaseAndShedLoadsLeaveLittleBehind() {
        SeawallCache<Long, String> cache = rows(fleet.node(fleet.builder().maxLoadsPerSecond(1)))
                .absentTtl(ofMinutes(5))
                .fallback(id -> null)
                .build(table);

        LongStream.range(0, 2)
                .forEach(batch -> LongStream.range(batch * 1000, batch * 1000 + 1000)
                        .mapToObj(cache::getIfPresentAsync)
                        .toList()
                        .forEach(CompletableFuture::join));
        LongStream.range(-1000, 0).forEach(cache::get);

        assertThat(fleet.info("tracking_total_keys")).isLessThan(100);
        assertThat((Long) fleet.redis().call("DBSIZE")).isLessThan(100);
    }

    @Test
    void theTagsOfAbsentKeysBeyondTheBudgetGoSoon() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .absentTtl(ofMinutes(5))
                .tags(id -> List.of(id < 0 ? "own:" + id : "common"))
                .bulkLoader(keys -> Map.of())
                .build();
        spendBudget(cache);

        cache.getAll(LongStream.range(-2000, 0).boxed().toList());

        await().untilAsserted(() -> assertThat((List<?>) fleet.redis().call("KEYS", "*:-*"))
                .as("entries and tags of negative keys")
                .isEmpty());
    }

    @Test
    void aFailedGetAllLeavesNothingTracked() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> {
            throw new IllegalStateException("down");
        });

        assertThatThrownBy(() -> cache.getAll(LongStream.range(0, 500).boxed().toList()))
                .hasMessage("down");

        await().until(() -> fleet.info("tracking_total_keys") < 10);
    }

    /** Goes by what Redis holds, since a read that has to pass it by for a moment takes nothing from the budget. */
    private void spendBudget(SeawallCache<Long, String> cache) {
        AtomicLong next = new AtomicLong(100);
        Runnable batch = () -> cache.getAll(
                LongStream.generate(next::getAndIncrement).limit(500).boxed().toList());
        await().atMost(ofSeconds(90)).until(() -> {
            batch.run();
            return (Long) fleet.redis().call("DBSIZE") + cache.stats().refusedFills() >= 10_000;
        });
        batch.run();
    }
}
