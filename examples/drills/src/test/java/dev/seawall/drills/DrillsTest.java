package dev.seawall.drills;

import static dev.seawall.drills.Contender.CACHE_ASIDE;
import static dev.seawall.drills.Contender.SEAWALL;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Asserts only what holds on a machine of any speed. */
class DrillsTest {
    private static final Duration MAX_STALENESS = Duration.ofSeconds(1);

    private static Environment environment;

    @BeforeAll
    static void startServers() {
        environment = new Environment(null, null);
    }

    @AfterAll
    static void stopServers() {
        environment.close();
    }

    @Test
    void aStampedeCostsOneQueryForEachTtl() {
        Drill drill = new Stampede();
        Result baseline = environment.execute(drill, CACHE_ASIDE);
        Result seawall = environment.execute(drill, SEAWALL);

        assertThat(List.of(baseline.reads(), seawall.reads())).containsOnly(200L);
        assertThat(baseline.queries()).isPositive();
        assertThat(baseline.peakQueries()).isLessThanOrEqualTo(Settings.NODES);
        assertThat(seawall.queries()).isBetween(1L, lifetimesIn(seawall, drill));
    }

    @Test
    void aHotKeyIsReloadedByOneNodeAndNotByAReader() {
        Drill drill = new HotKey();
        Set<String> loaders = ConcurrentHashMap.newKeySet();
        Result baseline = environment.execute(drill, CACHE_ASIDE);
        Result seawall = environment.execute(notingLoaders(drill, loaders), SEAWALL);

        assertThat(List.of(baseline.reads(), seawall.reads())).containsOnly(1_000L);
        assertThat(baseline.queries()).isGreaterThanOrEqualTo(2);
        assertThat(loaders).anyMatch(thread -> thread.startsWith("seawall-refresher"));
        assertThat(seawall.peakQueries()).isOne();
        assertThat(seawall.queries())
                .as("none in the first half of a TTL")
                .isBetween(2L, 2 * lifetimesIn(seawall, drill));
    }

    @Test
    void onlyTheBaselineKeepsAnOvertakenRead() {
        assertThat(environment.execute(new OvertakenRead(), CACHE_ASIDE).staleReads())
                .isBetween(40L, 80L);
        assertThat(environment.execute(new OvertakenRead(), SEAWALL).staleReads())
                .isZero();
    }

    @Test
    void onlyTheBaselineNeedsTheEvictionThatWasForgotten() {
        Result baseline = environment.execute(new ForgottenEviction(), CACHE_ASIDE);
        Result seawall = environment.execute(new ForgottenEviction(), SEAWALL);

        assertThat(baseline.staleReads())
                .isEqualTo(baseline.reads() * ForgottenEviction.CHANGED / ForgottenEviction.ROWS);
        assertThat(seawall.longestStale()).isLessThanOrEqualTo(MAX_STALENESS);
        assertThat(seawall.queries()).isGreaterThanOrEqualTo(ForgottenEviction.CHANGED);
    }

    @Test
    void bothCacheAnAbsentRow() {
        assertThat(environment.execute(new AbsentKey(), CACHE_ASIDE).queries())
                .as("at most one for each thread")
                .isBetween(1L, 32L);
        assertThat(environment.execute(new AbsentKey(), SEAWALL).queries()).isOne();
    }

    @Test
    void theFilterKeepsRandomKeysFromTheDatabaseAndLetsNewRowsThrough() {
        Result baseline = environment.execute(new RandomKeys(), CACHE_ASIDE);
        Result seawall = environment.execute(new RandomKeys(), SEAWALL);

        assertThat(baseline.queries()).isEqualTo(RandomKeys.READS);
        assertThat(seawall.queries()).isBetween((long) RandomKeys.NEW_ROWS, RandomKeys.READS / 20L);
        assertThat(seawall.longestStale()).isLessThanOrEqualTo(MAX_STALENESS);
    }

    @Test
    void afterAWarmUpInBulkNoReadNeedsAQuery() {
        long batches = ColdStart.ROWS / CacheAsideNode.WARM_UP_BATCH;
        for (Contender contender : Contender.values()) {
            Result result = environment.execute(new ColdStart(), contender);

            assertThat(result.reads()).as(contender.label()).isEqualTo(ColdStart.ROWS);
            assertThat(result.queries()).as(contender.label()).isBetween(batches, batches * Settings.NODES);
        }
    }

    @Test
    void massExpiryLoadsEachKeyOnceAndWithinTheCap() {
        Drill drill = new MassExpiry();
        Result seawall = environment.execute(drill, SEAWALL);

        assertThat(environment.execute(drill, CACHE_ASIDE).queries()).isGreaterThanOrEqualTo(400);
        assertThat(seawall.queries()).isBetween(400 - seawall.turnedAway(), 400 * lifetimesIn(seawall, drill));
        assertThat(seawall.peakQueries()).isBetween(1, Database.CONNECTIONS);
    }

