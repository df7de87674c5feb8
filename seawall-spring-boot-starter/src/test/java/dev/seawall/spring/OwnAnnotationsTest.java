package dev.seawall.spring;

import static dev.seawall.spring.Callers.call;
import static dev.seawall.spring.Callers.notCalled;
import static dev.seawall.spring.Goods.queries;
import static dev.seawall.spring.Goods.table;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.spring.Goods.Item;
import dev.seawall.testkit.RedisServer;
import dev.seawall.testkit.RoundTrips;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link CacheableEach}, {@link CacheEvictEach}, {@link CacheTtl}, {@link CacheTags} and {@link EvictTags}, on two nodes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
class OwnAnnotationsTest {
    final RedisServer redis = RedisServer.start();
    final RoundTrips trips = RoundTrips.to(redis);
    final Node first = start(trips.uri());
    final Node second = start(redis.uri());
    final Goods here = first.bean(Goods.class);
    final Goods there = second.bean(Goods.class);
    final Others others = first.bean(Others.class);

    /** Each test has its own thousand ids. Three have rows: a and b of one shop, and c of the next. */
    long a;

    long b;
    long c;
    long absent;

    static Node start(String uri) {
        return Node.lean(
                uri,
                List.of(Goods.class, Others.class, AsyncTest.Manager.class),
                "brief=90s",
                "seawall.redis-timeout=30s",
                "seawall.defaults.ttl-jitter=0",
                // Wide, so that only an eviction can explain a new value.
                "seawall.defaults.max-staleness=1m",
                "seawall.caches.no-nulls.cache-null-values=false");
    }

    static class Others {
        @CacheableEach("names")
        public Map<Long, String> names(String language, List<Long> ids) {
            queries.add(ids);
            return ids.stream().collect(toMap(id -> id, id -> language));
        }

        @Cacheable("names")
        public String name(String language, long id) {
            return "loaded alone";
        }

        @CacheEvict("names")
        public void rename(String language, long id) {}

        @CacheableEach("no-nulls")
        public List<Item> withoutNulls(List<Long> ids) {
            return Goods.query(ids);
        }

        /** As a database that ignores case. */
        @CacheableEach(cacheNames = "codes", matchBy = "#result")
        public List<String> codes(List<String> codes) {
            return codes.stream()
                    .map(code -> code.toLowerCase(Locale.ROOT))
                    .distinct()
                    .toList();
        }

        @CacheableEach("failing")
        public Map<Long, String> failing(List<Long> ids) throws IOException {
            throw new IOException("down");
        }

        @Cacheable("timed")
        @CacheTtl("2h")
        public String literal(long id) {
            return "value";
        }

        @Cacheable("timed")
        @CacheTtl("${brief}")
        public CompletableFuture<String> placeholder(long id) {
            return completedFuture("value");
        }

        @CachePut("timed")
        @CacheTtl("${unset:3h}")
        public Mono<String> put(long id) {
            return Mono.just("value");
        }

        @Cacheable(cacheNames = "timed", key = "#id")
        @CacheTtl("#result")
        public Object expression(long id, Object ttl) {
            return ttl;
        }

        @CacheableEach("timed")
        @CacheTtl("#result + 'h'")
        public Map<Long, Long> each(List<Long> ids) {
            return ids.stream().collect(toMap(id -> id, id -> id % 1000 + 1));
        }

        @Cacheable(cacheNames = "tagged", key = "#id")
        @CacheTags("#tags")
        public String tagged(long id, Object tags, String value) {
            return value;
        }

        @Cacheable("tagged")
        @CacheTags({})
        public String untagged(String name) {
            return Instant.now() + name;
        }

        @EvictTags("#tags")
        public void evict(Object tags) {}
    }

    @BeforeEach
    void newRows() {
        a += 1000;
        b = a + 1;
        c = a + 2;
        absent = a + 3;
        rename("old");
        queries.clear();
    }

    void rename(String name) {
        List.of(a, b, c).forEach(id -> table.put(id, new Item(id, id == c ? c : a, name)));
    }

    List<Item> rows(Long... ids) {
        return Stream.of(ids).map(table::get).toList();
    }

    List<String> names(Goods node) {
        return node.list(List.of(a, b, c)).stream().map(Item::name).toList();
    }

    void loadAll() {
        var unused = names(here);
        first.awaitIdle();
    }

    @AfterEach
    void nothingIsLeft() {
        first.awaitIdle();
        second.awaitIdle();
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        trips.close();
        redis.close();
    }

