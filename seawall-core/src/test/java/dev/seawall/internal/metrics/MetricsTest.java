package dev.seawall.internal.metrics;

import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.Answer;
import dev.seawall.CacheStats;
import dev.seawall.HeldLock;
import dev.seawall.KeyFilter;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallLock;
import dev.seawall.SeawallMetrics;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.cache.CaffeineCacheMetrics;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "one").with(2, "two");
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    @Test
    void readsAreCountedByTierAlsoForACacheThatIsBuiltLater() {
        Ticker ticker = new Ticker();
        Seawall node = bound(fleet.node(ticker.drive(fleet.builder())));
        rows(fleet.node()).build(table).get(2L);
        fleet.awaitFills();
        SeawallCache<Long, String> cache = rows(node)
                .keyFilter(KeyFilter.bloom(
                        1000, 1e-6, () -> LongStream.rangeClosed(1, 500).boxed()))
                .build(table);
        await().until(() -> value("seawall.filter.in.use") == 1);

        Hold slow = table.holdNextLoad();
        CompletableFuture<String> leader = cache.getAsync(1L);
        slow.awaitReached();
        CompletableFuture<String> joiner = cache.getAsync(1L);
        assertThat(value("seawall.gate.running")).isOne();
        ticker.advance(ofMillis(20));
        slow.release();
        CompletableFuture.allOf(leader, joiner).join();
        List.of(1L, 1L, 1L, 2L).forEach(cache::get);
        assertThatThrownBy(() -> cache.get(3L, id -> {
                    throw new IllegalStateException();
                }))
                .isInstanceOf(IllegalStateException.class);

        assertThat(Stream.of("local", "redis", "miss").map(tier -> value("seawall.reads", "tier", tier)))
                .containsExactly(3.0, 1.0, 3.0);
        assertThat(value("cache.gets", "result", "hit")).isEqualTo(4);
        assertThat(value("cache.gets", "result", "miss")).isEqualTo(3);
        assertThat(value("seawall.coalesced.waits")).isOne();
        assertThat(value("cache.load", "result", "success")).isOne();
        assertThat(value("cache.load", "result", "failure")).isOne();
        assertThat(value("cache.load.duration")).isBetween(0.02, 20.0);
        assertThat(value("cache.size")).isEqualTo(2);
        assertThat(value("seawall.filter.fill")).isBetween(0.35, 0.6);

        LongStream.range(987_654_000, 987_654_100).forEach(cache::get);
        assertThat(value("seawall.reads", "tier", "filter")).isPositive().isEqualTo((double)
                cache.stats().rejections());
        assertThat(registry.scrape()).doesNotContain("9876540");
    }

    @Test
    void aCopyThatLandsJustAfterALocalMissIsNoHitInRedis() {
        Seawall node = fleet.node();
        AtomicReference<Runnable> afterLocalMiss = new AtomicReference<>();
        SeawallCache<Long, String> cache = rows(node)
                .maxStaleness(ofSeconds(30))
                .validKeys(id -> {
                    afterLocalMiss.getAndSet(() -> {}).run();
                    return true;
                })
                .build(table);
        fleet.redis().kill();
        Fleet.awaitOutage(node);
        afterLocalMiss.set(() -> fleet.run(() -> cache.get(1L)).join());

        assertThat(cache.get(1L)).isEqualTo("one");

        assertThat(cache.stats())
                .extracting(CacheStats::localHits, CacheStats::redisHits, CacheStats::misses)
                .containsExactly(1L, 0L, 1L);
    }

    @Test
    void cachesOfOneNameShareTheirFiguresAndHotKeys() {
        Seawall node = bound(nodeWithAStoppedClock());
        SeawallCache<Long, String> texts = rows(node).build(table);
        SeawallCache<Long, Long> numbers =
                node.cache("rows", Long.class, Long.class).build(id -> id);
        node.cache("idle", Long.class, Long.class).build();
        List.of(1L, 1L, 1L, 2L).forEach(texts::get);
        List.of(1L, 3L, 3L, 1L).forEach(numbers::get);

        assertThat(node.cacheStats()).containsOnlyKeys("idle", "rows");
        assertThat(node.cacheStats().get("rows").localHits()).isEqualTo(4);
        assertThat(value("seawall.reads", "cache", "rows", "tier", "miss")).isEqualTo(4);
        assertThat(node.hotKeys("rows", 2)).containsExactly(entry("1", 0.625), entry("3", 0.25));
        assertThatThrownBy(() -> node.hotKeys("rowz", 2))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("[idle, rows]");
    }

    @Test
    void aHotKeyIsShownAsItWasReadThoughItsCallerReusesIt() {
        Seawall node = nodeWithAStoppedClock();
        SeawallCache<byte[], String> cache =
                node.cache("rows", byte[].class, String.class).build(id -> "row");
        byte[] buffer = {1};
        cache.get(buffer);
        buffer[0] = 2;
        cache.get(buffer);
        byte[] kept = {2};
        cache.get(kept);
        cache.get(kept);

        buffer[0] = 3;

        assertThat(node.hotKeys("rows", 5)).containsExactly(entry("02", 0.75), entry("01", 0.25));
        assertThat(cache.hotKeys(5)).containsExactly(entry(kept, 0.75));
    }

    @Test
    void everyReadThatAShedLoadFailsIsCounted() {
        Seawall node = bound(fleet.node(fleet.builder().maxLoadsPerSecond(0.01)));
        SeawallCache<Long, String> cache =
                rows(node).fallback(id -> "fallback").waitersTakeFallback().build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<String> leader = cache.getAsync(1L);
        load.awaitReached();
        assertThat(cache.get(1L)).isEqualTo("fallback");
        load.release();
        leader.join();
        assertThat(value("seawall.shed.reads")).isZero();

        cache.getAll(List.of(2L, 3L, 4L), ids -> Map.of());
        node.setFleetMode(Mode.BYPASS);
        cache.getAll(List.of(1L, 2L), ids -> Map.of());

        assertThat(value("seawall.shed.reads")).isEqualTo(5);
        assertThat(value("seawall.shed.loads")).isEqualTo(2);
    }

    @Test
    void aStaleAnswerFromRedisIsCountedForEveryKindOfRead() {
        Function<Seawall, SeawallCache<Long, String>> graceful =
                node -> rows(node).ttl(ofMillis(100)).expiryGrace(ofMinutes(1)).build(table);
        graceful.apply(fleet.node()).getAll(List.of(1L, 2L));
        fleet.awaitFills();
        SeawallCache<Long, String> cache = graceful.apply(bound(fleet.node()));
        letRedisClockRun(ofMillis(150));

        assertThat(cache.lookupIfPresent(1L).origin()).isEqualTo(Answer.Origin.STALE);
        assertThat(cache.lookupAll(List.of(2L)).get(2L).origin()).isEqualTo(Answer.Origin.STALE);

        assertThat(value("seawall.degraded.answers", "origin", "stale")).isEqualTo(2);
    }

    @Test
    void aClosedNodeLeavesItsMetersToItsSuccessor() {
        Seawall first = bound(fleet.node());
        rows(first).build(table).get(1L);

        first.close();
        assertThat(registry.getMeters()).isEmpty();

        rows(bound(fleet.node())).build(table).get(1L);
        bound(first);
        assertThat(value("seawall.redis.in.use")).isOne();
        assertThat(value("seawall.reads", "tier", "redis")).isOne();
    }

    @Test
    void anOutageAndTheKillSwitchShow() {
        FaultProxy link = fleet.link();
        Seawall node = bound(fleet.node(link));
        SeawallCache<Long, String> cache =
                rows(node).maxStaleness(ofMillis(100)).build(table);
        node.setFleetMode(Mode.BYPASS);
        assertThat(value("seawall.mode", "mode", "bypass")).isOne();
        assertThat(value("seawall.mode", "mode", "normal")).isZero();
        assertThat(node.stats().redisProblem()).isNull();

        link.refuse();
        link.reset();
        cache.invalidate(1L);
        await().until(() -> value("seawall.heartbeat.age") > 0.3);
        assertThat(value("seawall.redis.in.use")).isZero();
        assertThat(value("seawall.journal.backlog")).isOne();
        assertThat(node.stats().redisProblem()).contains("cannot be used");

        link.restore();
        await().until(() -> value("seawall.redis.in.use") == 1 && value("seawall.heartbeat.age") < 0.2);
        assertThat(value("seawall.journal.backlog")).isZero();
    }

    @Test
    void aBreakerAndASpellOfSheddingAreEachLoggedOnce() {
        Ticker ticker = new Ticker();
        Seawall node = bound(fleet.node(ticker.drive(fleet.builder().redisTimeout(ofMinutes(1)))));
        SeawallCache<Long, String> cache = rows(node).fallback(id -> "fallback").build(id -> {
            throw new TimeoutException();
        });

        await().until(() -> {
            cache.get(100 + cache.stats().misses());
            return value("seawall.shed.loads") > 50;
        });
        assertThat(value("seawall.breaker.open")).isOne();
        assertThat(value("seawall.degraded.answers", "origin", "fallback"))
                .isEqualTo((double) cache.stats().misses());
        await().until(() -> log.with("is open").size() == 1);
        ticker.advance(ofSeconds(1));
        assertThat(cache.get(1L, table)).isEqualTo("one");
        await().until(() -> {
            ticker.advance(ofSeconds(5));
            return log.at("INFO Cache 'rows' no longer").size() == 2;
        });

        assertThat(value("seawall.breaker.open")).isZero();
        assertThat(log.with("'rows'").stream().filter(line -> !line.startsWith("DEBUG")))
                .hasSize(6)
                .contains(
                        "WARN Cache 'rows' sheds loads at the gate",
                        "INFO Cache 'rows' no longer sheds loads at the gate, after 51 shed loads",
                        "INFO The breaker of cache 'rows' is closed again");
    }

    @Test
    void waitsForLocksAndTheirLossesAreCounted() {
        Seawall node = bound(fleet.node());
        SeawallLock lock = node.lock("stock");
        lock.acquireAsync(ofSeconds(5)).join().close();
        HeldLock held = lock.acquire(ofSeconds(5));
        assertThatThrownBy(lock.acquireAsync(ofMillis(50))::join)
                .hasCauseInstanceOf(SeawallLock.NotAcquiredException.class);
        assertThat(fleet.call(lock::tryAcquire).join()).isEmpty();
        assertThat(value("seawall.lock.lost")).isZero();

        fleet.redis().call("DEL", "seawall::lock:stock");
        assertThatThrownBy(held::close).isInstanceOf(HeldLock.LostException.class);

        assertThat(value("seawall.lock.wait")).isEqualTo(4);
        assertThat(value("seawall.lock.not.acquired")).isEqualTo(2);
        assertThat(node.stats().lockWaitTime()).isGreaterThanOrEqualTo(ofMillis(50));
        await().until(() -> value("seawall.lock.lost") == 1);
    }

    @Test
    void aLostLockCountsOnceHoweverOftenItWasEntered() {
        Seawall node = bound(fleet.node());
        SeawallLock lock = node.lock("stock");
        List<HeldLock> entries =
                Stream.generate(() -> lock.acquire(ofSeconds(5))).limit(3).toList();

        fleet.redis().call("DEL", "seawall::lock:stock");
        await().until(() -> !entries.get(0).isHeld());
        entries.forEach(held -> assertThatThrownBy(held::close).isInstanceOf(HeldLock.LostException.class));

        assertThat(value("seawall.lock.lost")).isOne();
    }

    @Test
    void aLoadIsAnObservationUnderThatOfItsReadOnWhateverThreadItRuns() {
        List<Observation.Context> ended = new CopyOnWriteArrayList<>();
        ObservationRegistry observations = ObservationRegistry.create();
        observations
                .observationConfig()
                .observationHandler(new DefaultMeterObservationHandler(registry))
                .observationHandler(onStop(ended::add));
        Seawall node = fleet.node();
        SeawallCache<Long, String> cache = rows(node)
                .build(id -> observations.getCurrentObservation().getContext().getName());
        SeawallMetrics.observeLoads(node, observations);
        IllegalStateException down = new IllegalStateException("down");

        Observation request = Observation.createNotStarted("request", observations);
        request.observe(() -> {
            assertThat(List.of(cache.get(1L), cache.get(1L), cache.getAsync(2L).join()))
                    .containsOnly("seawall.load");
            cache.getAllAsync(List.of(3L, 4L), ids -> Map.of()).join();
            assertThatThrownBy(() -> cache.get(5L, id -> {
                        throw down;
                    }))
                    .isSameAs(down);
            assertThatThrownBy(cache.getAsync(6L, id -> failedFuture(down))::join)
                    .hasCause(down);
        });

        List<Observation.Context> loads = List.copyOf(ended).subList(0, ended.size() - 1);
        assertThat(loads).map(Observation.Context::getParentObservation).containsOnly(request);
        assertThat(loads).map(Observation.Context::getError).containsExactly(null, null, null, down, down);
        assertThat(loads.get(2).getHighCardinalityKeyValue("key.count").getValue())
                .isEqualTo("2");

        cache.warmUp(Stream.of(7L));
        assertThat(value("seawall.load", "cache", "rows", "priority", "background"))
                .isOne();
    }

    @Test
    void everySeriesThatAnAlertNamesIsExported() throws IOException {
        rows(bound(fleet.node())).ownGate().build(table);
        List<String> scrape = registry.scrape().lines().toList();

        List<MatchResult> selectors = Pattern.compile("(seawall_(?!capture_)\\w+)(?:\\{(\\w+)!?=(\"\\w+\")})?(?s)(.)")
                .matcher(Files.readString(Path.of("../docs/alerts/seawall.rules.yml")))
                .results()
                .toList();

        assertThat(selectors).hasSizeGreaterThan(10).allSatisfy(selector -> {
            assertThat(selector.group(4))
                    .as("a selector that this test can read")
                    .isNotEqualTo("{");
            String label = selector.group(2) == null ? "" : selector.group(2) + "=" + selector.group(3);
            assertThat(scrape)
                    .as(selector.group())
                    .anyMatch(line -> line.matches(selector.group(1) + "[ {].*") && line.contains(label));
        });
    }

    @Test
    void theManualListsExactlyTheMetersThatThereAre() throws IOException {
        rows(bound(fleet.node())).ownGate().build(table);

        Set<String> listed = Files.readAllLines(Path.of("../docs/reference/metrics.md")).stream()
                .filter(line -> line.startsWith("| `"))
                .flatMap(line -> Pattern.compile("`((?:seawall|cache)\\.[a-z.]+)`")
                        .matcher(line)
                        .results())
                .map(name -> name.group(1))
                .collect(Collectors.toSet());

        assertThat(registry.getMeters()).map(meter -> meter.getId().getName()).hasSameElementsAs(listed);
    }

    @Test
    void theStandardMetersLiveBesideThoseOfACaffeineCache() {
        registry.throwExceptionOnRegistrationFailure();
        CaffeineCacheMetrics.monitor(
                registry, Caffeine.newBuilder().recordStats().build(key -> key), "plain", "name", "plain");
        Seawall node = fleet.node();
        rows(node).build(table).get(1L);

        new SeawallMetrics(node, Tags.empty(), cache -> Tags.of("name", cache)).bindTo(registry);

        assertThat(registry.scrape())
                .contains("cache_gets_total{cache=\"rows\",name=\"rows\",result=\"miss\"} 1.0")
                .contains("cache_load_duration_seconds{cache=\"rows\"", "cache_load_duration_seconds{cache=\"plain\"");
    }

    /** All reads then weigh the same. */
    private Seawall nodeWithAStoppedClock() {
        Ticker ticker = new Ticker();
        ticker.stop();
        return fleet.node(ticker.drive(fleet.builder()));
    }

    private Seawall bound(Seawall node) {
        new SeawallMetrics(node).bindTo(registry);
        return node;
    }

    /** Returns a gauge's value, or a counter's or a timer's count. */
    private double value(String name, String... tags) {
        Measurement first =
                registry.get(name).tags(tags).meter().measure().iterator().next();
        return first.getValue();
    }

    private static ObservationHandler<Observation.Context> onStop(Consumer<Observation.Context> action) {
        return new ObservationHandler<>() {
            @Override
            public void onStop(Observation.Context context) {
                action.accept(context);
            }

            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }
        };
    }
}
