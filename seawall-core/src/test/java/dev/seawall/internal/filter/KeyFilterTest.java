package dev.seawall.internal.filter;

import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Internals;
import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guarantee "no hidden row". */
class KeyFilterTest {
    private static final String BUILDER = "seawall::filter:rows:builder";

    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private final Set<Long> ids = ConcurrentHashMap.newKeySet();
    private final Ticker ticker = new Ticker();
    private final AtomicInteger openScans = new AtomicInteger();
    private final AtomicInteger scans = new AtomicInteger();
    private final Queue<Hold> afterScan = new ConcurrentLinkedQueue<>();

    @RegisterExtension
    final Logs logs = new Logs();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void randomAbsentKeysReachNeitherTheDatabaseNorRedis(boolean exact) {
        LongStream.range(0, 100_000).forEach(id -> ids.add(id * 3));
        Seawall node = node();
        SeawallCache<Long, String> cache =
                ready(cache(node, exact ? KeyFilter.bitmap(300_000, this::scan) : bloom(100_000)));
        Random random = new Random(1);
        long commandsBefore = commands();
        long began = System.nanoTime();

        for (int i = 0; i < 100_000; i++) {
            long absent = i % 2 == 0 ? random.nextLong() | 1L << 40 : random.nextInt(100_000) * 3L + 1;
            assertThat(cache.get(absent)).isNull();
        }

        long loads = cache.stats().loads();
        double commandsEach = (commands() - commandsBefore) / 100_000.0;
        long samples = 2 + 6 * NANOSECONDS.toSeconds(System.nanoTime() - began + 999_999_999);
        System.out.printf("exact=%s: %d loads, %.3f commands each%n", exact, loads, commandsEach);
        assertThat(loads).isLessThanOrEqualTo(exact ? samples : 1500);
        assertThat(commandsEach).isLessThan(0.2);
        assertNoneOfManyExcluded(node, cache);
    }

    @Test
    void oneNodeBuildsAndUntilThenEveryKeyPasses() {
        ids.add(1L);
        Hold scanning = holdNextScan();
        List<SeawallCache<Long, String>> caches =
                Stream.generate(() -> cache(node(), bloom(1000))).limit(3).toList();
        fastForwardTo(scanning);

        assertThat(caches).allSatisfy(cache -> assertThat(cache.get(1L)).isEqualTo("row"));
        assertThat(caches.get(0).get(2L)).isNull();
        assertThat(caches.get(0).stats().rejections()).isZero();
        scanning.release();

        caches.forEach(this::ready);
        assertThat(caches).allSatisfy(this::assertRejects);
        assertThat(scans).hasValue(1);
        assertThat(logs.lines()).anyMatch(line -> line.contains("is in use: 1 keys"));
    }

    @Test
    void cachesOfOneNameShareOneFilterWhicheverOfThemWasGivenIt() {
        ids.add(1L);
        Seawall node = node();
        SeawallCache<Long, Long> earlier =
                node.cache("rows", Long.class, Long.class).build(id -> ids.contains(id) ? id : null);
        SeawallCache<Long, String> given = cache(node, bloom(1000));
        SeawallCache<Long, Boolean> givenToo = node.cache("rows", Long.class, Boolean.class)
                .keyFilter(bloom(1000))
                .build(id -> ids.contains(id) ? true : null);
        SeawallCache<Long, Integer> later =
                node.cache("rows", Long.class, Integer.class).build(id -> ids.contains(id) ? 1 : null);
        List<SeawallCache<Long, ?>> all = List.of(earlier, given, givenToo, later);
        ready(given);

        assertThat(all).allSatisfy(this::assertRejects);
        assertThat(scans).hasValue(1);

        later.write(2L, () -> {
            ids.add(2L);
            assertThat(earlier.get(2L)).isEqualTo(2L);
        });
        assertThat(all).allSatisfy(this::assertNothingHidden);

        finish(CompletableFuture.allOf(earlier.rebuildKeyFilter(), later.rebuildKeyFilter()));
        assertThat(scans.get()).isGreaterThan(1);
    }

    @Test
    void anInsertIsSeenAtOnceOnItsOwnNodeAndUnderStrongOnAll() {
        SeawallCache<Long, String> reader =
                ready(strong(node()).keyFilter(bloom(1000)).build(this::load));
        SeawallCache<Long, String> writerWithNoFilter = strong(node()).build();

        for (long id = 1; id <= 6; id++) {
            long inserted = id;
            assertRejects(reader);
            (id % 2 == 0 ? reader : writerWithNoFilter).write(id, () -> ids.add(inserted));
            assertThat(reader.get(id)).isEqualTo("row");
        }
        assertThat(reader.stats().hiddenRows()).isZero();
    }

