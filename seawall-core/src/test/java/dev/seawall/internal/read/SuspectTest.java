package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.Loader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Members;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries that may have missed the write of a node that has died. */
class SuspectTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs logs = new Logs();

    final Table table = new Table().with(1, "old").with(2, "two");
    final Ticker ticker = new Ticker();

    @Test
    void theRowsOfAWriterThatIsCutOffAndDiesAreMendedWithOneLoadOfEachKey() {
        List<Long> ids = LongStream.range(0, 50).boxed().toList();
        ids.forEach(id -> table.put(id, "old"));
        FaultProxy link = fleet.link();
        SeawallCache<Long, String> writer = rows(fleet.node(link)).build(table);
        Members members = new Members(fleet.redis());
        String name = members.names().get(0);
        List<SeawallCache<Long, String>> readers =
                List.of(rows(fleet.node()).build(table), rows(fleet.node()).build(table));
        readers.forEach(reader -> reader.getAll(ids));
        fleet.awaitFills();

        link.refuse();
        ids.subList(0, 10).forEach(id -> writer.write(id, () -> table.put(id, "new")));
        members.age(name, ofSeconds(6));

        await().during(ofSeconds(1))
                .untilAsserted(() -> readers.forEach(
                        reader -> assertThat(ids).allMatch(id -> reader.get(id).equals(table.row(id)))));
        // A reload in the very millisecond of the suspicion may be repeated.
        assertThat(table.loads()).isLessThanOrEqualTo(2 * ids.size() + 5);
        link.restore();
    }

    @ParameterizedTest
    @ValueSource(strings = {"get", "async", "getAll", "bulk", "ifPresent", "ifPresentAsync"})
    void everyReadThatHasALoaderMendsAnEntryWithOrWithoutALocalCopy(String form) {
        Seawall node = fleet.node();
        List<SeawallCache<Long, String>> caches = List.of(
                rows(node).build(table),
                node.cache("remote", Long.class, String.class).maxLocalBytes(0).build(table));
        caches.forEach(cache -> cache.get(1L));
        loseWrite();

        for (SeawallCache<Long, String> cache : caches) {
            assertThat(cache.getIfPresent(1L)).isEqualTo("old");
            await().until(() -> "new"
                    .equals(
                            switch (form) {
                                case "get" -> cache.get(1L);
                                case "async" -> cache.getAsync(1L).join();
                                case "ifPresent" ->
                                    cache.lookupIfPresent(1L, table).value();
                                case "ifPresentAsync" ->
                                    cache.lookupIfPresentAsync(1L, id -> completedFuture(table.row(id)))
                                            .join()
                                            .value();
                                case "getAll" -> cache.getAll(List.of(1L, 2L)).get(1L);
                                default ->
                                    cache.getAll(
                                                    List.of(1L, 2L),
                                                    ids -> ids.stream().collect(toMap(id -> id, table::row)))
                                            .get(1L);
                            }));
            await().until(() -> "new".equals(cache.getIfPresent(1L)));
        }
    }

    /** The cache's own TTL is ten minutes. The node that reads has loaded nothing, and so has seen no other. */
    @ParameterizedTest
    @CsvSource({"60, 60", "86400, 86400", "60, 86400"})
    void entriesWhoseLoaderGaveThemATtlAreReloadedOnceEach(long first, long second) {
        List<SeawallCache<Long, String>> caches = Stream.of(fleet.node(), fleet.node())
                .map(node -> rows(node).ttl(Duration.ofMinutes(10)).build(id -> {
                    node.currentLoad().expireAfter(ofSeconds(id == 1 ? first : second));
                    return table.load(id);
                }))
                .toList();
        List<Long> ids = List.of(1L, 2L);
        caches.get(0).getAll(ids);
        fleet.awaitFills();
        ids.forEach(id -> table.put(id, "new"));
        new Members(fleet.redis()).addDeadNode(logs, 2);

        // For longer than a key rests between two reloads.
        await().during(ofMillis(first == second ? 0 : 1200))
                .until(() -> ids.stream().allMatch(id -> caches.get(1).get(id).equals("new")));

        assertThat(table.loads()).isEqualTo(4);
    }

    @Test
    void anEntryWhoseTtlDependsOnTheClockIsReloadedOnce() {
        Instant midnight = Instant.now().plusSeconds(3600);
        SeawallCache<Long, String> cache = rows(fleet.node())
                .ttlPerEntry((id, row) -> Duration.between(Instant.now(), midnight))
                .ttlJitter(0)
                .maxLocalBytes(0)
                .build(table);
        cache.get(1L);
        loseWrite();

        await().until(() -> cache.get(1L).equals("new"));

        assertThat(table.loads()).isEqualTo(2);
    }

    /** By its deadline and the cache's TTL, each entry would have been stored just after the suspicion. */
    @ParameterizedTest
    @ValueSource(strings = {"load", "put", "load beside another shape", "load before another shape"})
    void anEntryWithALongTtlOfItsOwnIsSuspectNearItsEndToo(String storedBy) {
        Duration own = Duration.ofMinutes(10).plusMillis(900);
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node).ttlJitter(0).build();
        SeawallCache<Long, Long> otherShape =
                node.cache("rows", Long.class, Long.class).build(id -> id);
        SeawallCache<Long, String> reader =
                rows(fleet.node()).ttl(Duration.ofMinutes(10)).build(table);
        if (storedBy.contains("beside")) {
            otherShape.get(1L);
        }
        if (storedBy.equals("put")) {
            try (WriteScope write = node.beginWrite()) {
                write.awaitEnd().expireAfter(own).put(cache, 1L, "old");
            }
        } else {
            cache.get(1L, id -> loadFor(node, own, id));
        }
        if (storedBy.contains("before")) {
            otherShape.get(1L);
        }
        fleet.awaitFills();
        assertThat(reader.getIfPresent(1L)).isEqualTo("old");
        table.put(1, "new");

        new Members(fleet.redis()).addDeadNode(logs, 2);

        await().until(() -> reader.get(1L).equals("new"));
    }

    @Test
    void aNewEntryWithAShortTtlOfItsOwnIsNotSuspect() {
        Seawall other = fleet.node();
        SeawallCache<Long, String> reader = rows(fleet.node()).build(table);
        new Members(fleet.redis()).addDeadNode(logs, 2);
        Fleet.letRedisClockRun(ofMillis(50));
        rows(other).build().get(1L, id -> loadFor(other, ofSeconds(60), id));
        fleet.awaitFills();

        assertThat(reader.get(1L)).isEqualTo("old");

        assertThat(table.loads()).isOne();
    }

    /** A suspicion stays on record for as long as any node runs. */
    @ParameterizedTest
    @CsvSource({"1, true", "168, false"})
    void aDeployThatShortensTheTtlReloadsOnlyAfterARecentSuspicion(int hoursAgo, boolean isRecent) {
        SeawallCache<Long, String> before =
                rows(fleet.node()).ttl(Duration.ofHours(2)).build(table);
        before.get(1L);
        fleet.awaitFills();
        long suspectedAt =
                System.currentTimeMillis() - Duration.ofHours(hoursAgo).toMillis();
        fleet.redis().call("HSET", Members.KEY, "suspicion", suspectedAt + " a node died");
        Seawall node = fleet.node();
        SeawallCache<Long, String> after =
                rows(node).ttl(Duration.ofMinutes(10)).build(table);
        Fleet.awaitHeartbeat(node);

        after.get(1L);

        assertThat(after.stats().refreshes()).isEqualTo(isRecent ? 1 : 0);
        assertThat(logs.at("WARN").stream().anyMatch(line -> line.contains("are suspect")))
                .isEqualTo(isRecent);
    }

    @Test
    void theCallerRunsTheReloadAndNoOtherCallerWaitsForIt() {
        SeawallCache<Long, String> cache = warmCache(fleet.node());
        Hold hold = new Hold();

        CompletableFuture<Boolean> onOwnThread = fleet.call(() -> {
            Thread caller = Thread.currentThread();
            return cache.get(1L, id -> {
                        hold.stopHere();
                        return Thread.currentThread().equals(caller) ? "own" : "other";
                    })
                    .equals("own");
        });
        hold.awaitReached();

        assertThat(cache.get(1L)).isEqualTo("old");
        hold.release();
        assertThat(onOwnThread.join()).isTrue();
    }

    @Test
    void aWriteThatOvertakesAReloadWins() {
        SeawallCache<Long, String> cache = warmCache(fleet.node());
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> reload = cache.getAsync(1L);
        hold.awaitReached();

        cache.write(1L, () -> table.put(1, "newest"));
        hold.release();
        reload.join();
        fleet.awaitFills();

        assertThat(rows(fleet.node()).build(table).get(1L)).isEqualTo("newest");
    }

    @Test
    void aSuspectEntryIsServedWhileEveryLoadFailsAndGoesIfOnlyItsOwnDoes() {
        SeawallCache<Long, String> cache = warmCache(fleet.node());
        AtomicInteger attempts = new AtomicInteger();
        Loader<Long, String> failing = id -> {
            attempts.incrementAndGet();
            throw new NoSuchElementException();
        };

        await().until(() -> cache.get(1L, failing).equals("old") && attempts.get() == 2);
        assertThat(cache.getIfPresent(1L)).isEqualTo("old");
        cache.get(2L);
        await().until(() -> cache.get(1L, failing).equals("old") && attempts.get() == 3);

        await().until(() -> cache.getIfPresent(1L) == null);
    }

    @Test
    void aSuspectEntryGoesIfItsNewValueIsNotToBeCached() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = warmCache(node);

        assertThat(cache.get(1L, id -> {
                    node.currentLoad().doNotCache();
                    return "secret";
                }))
                .isEqualTo("secret");

        await().until(() -> cache.getIfPresent(1L) == null);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReloadInATransactionIsStoredOnlyOnceThatCommits(boolean commits) {
        OpenTransaction transaction = new OpenTransaction();
        SeawallCache<Long, String> cache = warmCache(fleet.node(fleet.builder().transactions(transaction)));

        SeawallCache<Long, String> other = rows(fleet.node()).maxLocalBytes(0).build();

        transaction.begin();
        assertThat(cache.get(1L)).isEqualTo("new");
        assertThat(other.getIfPresent(1L)).isEqualTo("old");
        transaction.end(commits);
        fleet.awaitFills();

        await().until(() -> (commits ? "new" : "old").equals(other.getIfPresent(1L)));
    }

    @Test
    void aReloadThatFailsInATransactionThrowsAsAMissWould() {
        OpenTransaction transaction = new OpenTransaction();
        SeawallCache<Long, String> cache = warmCache(fleet.node(fleet.builder().transactions(transaction)));

        transaction.begin();
        assertThatThrownBy(() -> cache.get(1L, id -> {
                    throw new IllegalStateException("The transaction is aborted");
                }))
                .hasMessage("The transaction is aborted");
        transaction.end(false);
    }

    @Test
    void aSlowReloadLeavesTheSuspectEntryAndNotTheFallback() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .fallback(id -> "fallback")
                .fallbackAfter(ofMillis(200))
                .build(table);
        await().until(() -> cache.get(1L).equals("old"));
        loseWrite();
        Hold hold = table.holdNextLoad();

        assertThat(cache.get(1L)).isEqualTo("old");

        hold.awaitReached();
        hold.release();
        await().until(() -> "new".equals(cache.getIfPresent(1L)));
    }

    @Test
    void noLoaderMakesAFreshEntryOfSuspectOnes() {
        Seawall node = fleet.node();
        List<Long> ids = LongStream.range(0, 40).boxed().toList();
        ids.forEach(id -> table.put(id, "old"));
        SeawallCache<Long, String> inner = rows(node).build(table);
        inner.getAll(ids);
        ids.forEach(id -> table.put(id, "new"));
        loseWrite();

        String page = node.cache("pages", Long.class, String.class)
                .build(id -> String.join(",", inner.getAll(ids).values()))
                .get(1L);

        assertThat(page).doesNotContain("old");
    }

    @Test
    void aKeyFilterFromBeforeTheSuspicionIsRebuilt() {
        AtomicBoolean inserted = new AtomicBoolean();
        List<Boolean> scans = new CopyOnWriteArrayList<>();
        SeawallCache<Long, String> cache = rows(fleet.node())
                .keyFilter(KeyFilter.bitmap(10, () -> {
                    scans.add(inserted.get());
                    return LongStream.rangeClosed(1, inserted.get() ? 2 : 1).boxed();
                }))
                .build(table);
        await().until(() -> cache.stats().keyFilterInUse());
        inserted.set(true);

        new Members(fleet.redis()).addDeadNode(logs, 1);

        await().until(() -> scans.contains(true));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void theFleetReloadsAHundredEntriesASecond(int nodes) {
        ticker.stop();
        ReloadPace pace = new ReloadPace(ticker.newClock(), () -> nodes);

        long admitted = IntStream.range(0, 100_000)
                .peek(read -> ticker.advance(Duration.ofNanos(100_000)))
                .filter(pace::admits)
                .count();

        assertThat(admitted).isBetween(1000L / nodes - 10, 1000L / nodes + 10);
    }

    @Test
    void slowReloadsKeepTwoConnectionsBusyAtMost() {
        ticker.stop();
        Clock clock = ticker.newClock();
        ReloadPace pace = new ReloadPace(clock, () -> 10);
        long busy = 0;

        for (int read = 0; clock.now() < ofSeconds(100).toNanos(); read++) {
            ticker.advance(ofMillis(1));
            if (pace.admits(read)) {
                long begunAt = pace.begin();
                ticker.advance(ofMillis(200));
                pace.end(begunAt);
                busy += 200;
            }
        }

        assertThat(busy).as("a tenth of two connections for 100 s").isBetween(15_000L, 22_000L);
    }

    @Test
    void hotKeysGoFirstThoughMostReadsAreOfColdOnes() {
        ticker.stop();
        ReloadPace pace = new ReloadPace(ticker.newClock(), () -> 1);
        Random random = new Random(1);
        Set<Integer> reloaded = new HashSet<>();

        // For 15 s: 1,000 keys get 2,000 reads a second, and 200,000 others get 8,000.
        for (int read = 0; read < 150_000; read++) {
            ticker.advance(Duration.ofNanos(100_000));
            int key = read % 5 == 0 ? random.nextInt(1000) : 1000 + random.nextInt(200_000);
            if (!reloaded.contains(key) && pace.admits(key)) {
                reloaded.add(key);
            }
        }

        assertThat(reloaded.stream().filter(key -> key < 1000)).hasSizeGreaterThan(990);
    }

    private SeawallCache<Long, String> warmCache(Seawall node) {
        SeawallCache<Long, String> cache = rows(node).build(table);
        cache.get(1L);
        loseWrite();
        return cache;
    }

    private String loadFor(Seawall node, Duration ttl, long id) throws InterruptedException {
        node.currentLoad().expireAfter(ttl);
        return table.load(id);
    }

    private void loseWrite() {
        fleet.awaitFills();
        assertThat(fleet.redis().callForBytes("GET", keyOf(1))).isNotNull();
        table.put(1, "new");
        new Members(fleet.redis()).addDeadNode(logs, 1);
    }
}
