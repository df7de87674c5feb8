package dev.seawall.spring;

import static dev.seawall.spring.Goods.queries;
import static dev.seawall.spring.Goods.table;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.spring.Goods.Item;
import dev.seawall.testkit.RedisServer;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.expression.EvaluationException;
import reactor.core.publisher.Mono;

/** Seawall's own annotations on less usual methods and arguments. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OwnAnnotationInputsTest {
    final RedisServer redis = RedisServer.start();
    final Node node = Node.lean(
            redis.uri(),
            List.of(Goods.class, Readers.class, Writers.class, AllCacheable.class, Lookups.class, Mappers.class),
            "seawall.defaults.max-staleness=1m");
    final Goods goods = node.bean(Goods.class);
    final Readers readers = node.bean(Readers.class);
    final Writers writers = node.bean(Writers.class);

    /** Two rows, each of a shop with its own id. Other tests share the table. */
    long a = 1_000_000_000;

    long b;
    long absent;

    @CacheConfig(cacheNames = "goods")
    static class Readers {
        @Cacheable
        @CacheTags(Goods.OF_SHOP)
        public Item required(long id) {
            return Goods.query(List.of(id)).stream().findFirst().orElseThrow();
        }

        @Cacheable
        @CacheTags(Goods.OF_SHOP)
        public CompletableFuture<Item> requiredLater(long id) {
            return completedFuture(required(id));
        }

        @Cacheable
        @CacheTags(Goods.OF_SHOP)
        public Mono<Item> requiredAsMono(long id) {
            return Mono.fromSupplier(() -> required(id));
        }

        @Cacheable
        @CacheTags(Goods.OF_SHOP)
        public Item orNull(long id) {
            return Goods.byId(List.of(id)).get(id);
        }

        @Cacheable
        @CacheTags(Goods.OF_SHOP)
        public Item requiredUnlessZero(long id) {
            return id == 0 ? null : Optional.ofNullable(orNull(id)).orElseThrow();
        }

        @Cacheable(unless = "#result == null")
        @CacheTags(Goods.OF_SHOP)
        public Optional<Item> ifPresent(long id) {
            return Optional.ofNullable(orNull(id));
        }

        @CacheableEach("lists")
        public Map<Long, List<Item>> lists(List<Long> ids) {
            return Goods.query(ids).stream().collect(groupingBy(Item::id));
        }

        @Cacheable("lists")
        public List<Item> list(long id) {
            return Goods.query(List.of(id));
        }

        @CacheableEach(condition = "#ids.length < 100")
        @CacheTags(Goods.OF_SHOP)
        public List<Item> few(Long... ids) {
            return Goods.query(List.of(ids));
        }

        @CacheableEach
        @CacheTags(Goods.OF_SHOP)
        public List<Item> any(Collection<? extends Number> ids) {
            return Goods.query(ids.stream().map(Number::longValue).toList());
        }

        @CacheableEach("prices")
        public Map<BigDecimal, String> byPrice(List<BigDecimal> prices) {
            return Map.of(new BigDecimal("1.00"), "row");
        }

        @Cacheable(cacheNames = "dated", key = "#id")
        @CacheTtl("#expiry")
        public String dated(long id, Date expiry, String value) {
            return value;
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @EvictTags("'shop:' + #p0")
    @interface EvictsShop {}

    record Order(List<Long> ids) {}

    @CacheConfig(cacheNames = "goods")
    static class Writers {
        @CacheEvictEach(elements = "#result.ids", condition = "!#result.ids.isEmpty()")
        public Optional<Order> order(List<Long> ids) {
            return Optional.ofNullable(ids).map(Order::new);
        }

        @CacheEvictEach
        public List<Long> delete(Iterable<Long> ids) {
            List<Long> seen = new ArrayList<>();
            ids.forEach(seen::add);
            return seen;
        }

        @CacheEvictEach(condition = "#result")
        public boolean drain(List<Long> ids) {
            ids.clear();
            return true;
        }

        @CacheEvictEach(key = "#element.ids[0]")
        public void firstOfEach(List<Order> orders) {}

        @CacheEvictEach(condition = "#ids.length > 0")
        public void some(long... ids) {}

        @EvictTags("#shops.!['shop:' + #this]")
        public void close(List<Long> shops) {}

        @EvictsShop
        @EvictTags("'shop:' + #to")
        public void move(long from, long to) {}
    }

    @Cacheable("goods")
    static class AllCacheable {
        static final AtomicInteger writes = new AtomicInteger();

        @CacheEvictEach(cacheNames = "other")
        public int byKeys(List<Long> ids) {
            return writes.incrementAndGet();
        }

        @EvictTags("'shop:' + #shop")
        public int byTag(long shop) {
            return writes.incrementAndGet();
        }
    }

    @CacheConfig(cacheNames = "goods")
    interface Lookup<K, V> {
        @CacheableEach
        @CacheTags(Goods.OF_SHOP)
        List<V> find(Iterable<K> ids);

        @CacheEvictEach
        void forget(Iterable<? extends K> ids);
    }

    static class Lookups implements Lookup<Long, Item> {
        @Override
        public List<Item> find(Iterable<Long> ids) {
            return Goods.query((Collection<Long>) ids);
        }

        @Override
        public void forget(Iterable<? extends Long> ids) {}
    }

    interface Mapper {
        @CacheableEach(cacheNames = "goods", condition = "#ids.size() < 100")
        @CacheTags(Goods.OF_SHOP)
        List<Item> find(List<Long> ids);
    }

    /** Makes a bean as MyBatis and Feign do. */
    static class Mappers {
        @Bean
        Mapper mapper() {
            Mapper real = Goods::query;
            return (Mapper) Proxy.newProxyInstance(
                    Mapper.class.getClassLoader(),
                    new Class<?>[] {Mapper.class},
                    (proxy, method, arguments) -> method.invoke(real, arguments));
        }
    }

    @BeforeEach
    void cacheTwoRowsAndAnAbsentOneThenChangeTheRows() {
        a += 1000;
        b = a + 1;
        absent = a + 2;
        List.of(a, b).forEach(id -> table.put(id, new Item(id, id, "old")));
        var unused = goods.list(List.of(a, b, absent));
        node.awaitIdle();
        List.of(a, b).forEach(id -> table.put(id, new Item(id, id, "new")));
        queries.clear();
    }

    @AfterAll
    void stop() {
        node.close();
        redis.close();
    }

    List<String> names() {
        return goods.list(List.of(a, b)).stream().map(Item::name).toList();
    }

    @Test
    void aMethodThatThrowsForAnAbsentRowDoesSoAfterABulkRead() {
        for (Runnable read : List.<Runnable>of(
                () -> readers.required(absent),
                () -> readers.requiredLater(absent).join(),
                () -> readers.requiredAsMono(absent).block())) {
            var unused = goods.list(List.of(absent));
            node.awaitIdle();
            long loads = node.stats("goods").loads();

            assertThatThrownBy(read::run).hasStackTraceContaining(NoSuchElementException.class.getName());
            assertThat(node.stats("goods").loads()).as("loads through the gate").isEqualTo(loads + 1);
        }
    }

    @Test
    void aMethodThatGivesAnEmptyListDoesSoAfterABulkRead() {
        assertThat(readers.lists(List.of(absent))).isEmpty();

        assertThat(readers.list(absent)).isEmpty();
    }

    @Test
    void aMethodThatKeepsNullsOutFindsARowThatABulkReadMissed() {
        assertThat(readers.ifPresent(absent)).isEmpty();
        var unused = goods.list(List.of(absent));
        table.put(absent, new Item(absent, 0, "inserted"));

        assertThat(readers.ifPresent(absent)).isPresent();
    }

    @Test
    void aMethodThatReturnsNullForOneKeyStillThrowsForAnother() {
        assertThat(readers.requiredUnlessZero(0)).isNull();
        var unused = goods.list(List.of(absent));

        assertThatThrownBy(() -> readers.requiredUnlessZero(absent)).isInstanceOf(NoSuchElementException.class);
    }

    @Test
    void aMethodsOwnNullIsRememberedBesideThatOfABulkRead() {
        var unused = goods.list(List.of(absent));
        assertThat(readers.orNull(absent)).isNull();
        node.awaitIdle();
        queries.clear();

        assertThat(readers.orNull(absent)).isNull();
        assertThat(queries).isEmpty();
    }

    @Test
    void anEvictionSeesTheResultWithoutItsOptional() {
        assertThat(writers.order(null)).isEmpty();
        var unused = writers.order(List.of(a));

        assertThat(names()).containsExactly("new", "old");
    }

    @Test
    void aConditionSeesASingleVarargAsAnArray() {
        assertThat(readers.few(a)).extracting(Item::name).containsExactly("old");
        writers.some(a);

        assertThat(names()).containsExactly("new", "old");
    }

    @Test
    void keysThatCanBeIteratedOnceReachBothTheMethodAndTheEviction() {
        Iterator<Long> once = List.of(a).iterator();

        assertThat(writers.delete(() -> once)).containsExactly(a);
        assertThat(names()).containsExactly("new", "old");
    }

    @Test
    void keysThatTheMethodTakesOutAreEvictedUnderAConditionOnItsResult() {
        var unused = writers.drain(new ArrayList<>(List.of(a)));

        assertThat(names()).containsExactly("new", "old");
    }

    @Test
    void anElementWhoseKeyFailsDoesNotSaveTheOthers() {
        List<Order> orders = List.of(new Order(List.of(a)), new Order(List.of()), new Order(List.of(b)));

        assertThatThrownBy(() -> writers.firstOfEach(orders)).isInstanceOf(EvaluationException.class);
        assertThat(names()).containsExactly("new", "new");
    }

    @Test
    void theTagsOfComposedAnnotationsAddUp() {
        writers.move(a, b);

        assertThat(names()).containsExactly("new", "new");
    }

    @Test
    void anEvictionOverridesTheCacheableOfItsClass() {
        AllCacheable bean = node.bean(AllCacheable.class);

        assertThat(List.of(bean.byKeys(List.of(-1L)), bean.byKeys(List.of(-1L)), bean.byTag(-2), bean.byTag(-2)))
                .containsExactly(1, 2, 3, 4);
    }

    @Test
    @SuppressWarnings("unchecked")
    void aGenericInterfaceBehindAJdkProxySharesTheEntries() {
        Lookup<Long, Item> lookup = node.bean(Lookup.class);
        lookup.forget(List.of(a));

        assertThat(lookup.find(List.of(b, a))).extracting(Item::name).containsExactly("old", "new");
    }

    @Test
    void integersAskedForLongIdsFindTheirRowsAndLeaveNoneAbsent() {
        goods.change(List.of(b), () -> {});

        assertThat(readers.any(List.of((int) a, (int) b))).extracting(Item::id).containsExactly(a, b);
        assertThat(names()).containsExactly("old", "new");
    }

    static class BeforeTags {
        @Cacheable("goods")
        public Item find(long id) {
            return new Item(id, id, "from the release before");
        }
    }

    @Test
    void anEntryFromAReleaseWithoutTagsDoesNotOutliveItsTag() {
        try (Node before = Node.lean(redis.uri(), List.of(BeforeTags.class));
                Node after = Node.lean(redis.uri(), List.of(Readers.class, Writers.class))) {
            long id = a + 3;
            var unused = before.bean(BeforeTags.class).find(id);
            before.awaitIdle();

            table.put(id, new Item(id, id, "new"));
            after.bean(Writers.class).close(List.of(id));

            assertThat(after.bean(Readers.class).required(id).name()).isEqualTo("new");
        }
    }

    @Test
    void aValueThatWasPutWithoutTagsDoesNotOutliveItsTag() {
        node.cache("goods").put(a, new Item(a, a, "put"));
        assertThat(node.cache("goods").get(a, Item.class).name()).isEqualTo("put");

        writers.close(List.of(a));

        assertThat(readers.required(a).name()).isEqualTo("new");
    }

    @Test
    void aBeanThatIsItselfAJdkProxySharesTheEntries() {
        assertThat(node.bean(Mapper.class).find(List.of(b, a)))
                .extracting(Item::name)
                .containsExactly("old", "old");
    }

    @Test
    void anExpressionMayGiveATagForEachOfThousandsOfIds() {
        writers.close(Collections.nCopies(20_000, a));

        assertThat(names()).containsExactly("new", "old");
    }

    @Test
    void aNumberThatAnotherScaleFoundIsNotRememberedAsAbsent() {
        var unused = readers.byPrice(List.of(new BigDecimal("1.0"), new BigDecimal("1.00")));

        assertThat(readers.byPrice(List.of(new BigDecimal("1.0")))).containsValue("row");
    }

    @Test
    void anExpiryMayBeADate() {
        Date expiry = Date.from(Instant.now().plusSeconds(600));

        assertThat(List.of(readers.dated(a, expiry, "first"), readers.dated(a, expiry, "second")))
                .containsOnly("first");
    }
}