    @Test
    void aNodeThatIsCutOffStopsRejectingAfterTheWindow() {
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> reader = ready(cache(node(link), bloom(1000)));
        SeawallCache<Long, String> writer = rows(node()).build();
        assertRejects(reader);

        link.cut();
        writer.write(1L, () -> ids.add(1L));
        ticker.advance(ofSeconds(1));

        assertThat(reader.get(1L)).isEqualTo("row");
        link.restore();
    }

    @Test
    void anInsertDuringARebuildIsInBothFiltersAndThereIsNoGap() {
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        SeawallCache<Long, String> writer = rows(node()).build();
        Hold scanned = holdNextScan();
        CompletableFuture<Void> rebuilt = cache.rebuildKeyFilter();
        fastForwardTo(scanned);

        ids.add(1L);
        writer.invalidate(1L);
        assertRejects(cache);
        scanned.release();
        finish(rebuilt);

        assertRejects(cache);
        assertNothingHidden(cache);
    }

    @Test
    void aBuildWaitsForAWriteThatWasOpenBeforeItInCaseTheWriterDies() {
        FaultProxy link = fleet.link();
        Seawall.Builder slowToRenew = Seawall.builder().redis(link.uri());
        Internals.withMarkTerm(slowToRenew, ofMinutes(5));
        Seawall doomed = node(slowToRenew);
        WriteScope write = doomed.beginWrite();
        write.add(rows(doomed).build(), 1L);
        Seawall.Builder patient = fleet.builder();
        Internals.withMarkTerm(patient, ofSeconds(10));
        Seawall builder = node(patient);
        SeawallCache<Long, String> cache = cache(builder, bloom(1000));
        fastForwardUntil(() -> !logs.with("Building the key filter").isEmpty());

        for (int step = 0; step < 16; step++) {
            ticker.advanceToHeartbeat(ofMillis(250), doomed, builder);
        }
        assertThat(scans).hasValue(0);
        link.cut();
        ids.add(1L);

        assertNothingHidden(ready(cache));
        link.restore();
        write.close();
    }

