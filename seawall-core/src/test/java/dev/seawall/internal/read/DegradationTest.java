package dev.seawall.internal.read;

import static dev.seawall.support.Fleet.letRedisClockRun;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.seawall.Answer;
import dev.seawall.LoadException;
import dev.seawall.Loader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Style;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DegradationTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    private static final Answer<String> FALLBACK = new Answer<>("fallback", Answer.Origin.FALLBACK);
    private static final Answer<String> STALE = new Answer<>("old", Answer.Origin.STALE);
    private static final Answer<String> CURRENT = new Answer<>("old", Answer.Origin.CURRENT);

    private final AtomicBoolean failing = new AtomicBoolean();
    private final Loader<Long, String> loader = id -> {
        if (failing.get()) {
            throw new IOException("the database is down");
        }
        return table.load(id);
    };

    @ParameterizedTest
    @EnumSource
    void aFailedLoadGetsTheFallbackWhichIsNeverCached(Style style) {
        SeawallCache<Long, String> cache = withFallback(fleet.node()).build(loader);

        failing.set(true);
        assertThat(style.lookup(cache, 1L)).isEqualTo(FALLBACK);
        assertThat(style.getAll(cache, List.of(1L, 2L))).containsExactly(entry(1L, "fallback"), entry(2L, "fallback"));
        failing.set(false);

        assertThat(style.lookup(cache, 1L)).isEqualTo(CURRENT);
        assertThat(cache.stats().fallbackAnswers()).isEqualTo(3);
    }

    @Test
    void whatALoaderMakesOfAFallbackIsNotCachedEither() {
        Seawall node = fleet.node();
        SeawallCache<Long, String> inner = withFallback(node).build(loader);
        SeawallCache<Long, String> outer =
                node.cache("outer", Long.class, String.class).build(inner::get);

        failing.set(true);
        assertThat(outer.lookup(1L)).isEqualTo(FALLBACK);
        failing.set(false);

        assertThat(outer.lookup(1L)).isEqualTo(CURRENT);
    }

    @ParameterizedTest
    @EnumSource
    void aSlowLoadGetsTheFallbackAndStillFills(Style style) {
        SeawallCache<Long, String> cache =
                withFallback(fleet.node()).fallbackAfter(ofMillis(50)).build(table);
        Hold load = table.holdNextLoad();

        assertThat(style.lookup(cache, 1L)).isEqualTo(FALLBACK);
        load.release();

        await().until(() -> cache.getIfPresent(1L) != null);
        assertThat(table.loads()).isOne();
    }

    @Test
    void waitersOnEveryNodeCanTakeTheFallbackAtOnce() {
        SeawallCache<Long, String> cache =
                withFallback(fleet.node()).waitersTakeFallback().build(table);
        SeawallCache<Long, String> other =
                withFallback(fleet.node()).waitersTakeFallback().build(table);
        Hold load = table.holdNextLoad();
        CompletableFuture<Answer<String>> leader = cache.lookupAsync(1L);
        load.awaitReached();

        assertThat(List.of(cache.lookup(1L), other.lookup(1L))).containsOnly(FALLBACK);

        load.release();
        assertThat(leader.join()).isEqualTo(CURRENT);
        fleet.awaitFills();
        assertThat(Stream.generate(() -> other.lookupAsync(1L)).limit(20).toList())
                .as("those who only wait for Redis")
                .map(CompletableFuture::join)
                .containsOnly(CURRENT);
    }

    @Test
    void anExpiredValueInRedisIsABackupOnEveryNodeUpToItsAge() {
        Function<Seawall, SeawallCache<Long, String>> build = node ->
                rows(node).ttl(ofMillis(200)).serveStaleFor(ofSeconds(2)).build(loader);
        SeawallCache<Long, String> cache = build.apply(fleet.node());
        SeawallCache<Long, String> other = build.apply(fleet.node());
        cache.get(1L);
        fleet.awaitFills();
        failing.set(true);
        letRedisClockRun(ofMillis(200));

        assertThat(List.of(cache.lookup(1L), other.lookup(1L), cache.lookup(1L)))
                .containsOnly(STALE);

        letRedisClockRun(ofSeconds(2));
        assertThatThrownBy(() -> other.get(1L)).isInstanceOf(LoadException.class);
    }

    @Test
    void aLocalCopyIsABackupWhileRedisAndTheDatabaseAreDown() {
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> cache = withFallback(fleet.node(ticker.drive(fleet.builder())))
                .serveStaleFor(ofMinutes(5))
                .build(loader);
        cache.get(1L);
        fleet.redis().kill();
        failing.set(true);

        ticker.advance(ofMinutes(4));
        assertThat(cache.lookup(1L)).isEqualTo(STALE);
        ticker.advance(ofMinutes(2));
        assertThat(cache.lookup(1L)).isEqualTo(FALLBACK);
    }

    @Test
    void aValueThatIsKnownToBeReplacedIsNoBackup() {
        SeawallCache<Long, String> cache = rows(fleet.node())
                .ttl(ofMillis(100))
                .serveStaleFor(ofMinutes(5))
                .build(loader);
        SeawallCache<Long, String> writer = rows(fleet.node()).build();
        cache.get(1L);
        fleet.awaitFills();
        failing.set(true);
        letRedisClockRun(ofMillis(100));
        assertThat(cache.lookup(1L)).isEqualTo(STALE);

        writer.invalidate(1L);

        assertThatThrownBy(() -> cache.get(1L)).isInstanceOf(LoadException.class);
    }

    @Test
    void withoutOptingInNothingIsServedPastItsTtl() {
        SeawallCache<Long, String> cache = rows(fleet.node()).ttl(ofMillis(100)).build(loader);
        cache.get(1L);
        fleet.awaitFills();
        failing.set(true);
        letRedisClockRun(ofMillis(100));

        assertThatThrownBy(() -> cache.get(1L)).isInstanceOf(LoadException.class);
    }

    private static SeawallCache.Builder<Long, String> withFallback(Seawall node) {
        return rows(node).fallback(id -> "fallback");
    }
}