    static Stream<Named<BiFunction<Goods, List<Long>, List<Item>>>> reads() {
        return Stream.of(
                Named.of("Map", (goods, ids) -> List.copyOf(goods.map(ids).values())),
                Named.of("List", Goods::list),
                Named.of("Set", (goods, ids) -> List.copyOf(goods.set(new LinkedHashSet<>(ids)))),
                Named.of(
                        "array",
                        (goods, ids) -> List.of(
                                goods.array(ids.stream().mapToLong(id -> id).toArray()))),
                Named.of(
                        "future",
                        (goods, ids) -> List.copyOf(goods.future(ids).join().values())),
                Named.of("Mono", (goods, ids) -> goods.mono(ids).block()),
                Named.of("Flux", (goods, ids) -> goods.flux(ids).collectList().block()));
    }

    @ParameterizedTest
    @MethodSource("reads")
    void theMethodGetsOnlyTheMissingKeysAndItsCallerEachRowOnceInTheOrderAskedFor(
            BiFunction<Goods, List<Long>, List<Item>> read) {
        assertThat(read.apply(here, List.of())).isEmpty();
        assertThat(read.apply(here, List.of(b))).isEqualTo(rows(b));
        assertThat(read.apply(here, List.of(c, absent, b, a, c))).isEqualTo(rows(c, b, a));
        first.awaitIdle();

        assertThat(read.apply(there, List.of(absent, a, c, b))).isEqualTo(rows(a, c, b));
        assertThat(queries).containsExactly(List.of(b), List.of(c, absent, a));
    }

    @ParameterizedTest
    @MethodSource("reads")
    void aHundredKeysWaitForOneRoundTripWhetherRedisHasThemOrNot(BiFunction<Goods, List<Long>, List<Item>> read) {
        // The first call loads the scripts.
        var unused = read.apply(here, List.of(absent));
        var unusedThere =
                read.apply(there, LongStream.range(a + 100, a + 150).boxed().toList());
        nothingIsLeft();

        assertThat(trips.count(() -> assertThat(read.apply(
                                here, LongStream.range(a + 100, a + 200).boxed().toList()))
                        .isEmpty()))
                .isEqualTo(1);
        assertThat(queries.get(2))
                .isEqualTo(LongStream.range(a + 150, a + 200).boxed().toList());
    }

    @Test
    void theEntriesAreThoseOfCacheable() {
        assertThat(here.one(a)).isPresent();
        assertThat(here.list(List.of(a, b, absent))).isEqualTo(rows(a, b));
        first.awaitIdle();

        assertThat(there.one(b)).contains(table.get(b));
        assertThat(there.one(absent)).isEmpty();
        assertThat(queries).containsExactly(List.of(a), List.of(b, absent));
    }

    @Test
    void otherArgumentsArePartOfTheKeyAsInCacheable() {
        assertThat(others.names("en", List.of(a, b))).containsOnly(Map.entry(a, "en"), Map.entry(b, "en"));
        assertThat(others.names("de", List.of(a))).containsValue("de");
        assertThat(others.name("en", b)).isEqualTo("en");

        others.rename("en", a);
        var unused = others.names("en", List.of(a, b));

        assertThat(queries).containsExactly(List.of(a, b), List.of(a), List.of(a));
    }

    @Test
    void aResultThatCannotBeMatchedIsTheMethodsOwnAnswerToTheWholeCallAndIsNotStored(CapturedOutput log) {
        Item stranger = new Item(-1, 0, "not asked for");
        Item twin = new Item(b, 0, "second row");
        var unused = here.one(a);

        for (Item extra : List.of(stranger, twin)) {
            Function<List<Long>, List<Item>> body = ids ->
                    Stream.concat(Goods.query(ids).stream(), Stream.of(extra)).toList();
            assertThat(here.with(List.of(b, a), body)).containsExactly(table.get(a), table.get(b), extra);
        }
        assertThat(here.with(List.of(b), ids -> null)).isNull();

        rename("new");
        assertThat(names(here)).containsExactly("old", "new", "new");
        assertThat(log).contains("Goods.with is answered and not cached", "several rows for one key");
    }

    @Test
    void aKeyThatAnothersRowMayHaveAnsweredIsNotRememberedAsAbsent() {
        assertThat(others.codes(List.of("abc", "ABC"))).containsExactly("abc");

        assertThat(others.codes(List.of("ABC"))).containsExactly("abc");
    }

    @Test
    void aNullRowIsNoRow() {
        assertThat(here.with(List.of(absent, a), ids -> Arrays.asList(null, table.get(a))))
                .isEqualTo(rows(a));
        assertThat(here.with(List.of(absent, a), ids -> notCalled())).isEqualTo(rows(a));
    }

    @Test
    void aNullKeyOrAFalseConditionLeavesTheCacheOutAndKeepsTheOrder() {
        loadAll();
        rename("new");

        assertThat(here.list(Arrays.asList(b, null, a))).isEqualTo(rows(b, a));
        assertThat(here.with(List.of(c, b, a, a, a, a, a), Goods::query)).isEqualTo(rows(c, b, a));
        assertThat(here.with(null, ids -> ids == null ? rows(c) : notCalled())).isEqualTo(rows(c));
    }

