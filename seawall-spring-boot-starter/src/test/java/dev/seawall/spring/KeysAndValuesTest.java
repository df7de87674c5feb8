package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.RedisServer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.unit.DataSize;

/** What can be a key or a value, with no set-up. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KeysAndValuesTest {
    final RedisServer redis = RedisServer.start();
    final Node first = Node.lean(redis.uri(), List.of(Values.class, Items.class, Rows.class));
    final Node second = Node.lean(redis.uri(), List.of(Values.class, Items.class, Rows.class));
    final Values here = first.bean(Values.class);
    final Values there = second.bean(Values.class);
    final Rows rows = first.bean(Rows.class);
    final Item item = new Item(1, BigDecimal.TEN, Instant.EPOCH);

    record Item(long id, BigDecimal price, Instant since) {}

    interface Shape {}

    record Circle(int radius) implements Shape {}

    record Wrapped(long id) {
        @Override
        public String toString() {
            return Long.toString(id);
        }
    }

    public record Sku(String shop, int number) {
        public static Sku valueOf(String text) {
            return new Sku(text.split("-", -1)[0], Integer.parseInt(text.split("-", -1)[1]));
        }

        @Override
        public String toString() {
            return shop + "-" + number;
        }
    }

    record Unstable(long id, String tenant) {
        @Override
        public String toString() {
            return UUID.randomUUID().toString();
        }
    }

    static class Finder<T> {
        @Cacheable(cacheNames = "generic", key = "#id")
        public List<T> find(int id, List<T> rows) {
            return rows;
        }
    }

    static class Items extends Finder<Item> {}

    @CacheConfig(cacheNames = "values")
    static class Values {
        @Cacheable(key = "#id")
        public List<Item> items(Object id, Supplier<List<Item>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public List<Circle> circles(Object id, Supplier<List<Circle>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public Optional<Item> item(Object id, Supplier<Optional<Item>> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public Object any(Object id, Supplier<Object> body) {
            return body.get();
        }

        @Cacheable(key = "#id")
        public Map<String, ? extends Shape> shapes(Object id, Supplier<Map<String, Shape>> body) {
            return body.get();
        }

        @Cacheable(key = "#page")
        public Page<Item> page(Pageable page, Supplier<Page<Item>> body) {
            return body.get();
        }

        @Cacheable(key = "#page")
        public Slice<Item> slice(Pageable page, Supplier<Slice<Item>> body) {
            return body.get();
        }

        @CachePut(key = "#id")
        public <T> T save(Object id, T value) {
            return value;
        }

        @CacheEvict(key = "#id")
        public void evict(Object id) {}
    }

    @AfterAll
    void stop() {
        first.close();
        second.close();
        redis.close();
    }

    @Test
    void aListOfRecordsAndAnEmptyOptionalReachAnotherNode() {
        here.items("list", () -> List.of(item));
        here.item("none", Optional::empty);
        first.bean(Items.class).find(1, List.of(item));

        assertThat(there.items("list", Callers::notCalled)).containsExactly(item);
        assertThat(there.item("none", Callers::notCalled)).isEmpty();
        assertThat(second.bean(Items.class).find(1, List.of())).containsExactly(item);
    }

    @Test
    void objectAndInterfacesMayHoldTheApplicationsClassesAndJdkValues() {
        Object mixed = List.of(item, new Circle(2), Map.of("day", LocalDate.EPOCH), 3L);
        here.any("mixed", () -> mixed);
        here.shapes("shapes", () -> Map.of("o", new Circle(1)));

        assertThat(there.any("mixed", Callers::notCalled)).isEqualTo(mixed);
        assertThat(there.shapes("shapes", Callers::notCalled).get("o")).isEqualTo(new Circle(1));

        here.any("foreign", () -> DataSize.ofBytes(1));
        there.any("met", () -> DataSize.ofBytes(2));
        assertThat(there.any("foreign", Callers::notCalled)).isEqualTo(DataSize.ofBytes(1));
    }

    @Test
    void methodsOfDifferentTypesShareAKeyAndItsEviction() {
        here.items("shared", () -> List.of(item));
        here.circles("shared", () -> List.of(new Circle(1)));
        assertThat(there.items("shared", Callers::notCalled)).containsExactly(item);
        assertThat(there.circles("shared", Callers::notCalled)).containsExactly(new Circle(1));

        there.evict("shared");
        assertThat(there.items("shared", List::of)).isEmpty();
        assertThat(there.circles("shared", List::of)).isEmpty();
    }

    @Test
    void aPutReachesExactlyTheMethodsThatCanReturnItsValue() {
        here.items("put", () -> List.of(item));
        here.save("put", List.of(new Circle(5)));
        first.awaitSent("values");

        assertThat(there.circles("put", Callers::notCalled)).containsExactly(new Circle(5));
        assertThat(there.any("put", Callers::notCalled)).isEqualTo(List.of(new Circle(5)));
        assertThat(here.items("put", List::of)).isEmpty();
    }

    @Test
    void aCallersChangeToItsListReachesNobodyElse() {
        here.items("mutable", () -> new ArrayList<>(List.of(item))).clear();
        here.items("mutable", Callers::notCalled).clear();

        assertThat(here.items("mutable", Callers::notCalled)).containsExactly(item);
    }

    @Test
    void springDatasPagesAreKeysAndValues() {
        Pageable request = PageRequest.of(2, 1, Sort.by(Sort.Order.desc("price").ignoreCase()));
        Page<Item> page = here.page(request, () -> new PageImpl<>(List.of(item), request, 9));
        Slice<Item> slice = here.slice(request, () -> new SliceImpl<>(List.of(item), request, true));
        Page<Item> whole = here.page(Pageable.unpaged(), () -> new PageImpl<>(List.of(item)));

        assertThat(there.page(request.next().previousOrFirst(), Callers::notCalled))
                .isEqualTo(page);
        assertThat(there.slice(request, Callers::notCalled).nextPageable()).isEqualTo(slice.nextPageable());
        assertThat(there.page(Pageable.unpaged(), Callers::notCalled)).isEqualTo(whole);
        assertThat(there.page(request.next(), Page::empty)).isEmpty();
    }

    @Test
    void keysThatSpringsRedisCacheTakesForOneStayOne() {
        UUID uuid = UUID.randomUUID();
        List<List<Object>> groups = List.of(
                List.of(1, 1L, "1", (short) 1, '1', BigInteger.ONE, new Wrapped(1), List.of(1)),
                List.of(uuid, uuid.toString()),
                List.of(DayOfWeek.MONDAY, "MONDAY"),
                List.of(true, "true"),
                List.of(new Sku("acme", 7), "acme-7"),
                List.of(List.of(2, 10), List.of("2", 10L), new long[] {2, 10}, new TreeSet<>(List.of(2, 10)), "2,10"),
                List.of(new SimpleKey(1, "a"), new SimpleKey(1L, 'a'), "SimpleKey [1, a]"),
                List.of(new SimpleKey(1, List.of(2, 3)), new SimpleKey("1", new long[] {2, 3})),
                List.of(SimpleKey.EMPTY, "SimpleKey []"));
        LettuceConnectionFactory connections = new LettuceConnectionFactory("127.0.0.1", redis.port());
        connections.start();
        try {
            Cache springs = RedisCacheManager.create(connections).getCache("springs");
            for (Cache cache : List.of(springs, first.cache("keys"))) {
                groups.forEach(group -> cache.put(group.get(0), groups.indexOf(group)));
                await().untilAsserted(() -> groups.forEach(group -> assertThat(group)
                        .as("in %s", cache)
                        .allSatisfy(
                                key -> assertThat(cache.get(key, Integer.class)).isEqualTo(groups.indexOf(group)))));
            }
        } finally {
            connections.destroy();
        }
    }

    @Test
    void argumentsThatOnlyPrintAlikeAreDifferentKeys() {
        List<Object> keys = List.of(
                new SimpleKey("a, b", "c"),
                new SimpleKey("a", "b, c"),
                new SimpleKey("a", "b", "c"),
                new SimpleKey("x", null),
                new SimpleKey("x", "null"),
                new SimpleKey("x", List.of()),
                new SimpleKey("x", List.of("")),
                new SimpleKey("x", "[]"),
                List.of("p,q"),
                List.of("p", "q"));

        assertThat(keys)
                .map(key -> rows.read(key, () -> UUID.randomUUID().toString()))
                .doesNotHaveDuplicates();
    }

    @Test
    void anObjectCountsByItsFieldsAndOneThatSpringRefusesIsRefused() {
        rows.read(new SimpleKey(new Unstable(1, "acme"), 5), () -> "value");

        assertThat(second.bean(Rows.class).read(new SimpleKey(new Unstable(1, "acme"), 5L), Callers::notCalled))
                .isEqualTo("value");
        assertThatThrownBy(() -> rows.read(new Items(), Callers::notCalled))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("no value identity");
    }

    static class Paging {
        Integer page;
    }

    /** As Lombok writes a subclass by default: neither equals nor toString sees the page. */
    static final class Search extends Paging {
        final String word;

        Search(String word, Integer page) {
            this.word = word;
            this.page = page;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Search search && search.word.equals(word);
        }

        @Override
        public int hashCode() {
            return word.hashCode();
        }

        @Override
        public String toString() {
            return "Search(word=" + word + ")";
        }
    }

    @Test
    void keysThatPrintAlikeShareTheirEvictionsAndNeverTheirValues() {
        Rows others = second.bean(Rows.class);
        rows.read(new Search("tea", null), () -> "all");
        rows.read(new Search("tea", 1), () -> "one");
        assertThat(others.read(new Search("tea", 2), () -> "two")).isEqualTo("two");
        assertThat(others.read(new Search("tea", 1), Callers::notCalled)).isEqualTo("one");
        assertThat(rows.read(new Search("tea", null), Callers::notCalled)).isEqualTo("all");

        rows.change("Search(word=tea)", () -> {});
        assertThat(rows.read(new Search("tea", null), () -> "new")).isEqualTo("new");
        await().until(() -> others.read(new Search("tea", 1), () -> "newer").equals("newer"));
    }

    /** As Lombok writes it: equals leaves a transient field out, and toString does not. */
    static final class Filter {
        final String word = "tea";
        final transient String tenant;

        Filter(String tenant) {
            this.tenant = tenant;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Filter filter && word.equals(filter.word);
        }

        @Override
        public int hashCode() {
            return word.hashCode();
        }

        @Override
        public String toString() {
            return "Filter(word=" + word + ", tenant=" + tenant + ")";
        }
    }

    @SuppressWarnings("serial")
    static final class Params extends HashMap<String, Object> {
        final int page;

        Params(int page) {
            this.page = page;
        }

        @Override
        public String toString() {
            return "Params(page=" + page + ")";
        }
    }

    record Ordering(Map<String, String> columns) {}

    private static Map<String, String> ascending(String first, String second) {
        Map<String, String> columns = new LinkedHashMap<>();
        columns.put(first, "asc");
        columns.put(second, "asc");
        return columns;
    }

    private static List<Object> equalKeysThatPrintDifferently() {
        return List.of(
                new Filter("acme"),
                new Filter("globex"),
                new SimpleKey(7, new Params(1)),
                new SimpleKey(7, new Params(2)),
                ascending("name", "age"),
                ascending("age", "name"),
                new Ordering(ascending("name", "age")),
                new Ordering(ascending("age", "name")),
                new LinkedHashSet<>(List.of(71, 73)),
                new LinkedHashSet<>(List.of(73, 71)));
    }

    @Test
    void keysThatSpringsRedisCacheTellsApartNeverShareAValue() {
        List<String> values = equalKeysThatPrintDifferently().stream()
                .map(key -> rows.read(key, () -> UUID.randomUUID().toString()))
                .toList();

        assertThat(values).doesNotHaveDuplicates();
        assertThat(equalKeysThatPrintDifferently())
                .map(key -> second.bean(Rows.class).read(key, Callers::notCalled))
                .isEqualTo(values);

        rows.change(Set.of(71, 73), () -> {});
        assertThat(rows.read(new LinkedHashSet<>(List.of(73, 71)), () -> "new")).isEqualTo("new");
    }

    record Job(List<Runnable> steps) {}

    static class Jobs {
        @Cacheable(cacheNames = "jobs", key = "#id")
        public Job job(int id) {
            return new Job(List.of(() -> {}));
        }

        @Cacheable(cacheNames = "texts", key = "#length")
        public String text(int length) {
            return "x".repeat(length);
        }

        @CachePut(cacheNames = "threads", key = "#id")
        public Thread thread(int id) {
            return Thread.currentThread();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aValueThatCannotBeStoredIsReturnedCountedAndLoggedOnceWithItsFix(CapturedOutput output) {
        try (Node node = Node.lean(redis.uri(), List.of(Jobs.class), "seawall.caches.texts.max-value-bytes=10B")) {
            Jobs jobs = node.bean(Jobs.class);
            assertThat(jobs.job(1)).isNotSameAs(jobs.job(1));
            assertThat(jobs.text(20)).hasSize(20);
            assertThat(jobs.thread(1)).isSameAs(Thread.currentThread());

            assertThat(node.stats("jobs").uncacheableValues()).isEqualTo(2);
            assertThat(output.getAll().lines().filter(line -> line.contains("does not store")))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("'jobs'", "Jobs.job", "Job.steps[]", "lambda"),
                            line -> assertThat(line).contains("Jobs.text", "seawall.caches.texts.max-value-bytes"),
                            line -> assertThat(line).contains("Jobs.thread", "java.lang.Thread"));
        }
    }

    @Test
    void theTextOfAKeyInRedisIsFixed() {
        rows.read(42L, () -> "value");
        rows.read(new SimpleKey("acme", 42), () -> "value");

        assertThat(redis.call("EXISTS", "app:rows:42", "app:rows:SimpleKey%20%5Bacme%2C%2042%5D"))
                .isEqualTo(2L);
    }
}
