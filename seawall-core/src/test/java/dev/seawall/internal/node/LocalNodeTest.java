package dev.seawall.internal.node;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.seawall.HeldLock;
import dev.seawall.KeyFilter;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One node with no Redis. Its store goes by the node's clock, so the ticker ends TTLs and leases too. */
class LocalNodeTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs logs = new Logs();

    final Ticker ticker = new Ticker();
    final Table table = new Table().with(1, "old").with(2, "other");
    final OpenTransaction transaction = new OpenTransaction();
    final Seawall node = fleet.node(
            ticker.drive(Seawall.builder().local().transactions(transaction).maxConcurrentLoads(2)));

    @AfterEach
    void nothingWentWrong() {
        assertThat(logs.at("WARN")).isEmpty();
        assertThat(logs.at("ERROR")).isEmpty();
    }

    void pass(Duration time) {
        // The store answers in order: first the fills, and then what their answers sent, such as a tag's longer life.
        node.fleetMode();
        node.fleetMode();
        ticker.advanceToHeartbeat(time, node);
    }

    @Test
    void anEntryLivesUntilItsTtlAndNoLonger() {
        SeawallCache<Long, String> cache =
                rows(node).ttl(ofMinutes(10)).ttlJitter(0).build(table);
        cache.get(1L);
        table.put(1, "new");

        pass(ofMinutes(9));
        assertThat(cache.get(1L)).isEqualTo("old");

        pass(ofMinutes(1));
        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(table.loads()).isEqualTo(2);
    }

    @Test
    void steppingThroughBreakpointsIsNoOutage() {
        SeawallCache<Long, String> cache = rows(node).refuseLoadsInOutage().build(table);
        cache.get(1L);
        pass(Duration.ZERO);

        for (int step = 0; step < 20; step++) {
            ticker.advance(ofSeconds(10));
            assertThat(cache.get(1L)).isEqualTo("old");
            assertThat(node.stats().usingRedis()).isTrue();
        }
        assertThat(table.loads()).isEqualTo(1);
    }

    static Stream<Named<BiConsumer<Seawall, SeawallCache<Long, String>>>> writes() {
        return Stream.of(
                Named.of("of the key", (node, cache) -> cache.write(1L, () -> {})),
                Named.of("an invalidation", (node, cache) -> cache.invalidate(1L)),
                Named.of("of its tag", (node, cache) -> node.invalidateTag("shop:😀")),
                Named.of("a clear", (node, cache) -> cache.clear()),
                Named.of(
                        "a delivery",
                        (node, cache) ->
                                node.deliver(List.of(cache.invalidationOf(1L))).join()));
    }

    @ParameterizedTest
    @MethodSource("writes")
    void aWriteEndsTheEntryAndKeepsAnOlderLoadFromFilling(BiConsumer<Seawall, SeawallCache<Long, String>> write) {
        SeawallCache<Long, String> cache =
                rows(node).tags(id -> List.of("shop:😀")).build(table);
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> slow = fleet.call(() -> cache.get(1L));
        hold.awaitReached();

        table.put(1, "new");
        write.accept(node, cache);
        hold.release();
        assertThat(slow.join()).isEqualTo("old");
        fleet.awaitFills();
        assertThat(cache.get(1L)).isEqualTo("new");

        pass(ofSeconds(30));
        assertThat(cache.getIfPresent(1L)).isEqualTo("new");
        table.put(1, "newest");
        write.accept(node, cache);
        assertThat(cache.get(1L)).isEqualTo("newest");
    }

    @Test
    void aTagFromTheLoadedValueEndsItsEntryEvenDuringTheLoad() {
        SeawallCache<Long, String> cache = rows(node).build(id -> {
            String row = table.load(id);
            node.currentLoad().addTags(List.of("shop"));
            return row;
        });
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> slow = fleet.call(() -> cache.get(1L));
        hold.awaitReached();
        table.put(1, "new");
        node.invalidateTag("shop");
        hold.release();
        slow.join();
        pass(ofSeconds(1));
        assertThat(cache.get(1L)).isEqualTo("new");

        pass(ofSeconds(30));
        assertThat(cache.getIfPresent(1L)).isEqualTo("new");
        node.invalidateTag("shop");
        assertThat(cache.getIfPresent(1L)).isNull();
    }

    @Test
    void aPutIsServedWithNoLoad() {
        SeawallCache<Long, String> cache = rows(node).build(table);
        try (WriteScope write = node.beginWrite()) {
            write.reserve(cache, 1L).put(cache, 1L, "put");
        }

        pass(ofSeconds(30));
        assertThat(cache.get(1L)).isEqualTo("put");
        assertThat(table.loads()).isZero();
    }

    @Test
    void whatATransactionReadIsCachedOnlyIfItCommits() {
        SeawallCache<Long, String> cache = rows(node).build(table);
        transaction.begin();
        cache.get(1L);
        transaction.end(false);
        transaction.begin();
        cache.get(2L);
        transaction.end(true);

        pass(ofSeconds(1));
        assertThat(cache.getIfPresent(1L)).isNull();
        assertThat(cache.getIfPresent(2L)).isEqualTo("other");
    }

    @Test
    void theGateLimitsLoadsAndCallersShareOne() {
        SeawallCache<Long, String> cache = rows(node).build(table);
        List<Hold> holds = List.of(table.holdNextLoad(), table.holdNextLoad());
        List<CompletableFuture<String>> reads =
                Stream.of(1L, 1L, 2L, 2L, 3L).map(cache::getAsync).toList();
        holds.forEach(Hold::awaitReached);
        await().until(() -> node.stats().queuedLoads() == 1);

        table.releaseHolds();
        reads.forEach(CompletableFuture::join);
        assertThat(table.loads()).isEqualTo(3);
        assertThat(table.mostAtOnce()).isEqualTo(2);
    }

    @Test
    void aLockHasOneHolderAndItsTokensGrow() {
        HeldLock first = node.lock("stock").acquire(ofSeconds(5));
        assertThat(fleet.call(() -> node.lock("stock").tryAcquire()).join()).isEmpty();
        CompletableFuture<HeldLock> waiting = node.lock("stock").acquireAsync(ofSeconds(20));

        first.close();
        try (HeldLock second = waiting.join()) {
            assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
        }
        // As after a restart of the application. Tokens come from the store's clock.
        Fleet.letRedisClockRun(Duration.ofMillis(2));
        try (HeldLock later =
                fleet.node(Seawall.builder().local()).lock("stock").acquire(ofSeconds(5))) {
            assertThat(later.fencingToken()).isGreaterThan(first.fencingToken());
        }
    }

    @Test
    void aKeyFilterTurnsUnknownKeysAwayAndLearnsOfWrites() {
        SeawallCache<Long, String> cache = rows(node)
                .keyFilter(KeyFilter.bloom(1000, 0.001, () -> Stream.of(1L, 2L)))
                .build(table);
        ticker.advanceUntil(Duration.ofMillis(100), cache.rebuildKeyFilter()::isDone);
        Fleet.awaitRedis(node);

        LongStream.range(100, 200).forEach(cache::get);
        assertThat(table.loads()).isLessThan(5);

        cache.write(7L, () -> table.put(7, "added"));
        assertThat(cache.get(7L)).isEqualTo("added");
        assertThat(cache.get(1L)).isEqualTo("old");
    }

    @Test
    void warmUpPinsAndRefreshLoadAheadOfTheReader() {
        SeawallCache<Long, String> cache =
                rows(node).ttl(ofSeconds(60)).ttlJitter(0).refreshAhead().build(table);
        assertThat(cache.warmUp(Stream.of(1L))).isEqualTo(1);
        cache.pin(2L);
        await().until(() -> "other".equals(cache.getIfPresent(2L)));
        table.put(1, "new");
        table.put(2, "changed");

        ticker.advanceUntil(ofSeconds(1), () -> "changed".equals(cache.getIfPresent(2L)));
        ticker.advanceUntil(ofSeconds(1), () -> "new".equals(cache.get(1L)));
        assertThat(cache.stats().refreshes()).isPositive();
    }

    @Test
    void theKillSwitchBypassesAndComesBackEmpty() {
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);
        table.put(1, "new");

        node.setFleetMode(Mode.BYPASS);
        assertThat(cache.get(1L)).isEqualTo("new");
        table.put(1, "newest");
        node.setFleetMode(Mode.NORMAL);

        assertThat(cache.get(1L)).isEqualTo("newest");
        assertThat(node.cacheModes()).containsEntry("rows", Mode.NORMAL);
        // A change of mode is a warning on any node.
        logs.lines().removeIf(line -> line.contains("mode"));
    }

    @Test
    void aWriteDuringASuspensionIsSeenAndOtherEntriesStay() {
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.getAll(List.of(1L, 2L));

        node.suspend();
        cache.write(1L, () -> table.put(1, "new"));
        node.resume();

        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(cache.getIfPresent(2L)).isEqualTo("other");
    }

    @Test
    void atomicValuesAndCountersAreRefusedWithTheReason() {
        assertThatExceptionOfType(UnsupportedOperationException.class)
                .isThrownBy(() -> node.atomic("stock", Long.class))
                .withMessageContaining("lost when this process ends");
        assertThatExceptionOfType(UnsupportedOperationException.class).isThrownBy(() -> node.counter("visits"));
    }

    @Test
    void itIsNeverChosenByItself() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Seawall.builder().build())
                .withMessageContaining("local()");
    }

    @Test
    void itSharesNothingAndNeverCallsTheRedisThatIsSet() throws IOException {
        rows(node).build(table).get(1L);
        fleet.awaitFills();

        try (ServerSocketChannel server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            Seawall second = fleet.node(Seawall.builder()
                    .local()
                    .redis("redis://127.0.0.1:" + server.socket().getLocalPort()));

            assertThat(rows(second).build(table).getIfPresent(1L)).isNull();
            assertThat(second.isLocal()).isTrue();
            assertThat(server.accept()).isNull();
            assertThat(logs.with("uses no Redis")).hasSize(1);
        }
    }
}