    @Test
    void unlessAndTheNullSettingKeepSingleRowsOut() {
        table.put(b, new Item(b, a, "private"));
        for (int i = 0; i < 2; i++) {
            assertThat(here.with(List.of(a, b), Goods::query)).isEqualTo(rows(a, b));
            assertThat(others.withoutNulls(List.of(c, absent))).isEqualTo(rows(c));
        }

        assertThat(queries).containsExactly(List.of(a, b), List.of(c, absent), List.of(b), List.of(absent));
    }

    @Test
    void theMethodMayChangeItsListAndTheCallerItsResult() {
        List<Item> found = here.with(List.of(a, b), ids -> {
            List<Item> rows = Goods.query(ids);
            ids.clear();
            return rows;
        });
        found.remove(0);

        assertThat(here.with(List.of(a, b), ids -> notCalled())).isEqualTo(rows(a, b));
    }

    @Test
    void theMethodMayCallOthersOfTheSameEntries() {
        assertThat(here.with(List.of(a), ids -> List.of(here.one(a).orElseThrow())))
                .isEqualTo(rows(a));
        assertThat(here.with(List.of(b), here::list)).isEqualTo(rows(b));
        assertThat(here.one(c, () -> here.list(List.of(c)).get(0))).isEqualTo(table.get(c));
    }

    @Test
    void whatTheMethodThrowsReachesItsCaller() {
        assertThatThrownBy(() -> others.failing(List.of(a, b))).isExactlyInstanceOf(IOException.class);
    }

    @Test
    void aReactiveTransactionStoresNothingAndReadsTheCacheOnlyIfItIsReadOnly() {
        var unused = here.one(a);
        first.awaitIdle();
        rename("new");
        DefaultTransactionDefinition readOnly = new DefaultTransactionDefinition();
        readOnly.setReadOnly(true);
        AsyncTest.Manager manager = first.bean(AsyncTest.Manager.class);
        Mono<List<Item>> read = here.mono(List.of(b, a));

        assertThat(TransactionalOperator.create(manager, readOnly)
                        .transactional(read)
                        .block())
                .map(Item::name)
                .containsExactly("new", "old");
        assertThat(TransactionalOperator.create(manager).transactional(read).block())
                .isEqualTo(rows(b, a));
        rename("newest");
        assertThat(names(here)).containsExactly("old", "newest", "newest");
    }

    /** Each changes the rows a and b, by their keys or by their shop's tag. */
    Stream<Named<BiConsumer<Goods, Runnable>>> writes() {
        return Stream.of(
                Named.of("keys", (goods, change) -> goods.change(Arrays.asList(a, null, b, a), change)),
                Named.of("keys of a future", (goods, change) -> {
                    CompletableFuture<String> body = new CompletableFuture<>();
                    complete(goods.changeAsFuture(List.of(a, b), body), body, change);
                }),
                Named.of(
                        "keys of a Mono",
                        (goods, change) -> goods.changeAsMono(List.of(a, b), Mono.fromRunnable(change))
                                .block()),
                Named.of("keys from the result", (goods, change) -> {
                    change.run();
                    var unused = goods.insert(rows(a, b));
                }),
                Named.of("keys from a Flux", (goods, change) -> {
                    change.run();
                    goods.insertAsFlux(rows(a, b)).blockLast();
                }),
                Named.of("tag", (goods, change) -> goods.changeShop(a, change)),
                Named.of("tag of a future", (goods, change) -> {
                    CompletableFuture<String> body = new CompletableFuture<>();
                    complete(goods.changeShopAsFuture(a, body), body, change);
                }),
                Named.of(
                        "tag of a Mono",
                        (goods, change) -> goods.changeShopAsMono(a, Mono.fromRunnable(change))
                                .block()),
                Named.of("tags from the result", (goods, change) -> {
                    var unused = goods.changeShops(() -> {
                        change.run();
                        return List.of(absent, a);
                    });
                }),
                Named.of(
                        "tags from a Flux",
                        (goods, change) -> goods.changeShopsAsFlux(
                                        Flux.just(absent, a).doFirst(change))
                                .blockLast()));
    }

    static void complete(CompletableFuture<String> call, CompletableFuture<String> body, Runnable change) {
        change.run();
        body.complete("done");
        call.join();
    }

    @ParameterizedTest
    @MethodSource("writes")
    void aWriteEvictsWhatItNamesAlsoIfThatIsReadMeanwhile(BiConsumer<Goods, Runnable> write) {
        loadAll();

        write.accept(here, () -> {
            var unused = call(() -> names(here)).join();
            rename("new");
        });

        assertThat(names(here)).containsExactly("new", "new", "old");
    }

