package dev.seawall.internal.gate;

import static dev.seawall.support.Fleet.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.CacheStats;
import dev.seawall.NodeStats;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallMetrics;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Table;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cache with a gate of its own, or with none, beside the node's gate. */
class OwnGateTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "row").with(2, "row");
    private final CompletableFuture<String> reply = new CompletableFuture<>();

    @Test
    void anOwnGateHasItsOwnLimitAndFigures() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        MeterRegistry registry = new SimpleMeterRegistry();
        new SeawallMetrics(node).bindTo(registry);
        SeawallCache<Long, String> quotes = quotes(node).ownGate(3).buildAsync(id -> reply);

        List<CompletableFuture<String>> reads = readAll(quotes, 5);
        await().until(() -> quotes.stats().queuedLoads() == 2);

        assertThat(rows(node).build(table).get(1L)).isEqualTo("row");
        assertThat(quotes.stats()).returns(3, CacheStats::loadLimit).returns(3, CacheStats::runningLoads);
        assertThat(node.stats())
                .returns(1, NodeStats::loadLimit)
                .returns(0, NodeStats::runningLoads)
                .returns(0, NodeStats::queuedLoads);
        assertThat(registry.get("seawall.own.gate.queued").gauges())
                .map(Gauge::value)
                .containsExactly(2.0);
        reply.complete("quote");
        assertThat(reads).map(CompletableFuture::join).containsOnly("quote");
    }

    @Test
    void withNoGateEveryLoadRunsAtOnceAndEachKeyOnce() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1).maxLoadsPerSecond(1));
        SeawallCache<Long, String> quotes = quotes(node).noGate().buildAsync(id -> reply);

        List<CompletableFuture<String>> reads = readAll(quotes, 300);
        List<CompletableFuture<String>> again = readAll(quotes, 300);
        await().until(() -> quotes.stats().loads() == 300);
        reply.complete("quote");

        assertThat(reads).map(CompletableFuture::join).containsOnly("quote");
        assertThat(again).map(CompletableFuture::join).containsOnly("quote");
        assertThat(quotes.stats()).returns(300L, CacheStats::loads).returns(Integer.MAX_VALUE, CacheStats::loadLimit);
    }

    @Test
    void withNoGateThereIsNoBreaker() {
        SeawallCache<Long, String> quotes = quotes(fleet.node()).noGate().build(id -> {
            throw new TimeoutException();
        });

        for (long id = 0; id < 30; id++) {
            assertThatThrownBy(quotes.getAsync(id)::join).hasRootCauseInstanceOf(TimeoutException.class);
        }
        assertThat(quotes.stats().breakerOpen()).isFalse();
    }

    @Test
    void aLoadInsideALoaderOfAnotherGateWaitsAtItsOwn() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        SeawallCache<Long, String> rows = rows(node).build(table);
        SeawallCache<Long, String> quotes = quotes(node).ownGate().build(rows::get);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> first = quotes.getAsync(1L);
        load.awaitReached();

        CompletableFuture<String> second = quotes.getAsync(2L);
        await().until(() -> node.stats().queuedLoads() == 1);
        load.release();

        assertThat(List.of(first, second)).map(CompletableFuture::join).containsOnly("row");
        assertThat(table.mostAtOnce()).isOne();
    }

    @Test
    void aLoadBorrowsTheSlotOfItsGateThroughALoaderOfAnother() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        SeawallCache<Long, String> rows = rows(node).build(table);
        SeawallCache<Long, String> quotes = quotes(node).noGate().build(rows::get);

        assertThat(rows.get(3L, id -> quotes.get(1L))).isEqualTo("row");
    }

    @Test
    void closingFailsTheWaitersOfAnOwnGate() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> quotes = quotes(node).ownGate(1).buildAsync(id -> reply);
        List<CompletableFuture<String>> reads = readAll(quotes, 2);
        await().until(() -> quotes.stats().queuedLoads() == 1);

        fleet.kill(node);

        await().until(() -> reads.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    }

    @Test
    void conflictsAreRefused() {
        Seawall node = fleet.node();
        quotes(node).ownGate().build();

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> node.cache("quotes", Long.class, Integer.class).build())
                .withMessageContaining("ownGate");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> rows(node).noGate().breakOn(IOException.class).build())
                .withMessageContaining("noGate");
        assertThatIllegalArgumentException().isThrownBy(() -> rows(node).ownGate(0));
    }

    private static SeawallCache.Builder<Long, String> quotes(Seawall node) {
        return node.cache("quotes", Long.class, String.class);
    }

    private static List<CompletableFuture<String>> readAll(SeawallCache<Long, String> cache, int keys) {
        return LongStream.range(0, keys).mapToObj(id -> cache.getAsync(id)).toList();
    }
}
