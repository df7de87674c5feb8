package dev.seawall.internal.gate;

import static dev.seawall.support.Fleet.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.LoadException;
import dev.seawall.OverloadedException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The guarantee "no flood", through the public API. The gate's own tests cover its rules in simulated time. */
class OverloadTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @ParameterizedTest
    @ValueSource(ints = {50, 2000})
    void theDefaultsNeverShedADatabaseThatKeepsUp(int loadMillis) {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(id -> {
            Thread.sleep(loadMillis);
            return "row";
        });
        AtomicLong ids = new AtomicLong();
        int readsEach = loadMillis == 50 ? 10 : 1;

        IntStream.range(0, 200)
                .mapToObj(thread ->
                        fleet.run(() -> IntStream.range(0, readsEach).forEach(i -> cache.get(ids.incrementAndGet()))))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(cache.stats().loads()).isEqualTo(200L * readsEach);
    }

    @Test
    void fiveThousandMissesASecondAgainstALimitOfTwoThousand() {
        AtomicLong time = new AtomicLong();
        Seawall.Builder builder = fleet.builder().maxLoadsPerSecond(2000);
        Internals.withTicker(builder, time::get);
        SeawallCache<Long, String> cache =
                rows(fleet.node(builder)).fallback(id -> "fallback").build(id -> "row");

        for (long id = 0; id < 15_000; id++) {
            time.addAndGet(200_000);
            cache.get(id);
        }

        System.out.println(cache.stats());
        assertThat(cache.stats().loads()).isBetween(5700L, 6300L);
        assertThat(cache.stats().fallbackAnswers())
                .isEqualTo(15_000 - cache.stats().loads());
    }

    @Test
    void aFleetSharesItsRateAndKeepsTheShareInAnOutage() {
        AtomicLong time = new AtomicLong();
        Seawall.Builder builder = fleet.builder().maxFleetLoadsPerSecond(400);
        Internals.withTicker(builder, time::get);
        Seawall node = fleet.node(builder);
        Stream.generate(fleet::node).limit(3).forEach(Fleet::awaitRedis);
        await().until(() -> node.stats().liveNodes() == 4);
        SeawallCache<Long, String> cache = rows(node).fallback(id -> "fallback").build(id -> "row");
        fleet.redis().kill();

        for (long id = 0; id < 10_000; id++) {
            time.addAndGet(1_000_000);
            cache.get(id);
        }

        assertThat(cache.stats().loads()).isBetween(950L, 1050L);
    }

    @Test
    void aShedLoadFreesItsLeaseAndSaysWhy() {
        Seawall node = fleet.node(fleet.builder().maxLoadsPerSecond(0.01));
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(2L);

        assertThatThrownBy(() -> cache.get(1L))
                .isInstanceOf(OverloadedException.class)
                .hasMessageContaining("maxLoadsPerSecond");

        // No caller waits for the first fill, and a lease that was kept would be renewed.
        await().until(() -> node.stats().heldLeases() == 0);
        assertThat(cache.stats().shedLoads()).isOne();
        assertThat(cache.get(2L)).as("hits are not limited").isNull();
    }

    @Test
    void theBreakerCountsNamedFailuresAndNotBusinessOnes() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .breakOn(IOException.class)
                .build(id -> {
                    throw id < 100 ? new IllegalArgumentException("business") : new IOException("database");
                });

        LongStream.range(0, 50)
                .forEach(id -> assertThatThrownBy(() -> cache.get(id)).hasMessage("business"));
        LongStream.range(100, 110)
                .forEach(id -> assertThatThrownBy(() -> cache.get(id)).isInstanceOf(LoadException.class));

        assertThatThrownBy(() -> cache.get(110L)).isInstanceOf(OverloadedException.class);
    }
}