    @ParameterizedTest
    @MethodSource("writes")
    void aLoadThatAWriteOvertookKeepsOnlyItsOtherRows(BiConsumer<Goods, Runnable> write) {
        Hold hold = new Hold();
        CompletableFuture<List<Item>> slow =
                call(() -> here.with(List.of(a, b, c), ids -> hold.stopWith(Goods.query(ids))));
        hold.awaitReached();
        write.accept(there, () -> rename("new"));
        second.awaitIdle();
        hold.release();
        assertThat(slow.join()).map(Item::name).containsOnly("old");
        first.awaitIdle();

        assertThat(names(there)).containsExactly("new", "new", "old");
    }

    @Test
    void aMethodThatThrowsStillEvicts() {
        loadAll();
        rename("new");
        Runnable failure = () -> {
            throw new IllegalStateException("after the commit");
        };

        assertThatThrownBy(() -> here.change(List.of(a), failure)).hasMessage("after the commit");
        assertThatThrownBy(() -> here.changeShop(c, failure)).hasMessage("after the commit");

        assertThat(names(here)).containsExactly("new", "old", "new");
    }

    @Test
    void keysAreEvictedThoughTheMethodEmptiesTheirCollection() {
        loadAll();
        rename("new");
        List<Long> ids = new ArrayList<>(List.of(a, c));

        here.change(ids, ids::clear);

        assertThat(names(here)).containsExactly("new", "old", "new");
    }

    @Test
    void aWriteOfAHundredKeysWaitsForOneRoundTrip() {
        here.change(List.of(a), () -> {});
        first.awaitIdle();
        List<Long> ids = LongStream.range(a, a + 100).boxed().toList();

        assertThat(trips.count(() -> here.change(ids, () -> {}))).isEqualTo(1);
        assertThat(trips.count(() -> here.changeAsMono(ids, Mono.empty()).block()))
                .isEqualTo(1);
    }

    @Test
    void aTagReachesWhatCacheableAndCachePutStored() {
        var unused = List.of(here.one(a), here.oneAsMono(b).block(), here.save(new Item(c, a, "put")));
        first.awaitIdle();
        rename("new");
        assertThat(names(here)).containsExactly("old", "old", "put");

        here.changeShop(a, () -> {});

        assertThat(names(here)).containsOnly("new");
    }

    @Test
    void tagsMayComeFromTheArgumentsAndAlsoReachAnAbsentRow() {
        assertThat(others.tagged(a, List.of(Thread.State.NEW, a), null)).isNull();
        assertThat(others.tagged(a, null, "new")).isNull();

        others.evict(new String[] {null, Long.toString(a)});

        assertThat(others.tagged(a, null, "new")).isEqualTo("new");
    }

    @Test
    void aMethodMayDeclareThatItHasNoTags() {
        assertThat(others.untagged("name")).isEqualTo(others.untagged("name"));
    }

    @Test
    void aValueWhoseTagIsUnusableIsReturnedAndNotCached(CapturedOutput log) {
        for (Object tag : List.of("secret".repeat(100), " ", new Object())) {
            assertThat(others.tagged(a, tag, tag.toString())).isEqualTo(tag.toString());
        }
        others.evict("secret".repeat(100));

        assertThat(log)
                .containsOnlyOnce("Others.tagged is answered and not cached")
                .doesNotContain("secret");
    }

    @Test
    void aTtlIsALiteralOrAPlaceholderOnALoadOrAPut() {
        var unused = List.of(
                others.literal(a), others.placeholder(b).join(), others.put(c).block());

        assertSecondsLeft(a, 7200);
        assertSecondsLeft(b, 90);
        assertSecondsLeft(c, 10_800);
    }

    @Test
    void aTtlMayBeComputedForEachValue() {
        var unused = List.of(
                others.each(List.of(a, b)),
                others.expression(c, "20m"),
                others.expression(absent, Instant.now().plusSeconds(4000)));

        assertSecondsLeft(a, 3600);
        assertSecondsLeft(b, 7200);
        assertSecondsLeft(c, 1200);
        assertSecondsLeft(absent, 4000);
    }

    @Test
    void aValueWhoseTtlIsOverOrUnusableIsReturnedAndNotCached() {
        for (Object ttl : List.of("0s", Instant.EPOCH, 30, "30", "soon", "1h")) {
            assertThat(others.expression(a, ttl)).isEqualTo(ttl);
        }
    }

    void assertSecondsLeft(long id, long ttl) {
        first.awaitIdle();
        first.awaitSent("timed");
        assertThat((Long) redis.call("TTL", "app:timed:" + id)).isBetween(ttl - 50, ttl);
    }
}
