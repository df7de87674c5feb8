package dev.seawall.internal.audit;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.CacheStats;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuditorTest {
    private static final String MEMBERS = "seawall::members";

    /** Longer than a difference has to last. Redis compares that time with its members' last beats. */
    private static final Duration PAST_GRACE = ofMillis(1500);

    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "secret").with(2, "two");

    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<String> tenant = new ThreadLocal<>();

    @Test
    void aPlantedStaleEntryIsEvictedCountedAndLoggedByKeyInEitherTier() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> local = audited(node).build(table);
        SeawallCache<Long, String> remote = node.cache("remote", Long.class, String.class)
                .maxLocalBytes(0)
                .audit(1000)
                .build(table);
        SeawallCache<Long, List<String>> shared = node.cache("shared", Long.class, new TypeToken<List<String>>() {})
                .shareValues()
                .audit(1000)
                .build(id -> new ArrayList<>(List.of("row")));
        SeawallCache<Long, String> elsewhere = rows(fleet.node()).build(table);
        readUntil(local, 2, stats -> stats.auditMatches() >= 3);
        assertThat(local.stats().consistency()).isOne();
        assertThat(List.of(local.get(1L), elsewhere.get(1L))).containsOnly("secret");
        assertThat(remote.get(77L)).isNull();

        table.put(1, "classified");
        table.put(77, "inserted");
        shared.get(5L).add("changed by a caller");

        await().until(() -> {
            read(local, 1);
            read(remote, 77);
            read(shared, 5);
            return Stream.of(local, remote, shared)
                    .allMatch(cache -> cache.stats().auditMismatches() == 1);
        });
        assertThat(local.get(1L)).isEqualTo("classified");
        assertThat(remote.get(77L)).isEqualTo("inserted");
        assertThat(shared.get(5L)).containsExactly("row");
        await().until(() -> elsewhere.get(1L).equals("classified"));
        assertThat(local.stats().consistency()).isStrictlyBetween(0.0, 1.0);
        assertThat(log.at("WARN Cache 'remote'")).singleElement().asString().contains("key 77 ");
        assertThat(log.lines()).noneMatch(line -> line.matches("(?s).*(secret|classified|inserted).*"));
    }

    @Test
    void aWriteThatIsStillOpenOrInTheJournalOfANodeThatIsCutOffExplainsADifference() {
        FaultProxy link = fleet.link();
        Seawall cutOff = fleet.node(Seawall.builder().redis(link.uri()).namespace("cut"));
        Seawall slow = fleet.node();
        SeawallCache<Long, String> cutOffWriter = rows(cutOff).build(table);
        SeawallCache<Long, String> slowWriter = rows(slow).build(table);
        SeawallCache<Long, String> ofCutOff =
                audited(fleet.node(fleet.builder().namespace("cut"))).build(table);
        SeawallCache<Long, String> ofSlow = audited(fleet.node()).build(table);
        ofCutOff.get(1L);
        ofSlow.get(1L);
        link.refuse();
        link.reset();
        awaitOutage(cutOff);

        WriteScope open = slow.beginWrite();
        slowWriter.clear();
        table.put(1, "committed");
        cutOffWriter.invalidateAsync(1L).join();
        readUntil(ofCutOff, 1, stats -> stats.loads() >= 3);
        readUntil(ofSlow, 1, stats -> stats.loads() >= 3);
        letRedisClockRun(PAST_GRACE);
        link.restore();
        open.close();

        await().until(() -> verdicts(ofCutOff.stats()) + verdicts(ofSlow.stats()) == 2);
        assertThat(ofCutOff.stats().auditMismatches())
                .as("with a writer cut off")
                .isZero();
        assertThat(ofSlow.stats().auditMismatches()).as("with a write open").isZero();
    }

    @Test
    void aNodeIsWaitedForEvenIfRedisForgotItAndNotOnceItCountsAsDead() {
        SeawallCache<Long, String> cache =
                audited(fleet.node()).maxStaleness(ofMillis(200)).build(table);
        long now = System.currentTimeMillis();
        fleet.redis()
                .call(
                        "HSET",
                        MEMBERS,
                        "n:dead",
                        (now - 61_000) + ":0:round",
                        "n:forgotten",
                        now + ":0:round",
                        "roster",
                        "first");
        awaitTwoHeartbeats();
        fleet.redis().call("HDEL", MEMBERS, "n:forgotten");
        fleet.redis().call("HSET", MEMBERS, "roster", "second");
        awaitTwoHeartbeats();
        cache.get(1L);
        table.put(1, "new");

        readUntil(cache, 1, stats -> stats.loads() >= 3);
        letRedisClockRun(PAST_GRACE);
        assertThat(verdicts(cache.stats())).isZero();

        fleet.redis().call("HSET", MEMBERS, "n:forgotten", now + ":0:left");
        await().until(() -> cache.stats().auditMismatches() == 1);
    }

    @Test
    void aReplicaThatIsBehindIsOutwaitedAndALoaderThatNeverAgreesWithItselfProvesNothing() {
        Duration lag = ofMillis(300);
        Seawall node = fleet.node();
        AtomicLong caughtUpAt = new AtomicLong();
        SeawallCache<Long, String> cache =
                audited(node).replicaLag(lag).build(id -> System.nanoTime() < caughtUpAt.get() ? "old" : "new");
        SeawallCache<Long, String> restless =
                node.cache("restless", Long.class, String.class).audit(1000).build(id -> "at " + System.nanoTime());
        cache.invalidate(1L);
        caughtUpAt.set(System.nanoTime() + lag.toNanos());
        cache.get(1L, id -> {
            node.currentLoad().readsFromPrimary();
            return "new";
        });

        readUntil(cache, 1, stats -> stats.loads() > 1);
        await().until(() -> verdicts(cache.stats()) > 0);
        assertEveryVerdictIs(CacheStats::auditMatches, cache);

        readUntil(restless, 1, stats -> verdicts(stats) >= 2);
        assertEveryVerdictIs(CacheStats::auditsUndecided, restless);
    }

    @Test
    void aKeyIsReloadedWithTheLoaderAndTheContextOfItsOwnRead() {
        SeawallCache<Long, String> cache = audited(fleet.node())
                .refreshContext(reload -> {
                    String captured = tenant.get();
                    return () -> {
                        tenant.set(captured);
                        reload.run();
                    };
                })
                .build();

        await().until(() -> {
            for (long id = 0; id < 50; id++) {
                String captured = "captured " + id;
                tenant.set("tenant " + id);
                cache.get(id, same -> tenant.get() + captured);
            }
            return verdicts(cache.stats()) >= 10;
        });

        assertEveryVerdictIs(CacheStats::auditMatches, cache);
    }

    @Test
    void nothingIsReloadedForAReadInATransactionPastItsTtlInAnOutageOrBeyondTheRate() {
        Ticker ticker = new Ticker();
        OpenTransaction transaction = new OpenTransaction();
        Seawall node = fleet.node(ticker.drive(fleet.builder().transactions(transaction)));
        SeawallCache<Long, String> cache = audited(node).build(table);
        SeawallCache<Long, String> rare =
                node.cache("rare", Long.class, String.class).audit(0.01).build(table);
        SeawallCache<Long, String> expired = node.cache("expired", Long.class, String.class)
                .ttl(ofMillis(1))
                .expiryGrace(ofMinutes(1))
                .audit(1000)
                .build(table);
        cache.get(1L, table);
        expired.get(1L);
        fleet.awaitFills();
        rare.warmUp(Stream.of(1L));
        readUntil(rare, 1, stats -> stats.auditMatches() == 1);
        Hold refresh = table.holdNextLoad();
        ticker.advance(ofMillis(5));

        for (int round = 0; round < 10; round++) {
            transaction.begin();
            IntStream.range(0, 100).forEach(i -> cache.get(1L, table));
            transaction.end(true);
            read(rare, 1);
            read(expired, 1);
            ticker.advanceToHeartbeat(ofMillis(250), node);
        }
        refresh.awaitReached();
        assertThat(List.of(
                        cache.stats().loads(),
                        rare.stats().loads(),
                        expired.stats().loads()))
                .containsExactly(1L, 2L, 2L);
        refresh.release();

        fleet.redis().kill();
        awaitOutage(node);
        read(cache, 2);
        await().during(ofMillis(50)).until(() -> verdicts(cache.stats()) == 0);
    }

    @Test
    void anAuditYieldsAtTheGateAndItsFailureIsLoggedOnceAndReachesNoReader() {
        Seawall node = fleet.node(fleet.builder().maxConcurrentLoads(1));
        Thread reader = Thread.currentThread();
        List<String> order = new CopyOnWriteArrayList<>();
        SeawallCache<Long, String> cache = audited(node).build(id -> {
            if (id == 1 && !Thread.currentThread().equals(reader)) {
                order.add("audit");
                throw new IllegalStateException("no tenant");
            }
            return table.load(id);
        });
        cache.get(1L);
        Hold onlySlot = table.holdNextLoad();
        CompletableFuture<String> holder = cache.getAsync(2L);
        onlySlot.awaitReached();

        readUntil(cache, 1, stats -> node.stats().queuedLoads() == 1);
        CompletableFuture<String> caller = cache.getAsync(3L, id -> completedFuture("" + order.add("caller")));
        await().until(() -> node.stats().queuedLoads() == 2);
        onlySlot.release();
        CompletableFuture.allOf(holder, caller).join();

        readUntil(cache, 1, stats -> stats.auditsUndecided() >= 3);
        assertThat(order).startsWith("caller", "audit");
        assertThat(log.at("WARN An audit")).singleElement().asString().contains("refreshContext");
        assertThatThrownBy(() -> rows(node).audit(Double.NaN)).hasMessageStartingWith("audit is NaN");
    }

    @Test
    void aComparisonThatThrowsIsUndecidedAndItsMessageIsNotLogged() {
        SeawallCache<Long, String> cache = audited(fleet.node())
                .compareWith((cached, loaded) -> {
                    throw new AssertionError(cached);
                })
                .build(table);

        readUntil(cache, 1, stats -> stats.auditsUndecided() >= 2);

        assertThat(log.with("secret")).isEmpty();
        assertThat(log.at("WARN Values of cache")).singleElement().asString().contains("compareWith");
    }

    private static SeawallCache.Builder<Long, String> audited(Seawall node) {
        return rows(node).audit(1000);
    }

    private static long verdicts(CacheStats stats) {
        return stats.auditMatches() + stats.auditMismatches() + stats.auditsUndecided();
    }

    /** From one snapshot, since an audit may still be running. */
    private static void assertEveryVerdictIs(ToLongFunction<CacheStats> kind, SeawallCache<?, ?> cache) {
        CacheStats stats = cache.stats();
        assertThat(kind.applyAsLong(stats)).isEqualTo(verdicts(stats));
    }

    /** Reads often enough for a sample to be all but certain. */
    private static void read(SeawallCache<Long, ?> cache, long id) {
        IntStream.range(0, 50).forEach(i -> cache.get(id));
    }

    private static void readUntil(SeawallCache<Long, ?> cache, long id, Predicate<CacheStats> done) {
        await().pollInSameThread().until(() -> {
            read(cache, id);
            return done.test(cache.stats());
        });
    }

    private void awaitTwoHeartbeats() {
        Set<Object> beats = new HashSet<>();
        await().until(() -> beats.add(fleet.redis().call("HGET", MEMBERS, "beat")) && beats.size() == 3);
    }
}
