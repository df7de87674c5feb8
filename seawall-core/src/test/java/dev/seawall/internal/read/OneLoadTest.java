package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The guarantee "one load". */
class OneLoadTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    @ParameterizedTest
    @ValueSource(ints = {0, 7})
    void fourNodesOfFiftyThreadsLoadAColdKeyOnce(int loadSeconds) {
        List<SeawallCache<Long, String>> caches =
                Stream.generate(() -> rows(fleet.node()).build(table)).limit(4).toList();
        Hold load = table.holdNextLoad();
        CountDownLatch started = new CountDownLatch(200);

        List<CompletableFuture<String>> reads = IntStream.range(0, 200)
                .mapToObj(i -> fleet.call(() -> {
                    started.countDown();
                    return caches.get(i % 4).get(1L);
                }))
                .toList();
        load.awaitReached();
        await().until(() -> started.getCount() == 0);
        letRedisClockRun(ofSeconds(loadSeconds));
        load.release();

        assertThat(reads).map(CompletableFuture::join).containsOnly("old");
        assertThat(table.loads()).isOne();
    }

    @Test
    void fillsDoNotSetOffRoundsOfInvalidationAndRefill() {
        List<SeawallCache<Long, String>> caches =
                Stream.generate(() -> rows(fleet.node()).build(table)).limit(4).toList();
        LongStream.range(0, 100).forEach(id -> table.put(id, "row"));

        caches.stream()
                .map(cache -> fleet.run(() -> LongStream.range(0, 100).forEach(cache::get)))
                .toList()
                .forEach(CompletableFuture::join);
        caches.forEach(cache -> LongStream.range(0, 100).forEach(cache::get));

        assertThat(table.loads()).isEqualTo(100);
        assertThat(caches)
                .allSatisfy(cache -> assertThat(cache.stats().localHits()).isEqualTo(100));
    }

    @Test
    void aWaiterSleepsUntilThePushInsteadOfPolling() {
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> holder = rows(fleet.node()).build(table);
        SeawallCache<Long, String> waiter =
                rows(fleet.node(ticker.drive(fleet.builder()))).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> held = holder.getAsync(1L);
        load.awaitReached();
        fleet.redis().call("CONFIG", "SET", "slowlog-max-len", "10000");
        fleet.redis().call("CONFIG", "SET", "slowlog-log-slower-than", "0");

        CompletableFuture<String> waiting = waiter.getAsync(1L);
        for (int step = 0; step < 50; step++) {
            // A round trip, so that a poll has its answer before the next step.
            waiter.getIfPresent(2L);
            ticker.advance(ofMillis(20));
        }
        List<?> commands = (List<?>) fleet.redis().call("SLOWLOG", "GET", "10000");
        load.release();

        assertThat(List.of(held.join(), waiting.join())).containsOnly("old");
        assertThat(commands)
                .filteredOn(command -> command.toString().contains(keyOf(1)))
                .as("commands on the key; polling would make 50")
                .hasSizeBetween(1, 14);
    }

    @Test
    void aSlowKeyDoesNotHoldUpOthers() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table.with(2, "two"));
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = fleet.call(() -> cache.get(1L));
        load.awaitReached();

        assertThat(cache.get(2L)).isEqualTo("two");

        load.release();
        assertThat(slow.join()).isEqualTo("old");
    }

    @Test
    void anotherNodeTakesOverFromAHolderThatVanished() {
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> holder = rows(fleet.node(link)).build(table);
        SeawallCache<Long, String> waiter = rows(fleet.node()).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> held = holder.getAsync(1L);
        load.awaitReached();

        link.cut();

        assertThat(waiter.get(1L)).isEqualTo("old");
        assertThat(table.loads()).isEqualTo(2);
        load.release();
        assertThat(held.join()).isEqualTo("old");
    }

    @Test
    void aLoadThatOutlastsItsLeaseStillAnswersItsCaller() {
        SeawallCache<Long, String> cache =
                rows(fleet.node()).maxLoadTime(ofMillis(300)).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> slow = cache.getAsync(1L);
        load.awaitReached();
        table.put(1, "new");

        assertThat(cache.get(1L)).isEqualTo("new");

        load.release();
        assertThat(slow.join()).isEqualTo("old");
        assertThat(cache.get(1L)).isEqualTo("new");
    }

    @Test
    void aKeyThatIsWrittenOftenCostsOneRunningAndOneQueuedLoad() {
        SeawallCache<Long, String> cache = rows(fleet.node()).build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> first = cache.getAsync(1L);
        load.awaitReached();

        List<CompletableFuture<String>> later = new ArrayList<>();
        for (int i = 1; i <= 50; i++) {
            String version = "v" + i;
            cache.write(1L, () -> table.put(1, version));
            later.add(cache.getAsync(1L));
        }
        load.release();

        assertThat(first.join()).isEqualTo("old");
        assertThat(later).map(CompletableFuture::join).containsOnly("v50");
        assertThat(table.loads()).isEqualTo(2);
        assertThat(table.mostAtOnce()).isOne();
    }
}
