package dev.seawall.spring;

import static dev.seawall.spring.TenantTest.tenant;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.spring.Goods.Item;
import dev.seawall.spring.internal.advice.IgnoredAnnotationsAutoConfiguration;
import dev.seawall.testkit.RedisServer;
import jakarta.annotation.PostConstruct;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** Seawall's own annotations at the start, and under other cache managers. */
class AnnotationSetupTest {
    static final RedisServer redis = RedisServer.start();

    @AfterAll
    static void stop() {
        redis.close();
    }

    /** A local node, which starts faster. */
    static Node start(List<Class<?>> beans, String... properties) {
        return Node.lean(
                redis.uri(),
                beans,
                Stream.concat(Stream.of("seawall.local=true"), Stream.of(properties))
                        .toArray(String[]::new));
    }

    @AfterEach
    void forgetTenant() {
        tenant.remove();
    }

    @Lazy
    static class NoCollection {
        @CacheableEach("c")
        public List<Item> wrong(long id) {
            return List.of();
        }
    }

    static class SortedKeys {
        @CacheableEach("c")
        public List<Item> wrong(SortedSet<Long> ids) {
            return List.of();
        }
    }

    static class TwoCollections {
        @CacheEvictEach("c")
        public void wrong(List<Long> ids, List<String> names) {}
    }

    static class NoRows {
        @CacheableEach("c")
        public int wrong(List<Long> ids) {
            return 0;
        }
    }

    static class NoId {
        @CacheableEach("c")
        public List<Item> wrong(List<String> names) {
            return List.of();
        }
    }

    static class IdsOfSomethingElse {
        @CacheableEach("c")
        public List<Item> wrong(List<Long> shopIds) {
            return List.of();
        }
    }

    static class UntaggedPut {
        @Cacheable("c")
        @CacheTags("#result")
        public String read(long id) {
            return "";
        }

        @CachePut("c")
        public String wrong(long id) {
            return "";
        }
    }

    static class OtherMapKeys {
        @CacheableEach("c")
        public Map<String, Item> wrong(List<Long> ids) {
            return Map.of();
        }
    }

    static class OneKeyForAll {
        @CacheableEach(cacheNames = "c", key = "#ids")
        public List<Item> wrong(List<Long> ids) {
            return List.of();
        }
    }

    static class WithAnother {
        @CacheableEach("c")
        @CacheEvict("d")
        public List<Item> wrong(List<Long> ids) {
            return List.of();
        }
    }

    static class EvictionOfOtherKeys {
        @Cacheable("c")
        public String read(String language, long id) {
            return "";
        }

        @CacheEvictEach("c")
        public void wrong(String language, List<Long> ids) {}
    }

    static class TtlOfNothing {
        @CacheTtl("1m")
        public void wrong() {}
    }

    static class TtlWithoutUnit {
        @Cacheable("c")
        @CacheTtl("30")
        public void wrong() {}
    }

    static class UnsetTtl {
        @Cacheable("c")
        @CacheTtl("${unset}")
        public void wrong() {}
    }

    static class MisspeltParameter {
        @EvictTags("'shop:' + #shopid")
        public void wrong(long shopId) {}
    }

    static class UnquotedTag {
        @EvictTags("catalog")
        public void wrong() {}
    }

    static class UnquotedWords {
        @EvictTags("all-products")
        public void wrong() {}
    }

    static class MisspeltCondition {
        @CacheEvictEach(cacheNames = "c", condition = "#idz != null")
        public void wrong(List<Long> ids) {}
    }

    static class ResultOfVoid {
        @CacheEvictEach(cacheNames = "c", elements = "#result")
        public void wrong() {}
    }

    static class OneElement {
        @CacheEvictEach(cacheNames = "c", elements = "#id")
        public void wrong(long id) {}
    }

    static class NoCache {
        @CacheEvictEach
        public void wrong(List<Long> ids) {}
    }

    static class FinalMethod {
        @EvictTags("'all'")
        public final void wrong() {}
    }

    static class RowsAsKeys {
        @Cacheable("c")
        public Item read(long id) {
            return new Item(id, 0, "");
        }

        @CacheEvictEach("c")
        public void wrong(List<Item> items) {}
    }

    static class UntaggedPutOfASubtype {
        @Cacheable("c")
        @CacheTags("#result")
        public CharSequence read(long id) {
            return "";
        }

        @CachePut("c")
        public String wrong(long id) {
            return "";
        }
    }

    static class FoundBySomethingElse {
        @CacheableEach("c")
        public List<Item> findByShopIdIn(List<Long> ids) {
            return List.of();
        }
    }