    @Test
    void aWriterThatDiesAfterItsCommitHasAddedItsKeyBefore() {
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        FaultProxy link = fleet.link();
        Seawall doomed = node(link);

        WriteScope write = doomed.beginWrite();
        write.add(rows(doomed).build(), 1L);
        link.cut();
        ids.add(1L);

        assertNothingHidden(cache);
        link.restore();
        write.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInsertByACutOffWriterIsReplayedWhetherOrNotItKnewOfTheFilter(boolean knew) {
        FaultProxy link = fleet.link();
        Seawall node = node(link);
        SeawallCache<Long, String> writer = rows(node).build();
        if (!knew) {
            link.refuse();
        }
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        link.refuse();

        writer.write(1L, () -> ids.add(1L));
        link.restore();
        awaitRedis(node);
        ticker.advance(ofSeconds(1));

        assertNothingHidden(cache);
        assertNothingHidden(ready(cache));
    }

    @Test
    void aWriteWhoseAddToTheFilterIsQueuedCountsAsUndelivered() {
        Seawall node = node();
        SeawallCache<Long, String> cache = ready(cache(node, bloom(1000)));
        // As in a Cluster, where the key's shard can answer while the page's does not.
        fleet.redis().call("ACL", "SETUSER", "default", "resetkeys", "~seawall:rows:*", "~seawall::[^f]*");

        ids.add(1L);
        cache.invalidate(1L);
        int undelivered = node.stats().undeliveredInvalidations();
        fleet.redis().call("ACL", "SETUSER", "default", "allkeys");

        assertThat(undelivered).isOne();
        awaitRedis(node);
        assertNothingHidden(cache);
    }

    enum Loss {
        A_THIRD_OF_THE_KEYS,
        THE_PAGES,
        THE_GEOMETRY,
        FLUSHALL,
        RESTART_FROM_AN_OLD_SNAPSHOT,
        CLEAR
    }

    @ParameterizedTest
    @EnumSource
    void noRowIsHiddenAcrossALossAndTheFilterComesBack(Loss loss) {
        LongStream.range(0, 20_000).forEach(ids::add);
        Seawall node = node();
        SeawallCache<Long, String> cache = ready(cache(node, bloom(30_000)));
        LongStream.range(-100, 0).forEach(cache::get);
        fleet.redis().call("SAVE");
        List<Long> inserted = LongStream.range(50_000, 50_200).boxed().toList();
        ids.addAll(inserted);
        if (loss != Loss.CLEAR) {
            cache.invalidateAll(inserted);
        }

        switch (loss) {
            case A_THIRD_OF_THE_KEYS -> delete("*", 3);
            case THE_PAGES -> delete("seawall::filter:*", 1);
            case THE_GEOMETRY -> delete("seawall::generations", 1);
            case FLUSHALL -> fleet.redis().call("FLUSHALL");
            case CLEAR -> cache.clear();
            case RESTART_FROM_AN_OLD_SNAPSHOT -> {
                fleet.redis().kill();
                fleet.redis().restart();
            }
        }
        List<Long> insertedAfter = LongStream.range(60_000, 60_200).boxed().toList();
        ids.addAll(insertedAfter);
        cache.invalidateAll(insertedAfter);

        assertNothingHidden(cache);
        fastForwardUntil(() -> cache.stats().keyFilterInUse() && shareRejected(cache) > 0.95);
        assertNothingHidden(cache);
    }

    @Test
    void aRowInsertedBehindItsBackIsFoundByTheSampleAndEndsTheFilter() {
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        SeawallCache<Long, String> other = ready(cache(node(), bloom(1000)));
        ids.addAll(List.of(1L, 2L));

        await().until(() -> cache.get(1L) != null);

        assertThat(cache.stats().hiddenRows()).isOne();
        assertThat(cache.get(2L)).isEqualTo("row");
        fastForwardUntil(() -> scans.get() == 2);
        assertThat(ready(other).getAll(ids)).hasSize(2);
    }

    @Test
    void theNodeThatReplacesAFilterHasOneInUseThroughout() {
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> cache = ready(cache(node(link), bloom(1000)));
        link.delay(ofMillis(10));

        CompletableFuture<Void> rebuilt = cache.rebuildKeyFilter();

        await().pollInterval(ofMillis(1)).until(() -> {
            assertThat(cache.stats().keyFilterInUse()).isTrue();
            return rebuilt.isDone();
        });
        assertThat(rebuilt).isCompleted();
    }

    @Test
    void aFilterIsRebuiltBeforeItsMaximumAge() {
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000).maxAge(ofSeconds(10))));
        ids.add(1L);

        await().until(() -> {
            assertThat(cache.stats().keyFilterInUse()).isTrue();
            return logs.lines().stream().anyMatch(line -> line.contains("is in use: 1 keys"));
        });

        assertNothingHidden(cache);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFilterThatIsTooSmallGrows(boolean exact) {
        LongStream.range(0, 50_000).forEach(ids::add);
        Seawall node = node();
        SeawallCache<Long, String> cache = cache(node, exact ? KeyFilter.bitmap(10, this::scan) : bloom(10));

        fastForwardUntil(() -> scans.get() >= 2 && shareRejected(cache) > 0.97);

        assertThat(scans).hasValue(2);
        assertNoneOfManyExcluded(node, cache);
    }

    @Test
    void aFilterThatInsertsHaveFilledGrows() {
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        LongStream.range(0, 5000).forEach(ids::add);

        cache.invalidateAll(List.copyOf(ids));

        fastForwardUntil(() -> shareRejected(cache) > 0.97);
        assertNothingHidden(cache);
    }

    @Test
    void aBitmapTakesIdsOutsideItsRange() {
        ids.addAll(List.of(-5L, 0L, 100L, 101L, Long.MAX_VALUE));
        SeawallCache<Long, String> cache = ready(cache(node(), KeyFilter.bitmap(100, this::scan)));

        cache.write(1L << 50, () -> ids.add(1L << 50));

        assertNothingHidden(cache);
        assertThat(shareRejected(cache)).isGreaterThan(0.99);
    }

    @Test
    void aSourceThatFailsMidwayLeavesNoFilter() {
        ids.add(1L);
        SeawallCache<Long, String> cache = cache(
                node(),
                KeyFilter.bloom(
                        1000,
                        0.01,
                        () -> Stream.of(2L, 1L).map(id -> {
                            if (id == 1) {
                                throw new IllegalStateException("the connection broke");
                            }
                            return id;
                        })));

        assertThatThrownBy(() -> finish(cache.rebuildKeyFilter())).hasRootCauseMessage("the connection broke");

        assertThat(cache.stats().keyFilterInUse()).isFalse();
        assertThat(cache.get(1L)).isEqualTo("row");
    }

    @Test
    void nonsensicalSizesAndImpossibleKeysAreRefused() {
        Seawall node = node();
        List<KeyFilter<Long>> nonsense = List.of(
                bloom(0),
                bloom(Long.MAX_VALUE),
                KeyFilter.bloom(10, 0, this::scan),
                KeyFilter.bloom(10, 1, this::scan),
                KeyFilter.bloom(10, Double.NaN, this::scan),
                KeyFilter.bitmap(-1, this::scan),
                KeyFilter.bitmap(1L << 40, this::scan));
        assertThat(nonsense)
                .allSatisfy(filter -> assertThatThrownBy(() -> cache(node, filter))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("key filter"));

        SeawallCache<Long, String> cache = rows(node).validKeys(id -> id > 0).build(table);
        assertThatThrownBy(() -> cache.getAll(List.of(1L, -7L)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("The key -7 is impossible");
        assertThat(table.loads()).isZero();
        assertThat(fleet.redis().call("EXISTS", keyOf(1))).isEqualTo(0L);
    }

    @Test
    void aFilterOfAnotherKeyTypeIsNotUsed() {
        record Sku(String shop, long id) {}
        ids.addAll(List.of(1L, 2L));
        ready(cache(node(), bloom(1000)));

        SeawallCache<Sku, String> next = node().cache("rows", Sku.class, String.class)
                .keyFilter(KeyFilter.bloom(1000, 0.01, () -> scan().map(id -> new Sku("a", id))))
                .build(sku -> load(sku.id()));

        assertThat(ids).map(id -> next.get(new Sku("a", id))).containsOnly("row");
    }

    @Test
    void updatesOfExistingRowsCostNoPageAndLostPagesAreNoticedWithNoReader() {
        ids.add(1L);
        SeawallCache<Long, String> cache = ready(cache(node(), KeyFilter.bitmap(100_000, this::scan)));
        cache.get(2L);
        long sentBefore = fleet.info("total_net_output_bytes");

        for (long absent = 3; absent < 103; absent++) {
            cache.invalidate(1L);
            cache.get(absent);
        }

        assertThat(fleet.info("total_net_output_bytes") - sentBefore)
                .as("a page is 4 KB")
                .isLessThan(100_000);
        delete("seawall::filter:rows:*:2", 1);
        fastForwardUntil(() -> scans.get() == 2);
    }

    @Test
    void aDeletedRowThatIsStillCachedDoesNotCountAsHidden() {
        ids.add(1L);
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        cache.get(1L);
        ids.remove(1L);
        finish(cache.rebuildKeyFilter());
        SeawallCache<Long, String> other = ready(cache(node(), bloom(1000)));

        await().until(() -> other.get(1L) == null && other.stats().loads() > 0);

        assertThat(other.stats().hiddenRows()).isZero();
    }

    @Test
    void anotherNodeBuildsWhenAKeySourceHangs() {
        Hold hung = holdNextScan();
        Seawall stuck = node();
        cache(stuck, bloom(1000).maxAge(ofSeconds(10)));
        fastForwardTo(hung);
        SeawallCache<Long, String> other = cache(node(), bloom(1000));

        ticker.advanceUntil(ofMillis(250), () -> !logs.with("hangs").isEmpty());
        Fleet.awaitHeartbeat(stuck);
        // Most of the lock's term passes. If its holder still renewed it, it would never end.
        fleet.redis().call("PEXPIRE", BUILDER, "300");

        ticker.advanceUntil(ofMillis(100), () -> other.stats().keyFilterInUse());
        hung.release();
    }

    @Test
    void aRebuildThatAClearOvertookIsDoneAgainBeforeItsFutureCompletes() {
        SeawallCache<Long, String> cache = ready(cache(node(), bloom(1000)));
        Hold scanned = holdNextScan();
        CompletableFuture<Void> rebuilt = cache.rebuildKeyFilter();
        fastForwardTo(scanned);

        cache.clear();
        scanned.release();
        finish(rebuilt);

        assertThat(cache.stats().keyFilterInUse()).isTrue();
    }

    private Seawall node() {
        return node(fleet.builder());
    }

    private Seawall node(FaultProxy link) {
        return node(Seawall.builder().redis(link.uri()));
    }

    /** All nodes share one clock, since a build's wait must outlast the views of the writers. */
    private Seawall node(Seawall.Builder builder) {
        return fleet.node(ticker.drive(builder));
    }

    /** Not during a scan, which would then count as slow. The rest after a build runs on Redis's clock, and is cut short. */
    private void fastForwardUntil(Callable<Boolean> condition) {
        String endRest = "if redis.call('GET', KEYS[1]) == 'rest' then redis.call('DEL', KEYS[1]) end";
        await().until(() -> {
            if (openScans.get() == 0) {
                fleet.redis().call("EVAL", endRest, "1", BUILDER);
                ticker.advance(ofMillis(100));
            }
            return condition.call();
        });
    }

    private void fastForwardTo(Hold scan) {
        fastForwardUntil(() -> !afterScan.contains(scan));
        scan.awaitReached();
    }

    private void finish(CompletableFuture<Void> rebuild) {
        fastForwardUntil(rebuild::isDone);
        rebuild.join();
    }

    private Stream<Long> scan() {
        openScans.incrementAndGet();
        scans.incrementAndGet();
        List<Long> snapshot = List.copyOf(ids);
        Hold hold = afterScan.poll();
        try {
            if (hold != null) {
                hold.stopHere();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return snapshot.stream().onClose(openScans::decrementAndGet);
    }

    private Hold holdNextScan() {
        Hold hold = new Hold();
        afterScan.add(hold);
        return hold;
    }

    private String load(long id) {
        return ids.contains(id) ? "row" : null;
    }

    private KeyFilter<Long> bloom(long expected) {
        return KeyFilter.bloom(expected, 0.01, this::scan);
    }

    private SeawallCache<Long, String> cache(Seawall node, KeyFilter<Long> filter) {
        return rows(node)
                .keyFilter(filter)
                .bulkLoader(
                        keys -> keys.stream().filter(ids::contains).collect(Collectors.toMap(id -> id, id -> "row")))
                .build(this::load);
    }

    private static SeawallCache.Builder<Long, String> strong(Seawall node) {
        return rows(node).consistency(Consistency.STRONG);
    }

    private SeawallCache<Long, String> ready(SeawallCache<Long, String> cache) {
        fastForwardUntil(() -> cache.stats().keyFilterInUse());
        return cache;
    }

    /** A sample that finds a row would mend the fault, so that counts as one too. */
    private void assertNothingHidden(SeawallCache<Long, ?> cache) {
        assertThat(cache.getAll(List.copyOf(ids)).size()).isEqualTo(ids.size());
        assertThat(cache.stats().hiddenRows()).isZero();
    }

    /** Asks the filter about every row, and reads one in a hundred, since to load them all takes seconds. */
    private void assertNoneOfManyExcluded(Seawall node, SeawallCache<Long, ?> cache) {
        Filter filter = Internals.filterOf(node, "rows");
        Predicate<Long> isExcluded = id -> filter.excludes(new Address(id, id.toString(), keyOf(id), ""), Clock.NEVER)
                .join();
        assertThat(ids.stream().filter(isExcluded)).isEmpty();
        assertThat(LongStream.range(-100, 0).boxed()).anyMatch(isExcluded);
        List<Long> some = ids.stream().filter(id -> id % 100 == 0).toList();
        assertThat(cache.getAll(some)).hasSameSizeAs(some);
        assertThat(cache.stats().hiddenRows()).isZero();
    }

    private void assertRejects(SeawallCache<Long, ?> cache) {
        assertThat(shareRejected(cache)).isGreaterThan(0.9);
    }

    private final Random absent = new Random(2);

    private double shareRejected(SeawallCache<Long, ?> cache) {
        long before = cache.stats().rejections();
        cache.getAll(absent.longs(500, 1L << 32, 1L << 48).boxed().toList());
        return (cache.stats().rejections() - before) / 500.0;
    }

    private void delete(String pattern, int oneIn) {
        List<String> keys = ((List<?>) fleet.redis().call("KEYS", pattern))
                .stream().map(String::valueOf).sorted().toList();
        IntStream.range(0, keys.size())
                .filter(i -> i % oneIn == oneIn - 1)
                .forEach(i -> fleet.redis().call("DEL", keys.get(i)));
    }

    private long commands() {
        return fleet.info("total_commands_processed");
    }
}