    @Test
    void aLaggingReplicaLeavesSeawallWithinItsBound() {
        Result baseline = environment.execute(new ReplicaLag(), CACHE_ASIDE);
        Result seawall = environment.execute(new ReplicaLag(), SEAWALL);

        assertThat(List.of(baseline.queries(), seawall.queries())).allMatch(queries -> queries >= 20);
        assertThat(seawall.longestStale()).isLessThanOrEqualTo(MAX_STALENESS);
    }

    @Test
    void onlyTheOutboxOutlivesADeadWriter() {
        Result baseline = environment.execute(new DeadWriter(), CACHE_ASIDE);
        Result seawall = environment.execute(new DeadWriter(), SEAWALL);

        assertThat(baseline.staleReads()).isEqualTo(baseline.reads()).isEqualTo(2_000);
        assertThat(seawall.queries()).isGreaterThanOrEqualTo(DeadWriter.ROWS);
        assertThat(seawall.staleReads()).isLessThan(seawall.reads());
    }

    @Test
    void anOutageSendsEveryNodeToTheDatabaseAndLeavesSeawallWithinItsBound() {
        Result baseline = environment.execute(new Outage(), CACHE_ASIDE);
        Result seawall = environment.execute(new Outage(), SEAWALL);

        assertThat(List.of(baseline.reads(), seawall.reads())).containsOnly(10_200L);
        assertThat(List.of(baseline.queries(), seawall.queries())).allMatch(queries -> queries >= 50 * Settings.NODES);
        assertThat(seawall.queries())
                .isLessThanOrEqualTo(50 * Settings.NODES * (seawall.elapsed().toSeconds() + 3));
        assertThat(seawall.longestStale()).isLessThanOrEqualTo(MAX_STALENESS);
    }

    @Test
    void theOutboxKeepsUnchangedRowsOffTheDatabaseInAnOutage() {
        Result seawall = environment.execute(new CoveredOutage(), SEAWALL);

        // Without it, each node loads every row at least once. A changed row may be loaded twice on each, and then for
        // Redis.
        assertThat(seawall.queries()).isPositive().isLessThan(50 * Settings.NODES);
        assertThat(seawall.longestStale()).isLessThanOrEqualTo(MAX_STALENESS);
    }

    @Test
    void bothKeepToARateLimit() {
        for (Contender contender : Contender.values()) {
            Result result = environment.execute(new Flood(), contender);
            long allowed = Flood.LIMIT * result.elapsed().plusMillis(300).toMillis() / 1_000;

            assertThat(result.queries()).as(contender.label()).isBetween(1L, allowed);
            assertThat(result.queries() + result.turnedAway())
                    .as(contender.label())
                    .isEqualTo(5_000);
        }
    }

    @Test
    void aBadKeyIsHeldBackAndEveryOtherRowIsAnswered() {
        Result seawall = environment.execute(new BadKey(), SEAWALL);
        long badReads = seawall.reads() / BadKey.ONE_IN;
        long badQueries = seawall.queries() - (seawall.reads() - badReads);

        assertThat(seawall.turnedAway()).isEqualTo(badReads).isEqualTo(80);
        assertThat(badQueries)
                .as("three on each node, and then one a second")
                .isBetween(3L, Settings.NODES * (3 + seawall.elapsed().toSeconds()));
    }

    @Test
    void seawallKeepsALockThatOutlastsItsLease() {
        assertThat(environment.execute(new LostLock(), SEAWALL).total()).isEqualTo(new Result.Total(3, 3));
    }

    @Test
    void seawallLosesNoUpdate() {
        assertThat(environment.execute(new LostUpdate(), CACHE_ASIDE).total().actual())
                .isBetween(20L, 8_010L);
        assertThat(environment.execute(new LostUpdate(), SEAWALL).total()).isEqualTo(new Result.Total(8_010, 8_010));
    }

    @Test
    void seawallSellsExactlyItsStock() {
        assertThat(environment.execute(new FlashSale(), CACHE_ASIDE).total().actual())
                .isGreaterThanOrEqualTo(100);
        assertThat(environment.execute(new FlashSale(), SEAWALL).total()).isEqualTo(new Result.Total(100, 100));
    }

    /** Returns the same drill, which also collects the names of the threads that query row 0. */
    private static Drill notingLoaders(Drill drill, Set<String> threads) {
        return new Drill() {
            @Override
            public String name() {
                return drill.name();
            }

            @Override
            public String description() {
                return drill.description();
            }

            @Override
            public Settings settings() {
                return drill.settings();
            }

            @Override
            public void execute(Run run) throws Exception {
                noteNextLoader(run.table());
                drill.execute(run);
            }

            private void noteNextLoader(Table table) {
                table.stallNextRead(0, () -> {
                    threads.add(Thread.currentThread().getName());
                    noteNextLoader(table);
                });
            }
        };
    }

    /** One, unless the machine was so slow that entries could expire again during the run. */
    private static long lifetimesIn(Result result, Drill drill) {
        return 1
                + result.elapsed()
                        .dividedBy(drill.settings().ttl().multipliedBy(9).dividedBy(10));
    }
}