    @Test
    void rowsAreNotMatchedByIdIfTheMethodIsNamedAfterAnotherProperty() {
        assertThatThrownBy(() -> start(List.of(FoundBySomethingElse.class), "logging.level.root=off")
                        .close())
                .hasMessageContaining("findByShopIdIn cannot match its rows");
    }

    static Stream<Arguments> misuses() {
        return Stream.of(
                Arguments.of(NoCollection.class, "needs a parameter that is a collection"),
                Arguments.of(SortedKeys.class, "takes its keys as a java.util.SortedSet"),
                Arguments.of(TwoCollections.class, "has several collections"),
                Arguments.of(NoRows.class, "returns int"),
                Arguments.of(NoId.class, "cannot match its rows"),
                Arguments.of(IdsOfSomethingElse.class, "cannot match its rows"),
                Arguments.of(UntaggedPut.class, "is missing"),
                Arguments.of(OtherMapKeys.class, "returns a Map whose keys"),
                Arguments.of(OneKeyForAll.class, "has a key without #element"),
                Arguments.of(WithAnother.class, "goes with @CacheTtl and @CacheTags only"),
                Arguments.of(EvictionOfOtherKeys.class, "evicts by the element alone"),
                Arguments.of(TtlOfNothing.class, "needs a @Cacheable"),
                Arguments.of(TtlWithoutUnit.class, "is not usable. '30' has no unit"),
                Arguments.of(UnsetTtl.class, "is not usable. '${unset}'"),
                Arguments.of(MisspeltParameter.class, "uses #shopid"),
                Arguments.of(UnquotedWords.class, "has \"all-products\". Put a text in single quotes"),
                Arguments.of(MisspeltCondition.class, "uses #idz"),
                Arguments.of(ResultOfVoid.class, "uses #result, but the method returns nothing"),
                Arguments.of(OneElement.class, "has elements that are a long"),
                Arguments.of(NoCache.class, "names no cache"),
                Arguments.of(FinalMethod.class, "has a cache annotation, but is private, static or final"),
                Arguments.of(RowsAsKeys.class, "takes the cached values themselves for keys"),
                Arguments.of(UntaggedPutOfASubtype.class, "is missing"),
                Arguments.of(UnquotedTag.class, "has \"catalog\". Put a text in single quotes"));
    }

    @ParameterizedTest
    @MethodSource("misuses")
    void aMisuseStopsTheStartAndNamesTheMethod(Class<?> bean, String problem) {
        assertThatThrownBy(() -> start(List.of(bean), "logging.level.root=off").close())
                .hasMessageContaining(bean.getName() + ".wrong " + problem);
    }

    static class Plans {
        static String version = "";

        @CacheableEach("plans")
        @CacheTags("'plan:' + #element")
        public Map<Long, String> plans(List<Long> ids) {
            return ids.stream().collect(toMap(id -> id, id -> tenant.get() + version));
        }

        @CacheableEach("plans")
        @CacheTags("'plan:' + #element")
        public CompletableFuture<Map<Long, String>> later(List<Long> ids) {
            return completedFuture(plans(ids));
        }

        @Cacheable("plans")
        public CharSequence untagged(long id) {
            return tenant.get() + version;
        }

        @Cacheable("plans")
        @CacheTtl("1m")
        public CharSequence timed(String id) {
            return version;
        }

        @CacheEvictEach("plans")
        public void change(List<Long> ids) {}

        @EvictTags("#tag")
        public void evict(String tag) {}
    }

    static class TenantManager {
        @Bean
        CacheManager cacheManager(SeawallCacheManager seawall) {
            return new CompositeCacheManager(seawall) {
                @Override
                public Cache getCache(String name) {
                    return super.getCache(name + "-" + tenant.get());
                }
            };
        }
    }

    static String planOf(String name, Plans plans) {
        tenant.set(name);
        return plans.plans(List.of(1L)).get(1L);
    }

    @Test
    void underAManagerThatAddsTheTenantKeysAreTheTenantsAndATagIsEveryones() {
        try (Node node = start(List.of(Plans.class, TenantManager.class, TenantTest.Tenants.class))) {
            Plans plans = node.bean(Plans.class);
            Plans.version = "1";
            assertThat(List.of(planOf("a", plans), planOf("b", plans))).containsExactly("a1", "b1");

            Plans.version = "2";
            plans.change(List.of(1L));
            assertThat(List.of(planOf("a", plans), planOf("b", plans))).containsExactly("a1", "b2");

            Plans.version = "3";
            plans.evict("plan:1");
            assertThat(List.of(planOf("a", plans), planOf("b", plans))).containsExactly("a3", "b3");

            assertThatThrownBy(() -> plans.later(List.of(2L)).join()).hasMessageContaining("Define a TaskDecorator");
        }
    }

