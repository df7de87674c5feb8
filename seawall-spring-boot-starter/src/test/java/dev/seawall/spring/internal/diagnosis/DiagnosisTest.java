package dev.seawall.spring.internal.diagnosis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Mode;
import dev.seawall.OverloadedException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.jdbc.JdbcOutbox;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The figures of a real node, on a clock that the test sets. */
class DiagnosisTest {
    @AutoClose
    Seawall seawall;

    @AutoClose
    final RedisServer redis = RedisServer.start();

    final History history = new History();
    SeawallCache<Integer, String> rows;
    int second;

    void start(UnaryOperator<Seawall.Builder> settings) {
        seawall = settings.apply(Seawall.builder().redis(redis.uri()).redisTimeout(Duration.ofSeconds(5)))
                .build();
        history.add(now());
        rows = seawall.cache("rows", Integer.class, String.class)
                .maxStaleness(Duration.ofMinutes(1))
                .build(id -> "row");
    }

    void start() {
        start(defaults -> defaults);
    }

    Sample now() {
        return Sample.of(seawall, SECONDS.toMillis(second), SECONDS.toNanos(second));
    }

    History.View after(int seconds) {
        for (int i = 0; i < seconds; i++) {
            second++;
            history.add(now());
        }
        return history.asOf(now());
    }

    List<Finding> findingsAfter(int seconds) {
        return Diagnosis.of(seawall, after(seconds));
    }

    @Test
    void theDatabaseIsProtectedWhileTheCacheAnswers() {
        start();
        IntStream.range(0, 2000).forEach(read -> rows.get(read % 20));

        assertThat(findingsAfter(2))
                .containsExactly(
                        new Finding(Finding.Kind.PROTECTED, "Each second, 1,000 reads cost the database 10 loads."));
    }

    @Test
    void anOutageNamesTheOptionsThatWouldAnswerFromMemory() {
        start();
        redis.kill();
        await().until(() -> !seawall.stats().usingRedis());

        assertThat(findingsAfter(1).get(0).detail()).contains("seawall.outbox.cover-outages", "serve-stale-for");
    }

    @Test
    void anOutageThatTheOutboxCoversIsToldApartAndSoIsACoverThatHasLapsed() {
        try (PostgresServer postgres = PostgresServer.start()) {
            DriverManagerDataSource database = new DriverManagerDataSource(postgres.jdbcUrl());
            JdbcOutbox.Builder outbox = JdbcOutbox.builder(database);
            start(builder -> builder.outbox(outbox.createSchema().coverOutages().build()));
            redis.kill();

            await().untilAsserted(() -> assertThat(findingsAfter(1))
                    .extracting(Finding::title)
                    .containsExactly("Redis is out, and the outbox keeps local entries current"));

            database.setUrl(postgres.jdbcUrl().replace("/postgres?", "/gone?"));
            await().untilAsserted(() -> assertThat(findingsAfter(1).get(0).detail())
                    .contains("is not covering this one. Its table cannot be read.")
                    .doesNotContain("cover-outages"));
            seawall.close();
        }
    }

    @Test
    void itIsNotWhileMostReadsMissAndIsAgainFiveSecondsLater() {
        start();
        IntStream.range(0, 50).forEach(rows::get);

        assertThat(findingsAfter(5)).extracting(Finding::title).containsExactly("Most reads reach the database");
        assertThat(findingsAfter(1)).extracting(Finding::level).containsExactly(Finding.Level.GOOD);
    }

    @Test
    void shedReadsAreNotCountedAsAnsweredByTheDatabase() {
        start(builder -> builder.maxLoadsPerSecond(0.01));
        rows.get(0);
        IntStream.range(1, 7)
                .forEach(id -> assertThatThrownBy(() -> rows.get(id)).isInstanceOf(OverloadedException.class));
        assertThatThrownBy(() -> rows.getAll(List.of(7, 8, 9), ids -> Map.of()))
                .isInstanceOf(OverloadedException.class);

        assertThat(findingsAfter(1).get(0).title()).isEqualTo("Reads are being shed to protect the database");
        assertThat(after(0).recent().rates())
                .extracting(Rates::database, Rates::shed, Rates::reads)
                .containsExactly(1.0, 9.0, 10.0);
    }

    @Test
    void aShedLoadThatNoReadWaitsForIsNoShedRead() {
        start(builder -> builder.maxLoadsPerSecond(0.01));
        rows.get(0);
        rows.pin(1);
        await().until(() -> rows.stats().shedLoads() > 0);

        assertThat(findingsAfter(1)).extracting(Finding::level).containsExactly(Finding.Level.GOOD);
    }

