package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.testkit.RedisServer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** What attaches to an annotated cache beyond Spring's own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OptionsTest {
    final RedisServer redis = RedisServer.start();
    final Node node = Node.lean(
            redis.uri(),
            List.of(Catalog.class, Options.class, Stock.class),
            "seawall.caches.slow.fallback-after=50ms",
            "seawall.caches.json.codec=json",
            "stock.timeout=50ms");
    final Catalog catalog = node.bean(Catalog.class);
    final Stock stock = node.bean(Stock.class);

    static class Catalog {
        // The options depend on this bean, and it depends on their cache.
        Catalog(CacheManager manager) {
            manager.getCache("warm");
        }

        @Cacheable(cacheNames = "bloom", key = "#id")
        public String behindBloom(long id, String row) {
            return row;
        }

        @Cacheable(cacheNames = "bloom", key = "#id")
        public Integer numberBehindBloom(long id, Integer row) {
            return row;
        }

        @Cacheable(cacheNames = "bitmap", key = "#id")
        public String behindBitmap(long id, String row) {
            return row;
        }

        @CacheEvict(
                cacheNames = {"bloom", "bitmap"},
                key = "#result")
        public long insert(long generatedId) {
            return generatedId;
        }

        @Cacheable(cacheNames = "warm", key = "#id")
        public String warm(long id, String row) {
            return row;
        }

        @Cacheable(cacheNames = "slow", key = "#id")
        public String slow(long id, Supplier<String> body) {
            return body.get();
        }

        @Cacheable("json")
        public List<KeysAndValuesTest.Circle> json(int radius) {
            return List.of(new KeysAndValuesTest.Circle(radius));
        }
    }

    static class Options {
        final AtomicInteger bloomScans = new AtomicInteger();

        @Bean
        CacheOptions bloom() {
            return CacheOptions.of("bloom").bloomFilter(1000, 1e-6, () -> {
                bloomScans.incrementAndGet();
                return Stream.of(1L, 2L);
            });
        }

        @Bean
        CacheOptions bitmap() {
            return CacheOptions.of("bitmap").bitmapFilter(1000, () -> Stream.of(1, 2));
        }

        @Bean
        CacheOptions warm(Catalog catalog) {
            return CacheOptions.of("warm").warmUp(() -> Stream.of(1L, 2L), id -> catalog.warm(id, "warmed"));
        }

        @Bean
        CacheOptions slow() {
            return CacheOptions.of("slow").fallback(key -> "fallback for " + key);
        }
    }

    static class Stock {
        @Locked(key = "'stock:' + #id", timeout = "${stock.timeout}")
        public <T> T change(long id, Supplier<T> body) {
            return body.get();
        }

        @Locked(key = "#ids.!['stock:' + #this]")
        public <T> T changeAll(List<Long> ids, Supplier<T> body) {
            return body.get();
        }

        @Locked(key = "'stock:' + #id")
        public Mono<String> changeLater(long id, Mono<String> body) {
            return body;
        }

        @Locked(key = "#missing")
        public void mistaken() {}
    }

    @AfterAll
    void stop() {
        node.awaitIdle();
        node.close();
        redis.close();
    }

    @Test
    void keyFiltersStopAbsentKeysAndLearnOfInserts() {
        await().until(() ->
                node.stats("bloom").keyFilterInUse() && node.stats("bitmap").keyFilterInUse());
        LongStream.range(100, 200).forEach(id -> {
            catalog.behindBloom(id, null);
            catalog.behindBitmap(id, null);
        });
        assertThat(List.of(node.stats("bloom"), node.stats("bitmap"))).allMatch(stats -> stats.rejections() > 80);

        catalog.insert(500);
        assertThat(Stream.of(1, 500)
                        .flatMap(id -> Stream.of(catalog.behindBloom(id, "row"), catalog.behindBitmap(id, "row"))))
                .containsOnly("row");
        assertThat(node.stats("bloom").hiddenRows()).isZero();
    }

    @Test
    void theReturnTypesOfACacheShareOneFilterAndOneScan() {
        await().until(() -> node.stats("bloom").keyFilterInUse());
        long before = node.stats("bloom").rejections();

        LongStream.range(200, 300).forEach(id -> {
            catalog.behindBloom(id, null);
            catalog.numberBehindBloom(id, null);
        });

        assertThat(node.stats("bloom").rejections() - before).isGreaterThan(160);
        assertThat(node.bean(Options.class).bloomScans).hasValue(1);
    }

    @Test
    void putIfAbsentOfAFilteredKeyStoresOneCallersValue() {
        await().until(() -> node.stats("bitmap").keyFilterInUse());
        Cache cache = node.cache("bitmap");

        List<Object> earlier = Callers.crowd(8, caller -> cache.putIfAbsent(700, "of " + caller)).stream()
                .map(CompletableFuture::join)
                .map(found -> found == null ? null : found.get())
                .toList();

        String stored = catalog.behindBitmap(700, "loaded");
        assertThat(stored).isEqualTo("of " + earlier.indexOf(null));
        assertThat(earlier).containsOnlyOnce((Object) null).containsOnly(null, stored);
    }

    @Test
    void aBypassedCacheIsNotWarmedUp() throws Exception {
        Seawall seawall = node.bean(Seawall.class);
        long loads = node.stats("warm").loads();
        ApplicationRunner warmUp = node.context().getBean("seawallWarmUp", ApplicationRunner.class);

        seawall.setCacheMode("warm", Mode.BYPASS);
        try {
            warmUp.run(new DefaultApplicationArguments());
            assertThat(node.stats("warm").loads()).isEqualTo(loads);
        } finally {
            seawall.setCacheMode("warm", Mode.NORMAL);
            warmUp.run(new DefaultApplicationArguments());
        }
    }

    @Test
    void theWarmUpIsDoneWhenTheApplicationHasStarted() {
        assertThat(catalog.warm(2, "cold")).isEqualTo("warmed");
    }

    @Test
    void theFallbackAnswersForAFailedOrSlowMethodAndIsNotCached() {
        assertThat(catalog.slow(1, () -> {
                    throw new IllegalStateException();
                }))
                .isEqualTo("fallback for 1");

        Hold hold = new Hold();
        assertThat(catalog.slow(2, () -> hold.stopWith("row"))).isEqualTo("fallback for 2");
        hold.release();
        await().until(() -> catalog.slow(2, () -> "row").equals("row"));
    }

    @Test
    void aPropertyChoosesJson() {
        catalog.json(3);
        node.awaitIdle();

        assertThat(new String(redis.callForBytes("GET", "app:json:3"), StandardCharsets.UTF_8))
                .endsWith("[{\"radius\":3}]");
    }

    @Test
    void aLockedMethodKeepsOthersOutOfItsKeysOnly() {
        Hold hold = new Hold();
        CompletableFuture<String> holder =
                Callers.call(() -> stock.changeAll(List.of(1L, 2L), () -> hold.stopWith("done")));
        hold.awaitReached();

        assertThatThrownBy(() -> stock.change(2, Callers::notCalled))
                .isInstanceOf(SeawallLock.NotAcquiredException.class);
        assertThat(stock.changeAll(List.of(3L), () -> stock.change(3, () -> "entered again")))
                .isEqualTo("entered again");
        hold.release();
        holder.join();
        assertThatThrownBy(stock::mistaken).hasMessageContainingAll("Stock.mistaken", "null");
    }

    @Test
    void aLockedMonoHoldsItsLockUntilItCompletes() {
        CompletableFuture<String> commit = new CompletableFuture<>();
        AtomicBoolean begun = new AtomicBoolean();
        CompletableFuture<String> holder = stock.changeLater(
                        4, Mono.fromFuture(commit).doOnSubscribe(each -> begun.set(true)))
                .toFuture();
        await().untilTrue(begun);
        assertThatThrownBy(() -> stock.change(4, Callers::notCalled))
                .isInstanceOf(SeawallLock.NotAcquiredException.class);

        commit.complete("done");
        assertThat(holder.join()).isEqualTo("done");
        assertThat(node.stats().activeLocks()).isZero();
    }
}