    static class Later {
        @CacheableEach(cacheNames = "later", key = "#element")
        @CacheTags("@tenants.get()")
        public CompletableFuture<Map<Long, String>> read(List<Long> ids, Hold hold, String value) {
            return Callers.call(() -> hold.stopWith(Map.of(ids.get(0), value)));
        }
    }

    @Test
    void aTagGetsTheCallersThreadLocalsWhereverTheValueArrives() {
        try (Node node = start(List.of(
                Plans.class, Later.class, TenantManager.class, TenantTest.Tenants.class, TenantTest.Carrier.class))) {
            Later later = node.bean(Later.class);
            Hold hold = new Hold();
            tenant.set("a");
            CompletableFuture<Map<Long, String>> first = later.read(List.of(1L), hold, "old");
            hold.awaitReached();
            hold.release();
            first.join();
            node.awaitIdle();

            node.bean(Plans.class).evict("default");
            assertThat(later.read(List.of(1L), hold, "new").join()).containsValue("old");
            node.bean(Plans.class).evict("a");
            assertThat(later.read(List.of(1L), hold, "new").join()).containsValue("new");
        }
    }

    static class InMemory {
        @Bean
        CacheManager cacheManager() {
            return new ConcurrentMapCacheManager();
        }
    }

    @Test
    void anotherProvidersCacheGetsTheEvictionsAndNothingThatItCouldNotKeepRight() {
        try (Node node = start(List.of(Plans.class, InMemory.class), "spring.cache.type=simple")) {
            Plans plans = node.bean(Plans.class);
            Plans.version = "1";
            var unused = List.of(plans.untagged(1), plans.untagged(2), plans.timed("t"), plans.plans(List.of(3L)));

            Plans.version = "2";
            plans.change(List.of(1L));
            plans.evict("tag");

            assertThat(List.of(
                            plans.untagged(1),
                            plans.untagged(2),
                            plans.timed("t"),
                            plans.plans(List.of(3L)).get(3L)))
                    .containsExactly("default2", "default1", "2", "default2");
            assertThat(node.context().getBeanFactory().containsSingleton("seawall"))
                    .isFalse();
        }
    }

    static class BesideAnotherProvider {
        @Cacheable(cacheNames = "c", cacheManager = "seawallCacheManager", key = "#id")
        @CacheTags("'all'")
        public String read(long id, String value) {
            return value;
        }

        @EvictTags("'all'")
        public void evict() {}
    }

    @Test
    void aNodeThatMainlyCachesElsewhereEvictsTagsBeforeItsFirstRead() {
        List<Class<?>> beans = List.of(BesideAnotherProvider.class, InMemory.class);
        try (Node reader = Node.lean(redis.uri(), beans, "spring.cache.type=simple");
                Node writer = Node.lean(redis.uri(), beans, "spring.cache.type=simple")) {
            var unused = reader.bean(BesideAnotherProvider.class).read(1, "old");
            reader.awaitIdle();

            writer.bean(BesideAnotherProvider.class).evict();

            assertThat(writer.bean(BesideAnotherProvider.class).read(1, "new")).isEqualTo("new");
        }
    }

    @ImportAutoConfiguration(IgnoredAnnotationsAutoConfiguration.class)
    static class Checked {}

    @Test
    void withoutSeawallAnEvictionThatWouldBeIgnoredStopsTheStart() {
        assertThatThrownBy(() -> start(
                                List.of(Goods.class, InMemory.class, Checked.class),
                                "seawall.enabled=false",
                                "logging.level.root=off")
                        .close())
                .hasMessageContainingAll("Goods.", "Spring's own advice would ignore");
    }

    record Early(Plans plans) {
        static String seen = "";

        @PostConstruct
        void run() {
            Plans.version = "1";
            var unused = plans.plans(List.of(1L, 2L, 3L));
            Plans.version = "2";
            plans.change(List.of(1L));
            plans.evict("plan:2");
            seen = plans.plans(List.of(1L, 2L, 3L)).toString();
        }
    }

    @Test
    void theyWorkWhileBeansAreInitialized() {
        start(List.of(Plans.class, Early.class, Checked.class)).close();

        assertThat(Early.seen).isEqualTo("{1=default2, 2=default2, 3=default1}");
    }
}