    @Test
    void anOpenBreakerComesBeforeWhatFollowsFromIt() {
        start();
        IntStream.range(0, 25)
                .forEach(id -> assertThatThrownBy(() -> rows.get(id, same -> {
                            throw new TimeoutException();
                        }))
                        .isInstanceOf(SeawallException.class));

        assertThat(findingsAfter(1))
                .extracting(Finding::title)
                .startsWith("The database is not answering")
                .contains("Loads are failing");

        assertThat(findingsAfter(60))
                .as("once nobody misses")
                .extracting(Finding::level)
                .containsExactly(Finding.Level.GOOD);
        assertThat(rows.stats().breakerOpen()).isTrue();
    }

    @Test
    void aFewFailedLoadsLeaveTheVerdictAsItIs() {
        start();
        IntStream.range(0, 3).forEach(rows::get);
        failToLoad(3);

        assertThat(findingsAfter(1))
                .extracting(Finding::title)
                .containsExactly("The database is protected", "Some loads are failing");
    }

    @Test
    void aQuietNodeIsInTroubleFromItsThirdFailureInARowUntilALoadReturns() {
        start();
        rows.get(0);
        after(20);
        for (int id = 1; id <= 2; id++) {
            failToLoad(id);
            assertThat(findingsAfter(1).get(0).level()).isEqualTo(Finding.Level.GOOD);
            after(10);
        }

        failToLoad(3);
        assertThat(findingsAfter(10))
                .containsExactly(new Finding(Finding.Kind.LOADS_FAIL, "The last 3 loads all threw, in cache 'rows'."));

        rows.get(4);
        assertThat(findingsAfter(1)).extracting(Finding::level).containsExactly(Finding.Level.GOOD);
        assertThat(findingsAfter(10)).extracting(Finding::level).containsExactly(Finding.Level.GOOD);
    }

