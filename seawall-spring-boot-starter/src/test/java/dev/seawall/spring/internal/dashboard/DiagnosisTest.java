package dev.seawall.spring.internal.dashboard;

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
        return new Sample(SECONDS.toMillis(second), SECONDS.toNanos(second), seawall.stats(), seawall.cacheStats());
    }

    History.View after(int seconds) {
        for (int i = 0; i < seconds; i++) {
            second++;
            history.add(now());
        }
        return history.asOf(now());
    }

    List<Finding> findingsAfter(int seconds) {
        History.View view = after(seconds);
        return Diagnosis.of(view.recent(), view.whole());
    }

    @Test
    void theDatabaseIsProtectedWhileTheCacheAnswers() {
        start();
        IntStream.range(0, 2000).forEach(read -> rows.get(read % 20));

        assertThat(findingsAfter(2))
                .containsExactly(new Finding(
                        Finding.Level.GOOD,
                        "The database is protected",
                        "Each second, 1,000 reads cost the database 10 loads."));
    }

    @Test
    void anOutageNamesTheOptionsThatWouldAnswerFromMemory() {
        start();
        redis.kill();
        await().until(() -> !seawall.stats().usingRedis());

        assertThat(findingsAfter(1).get(0).detail()).contains("seawall.outbox.cover-outages", "serve-stale-for");
    }

    @Test
    void anOutageThatTheOutboxCoversIsToldApart() {
        try (PostgresServer postgres = PostgresServer.start()) {
            JdbcOutbox.Builder outbox = JdbcOutbox.builder(new DriverManagerDataSource(postgres.jdbcUrl()));
            start(builder -> builder.outbox(outbox.createSchema().coverOutages().build()));
            redis.kill();

            await().untilAsserted(() -> assertThat(findingsAfter(1))
                    .extracting(Finding::title)
                    .containsExactly("Redis is out, and the outbox keeps local entries current"));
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
        assertThatThrownBy(() -> rows.get(3, absent -> Optional.<String>empty().orElseThrow()))
                .isInstanceOf(NoSuchElementException.class);

        assertThat(findingsAfter(1))
                .extracting(Finding::title)
                .containsExactly("The database is protected", "Loads are failing");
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
    void bypassTakesTheVerdictAndShadowIsOnlyNoted() {
        start();
        seawall.setFleetMode(Mode.SHADOW);
        await().until(() -> rows.stats().mode() == Mode.SHADOW);
        assertThat(findingsAfter(1))
                .extracting(Finding::title)
                .containsExactly("The database is protected", "Shadow mode is on");

        seawall.setFleetMode(Mode.BYPASS);
        await().until(() -> rows.stats().mode() == Mode.BYPASS);
        assertThat(findingsAfter(1)).extracting(Finding::title).containsExactly("The kill switch is on");
    }

    @Test
    void theHistoryKeepsFiveMinutesAndKnowsWhenAnOutageBegan() {
        start();
        after(99);
        redis.kill();
        await().until(() -> !seawall.stats().usingRedis());

        History.View view = after(901);
        assertThat(view.redisChangedAt()).isEqualTo(100_000);
        assertThat(view.seconds()).hasSize(301).noneMatch(Report.Second::usingRedis);
        assertThat(view.whole().start().time()).isBetween(640_000L, 700_000L);
    }
}