    void failToLoad(int id) {
        assertThatThrownBy(() -> rows.get(id, absent -> Optional.<String>empty().orElseThrow()))
                .isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void figuresOfNoneAndOneAreWorded() {
        start();
        rows.get(0);
        assertThat(findingsAfter(1).get(0).detail()).isEqualTo("Each second, 1 read costs the database 1 load.");

        after(10);
        IntStream.range(0, 46).forEach(read -> rows.get(0));
        assertThat(findingsAfter(1).get(0).detail()).isEqualTo("Each second, 9.2 reads cost the database nothing.");
    }

    @Test
    void aQueueAtTheGateCountsOnlyIfItLasts() {
        start(builder -> builder.maxConcurrentLoads(1));
        CompletableFuture<String> row = new CompletableFuture<>();
        List<CompletableFuture<String>> reads = List.of(rows.getAsync(1, id -> row), rows.getAsync(2, id -> row));
        await().until(() -> seawall.stats().queuedLoads() == 1);

        assertThat(findingsAfter(5)).extracting(Finding::level).containsExactly(Finding.Level.GOOD);
        assertThat(findingsAfter(1)).extracting(Finding::title).containsExactly("Loads are waiting at the gate");
        row.complete("row");
        assertThat(reads).map(CompletableFuture::join).containsOnly("row");
    }

    @Test
    void aCachesBypassTakesTheVerdictAndItsShadowIsOnlyNoted() {
        start(builder -> builder.namespace("Tom's shop"));
        seawall.setCacheMode("rows", Mode.SHADOW);
        assertThat(findingsAfter(1))
                .extracting(Finding::title)
                .containsExactly("The database is protected", "Shadow mode is on");

        seawall.setCacheMode("rows", Mode.BYPASS);
        assertThat(findingsAfter(1)).singleElement().satisfies(finding -> {
            assertThat(finding.title()).isEqualTo("The kill switch is on");
            assertThat(finding.commands())
                    .containsExactly("java -jar seawall-cli.jar mode --namespace='Tom'\\''s shop' normal rows");
        });
    }

    @Test
    void theFleetsKillSwitchIsOneFindingInEitherPosition() {
        start();
        for (Mode mode : List.of(Mode.SHADOW, Mode.BYPASS)) {
            seawall.setFleetMode(mode);
            assertThat(findingsAfter(1)).singleElement().satisfies(finding -> {
                assertThat(finding.title()).isEqualTo("The fleet's kill switch is on");
                assertThat(finding.commands()).singleElement().asString().endsWith("normal --fleet");
            });
        }
    }

    @Test
    void aCacheWhoseLoadsAllFailIsTroubleThoughOthersLoadMore() {
        start();
        SeawallCache<Integer, String> broken = seawall.cache("broken", Integer.class, String.class)
                .build(id -> Optional.<String>empty().orElseThrow());
        IntStream.range(0, 1000).forEach(read -> rows.get(read % 10));
        IntStream.range(0, 3)
                .forEach(id -> assertThatThrownBy(() -> broken.get(id)).isInstanceOf(NoSuchElementException.class));

        assertThat(findingsAfter(1)).extracting(Finding::title).containsExactly("Loads are failing");
    }

    @Test
    void aCacheWhoseValuesNeverReachRedisIsTroubleThoughMostReadsHit() {
        start();
        IntStream.range(0, 1000).forEach(read -> rows.get(0));
        for (int i = 1; i <= 20; i++) {
            rows.get(i, id -> {
                redis.call("DEL", "seawall:rows:" + id);
                return "overtaken";
            });
        }
        await().until(() -> rows.stats().refusedFills() == 20);

        assertThat(findingsAfter(1)).extracting(Finding::title).containsExactly("Loaded values are not being stored");
    }

    @Test
    void backgroundLoadsThatAreOvertakenAreNoTroubleWhileNoReadMisses() {
        start();
        SeawallCache<Integer, String> busy = seawall.cache("busy", Integer.class, String.class)
                .build(id -> {
                    redis.call("DEL", "seawall:busy:" + id);
                    return "overtaken";
                });
        IntStream.range(0, 20).forEach(busy::pin);
        await().until(() -> busy.stats().refusedFills() >= 20);

        assertThat(findingsAfter(1)).extracting(Finding::level).containsExactly(Finding.Level.GOOD);
    }

    @Test
    void aPauseIsAGapAndItsReadsAreNotSpreadOverIt() {
        start();
        after(10);
        IntStream.range(0, 1000).forEach(read -> rows.get(0));
        second += 19;

        History.View view = after(3);
        assertThat(view.seconds()).allMatch(each -> each.rates().reads() == 0);
        assertThat(view.seconds())
                .filteredOn(History.Second::afterGap)
                .extracting(History.Second::time)
                .containsExactly(1000L, 31_000L);
        assertThat(findingsAfter(0).get(1).detail()).startsWith("There are no figures for 20 s");
        assertThat(findingsAfter(60)).hasSize(1);
    }

    @Test
    void aCachesRatesAreOfTheChosenPeriod() {
        start();
        after(200);
        IntStream.range(0, 30).forEach(rows::get);
        History.View view = after(100);

        assertThat(view.last(Duration.ofMinutes(1)))
                .returns(60.0, Period::seconds)
                .returns(0.0, period -> period.ratesOf("rows").loads());
        assertThat(view.last(Duration.ofMinutes(5)).ratesOf("rows").loads()).isEqualTo(0.1);
    }

    @Test
    void reloadsThatNoWriteCausedAreNotBlamedOnATable() {
        start();
        Sample before = now();
        Map<String, Long> reloads = Map.of("sql/shop/public.stock", 3L, "(other)", 400L);
        Sample after = new Sample(0, 0, before.node(), before.caches(), Map.of("rows", reloads));

        assertThat(new Period(before, after).tableCosts())
                .filteredOn(Period.TableCost::isOfTable)
                .containsExactly(new Period.TableCost("rows", "sql/shop/public.stock", 3));
    }

    @Test
    void everyTroubleHasAnAlertAndIsInTheManual() throws IOException {
        String rules = Files.readString(Path.of("../docs/alerts/seawall.rules.yml"));
        List<String> manual = Files.readAllLines(Path.of("../docs/reference/metrics.md"));

        assertThat(Finding.Kind.values())
                .filteredOn(kind -> kind.level.isTrouble())
                .isNotEmpty()
                .allSatisfy(kind -> {
                    assertThat(rules).contains("- alert: " + kind.alert);
                    assertThat(manual).anySatisfy(row -> assertThat(row).contains("`" + kind.alert + "`", kind.title));
                });
    }

    @Test
    void theHistoryKeepsFiveMinutesAndKnowsWhenAnOutageBegan() {
        start();
        after(99);
        redis.kill();
        await().until(() -> !seawall.stats().usingRedis());

        History.View view = after(901);
        assertThat(view.redisChangedAt()).isEqualTo(100_000);
        assertThat(view.seconds()).hasSize(301).noneMatch(History.Second::usingRedis);
        assertThat(view.whole().start().time()).isBetween(640_000L, 700_000L);
    }
}
