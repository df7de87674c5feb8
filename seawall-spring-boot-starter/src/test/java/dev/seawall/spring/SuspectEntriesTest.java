package dev.seawall.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.annotation.Cacheable;

/** After a node has died, the calls of a method reload the entries that may have missed its writes. */
class SuspectEntriesTest {
    static class Methods {
        private volatile String row = "old";

        public void changeRow(String value) {
            row = value;
        }

        @Cacheable("one")
        public String inOneCache(String id) {
            return row;
        }

        @Cacheable("timed")
        @CacheTtl("30s")
        public String withItsOwnTtl(String id) {
            return row;
        }

        @Cacheable({"near", "far"})
        public String inTwoCaches(String id) {
            return row;
        }

        @Cacheable({"near", "far"})
        public CompletableFuture<String> laterInTwoCaches(String id) {
            return completedFuture(row);
        }
    }

    @Test
    void everyKindOfMethodMendsItsEntry() {
        try (RedisServer redis = RedisServer.start();
                Node node = Node.lean(redis.uri(), List.of(Methods.class))) {
            Methods methods = node.bean(Methods.class);
            List<Supplier<String>> calls = List.of(
                    () -> methods.inOneCache("a"),
                    () -> methods.withItsOwnTtl("b"),
                    () -> methods.inTwoCaches("c"),
                    () -> methods.inTwoCaches("in the second only"),
                    () -> methods.laterInTwoCaches("d").join());
            assertThat(calls).map(Supplier::get).containsOnly("old");
            node.cache("near").evict("in the second only");
            node.awaitIdle();
            methods.changeRow("new");
            assertThat(calls).map(Supplier::get).containsOnly("old");

            suspect(redis);

            await().untilAsserted(() -> assertThat(calls).map(Supplier::get).containsOnly("new"));
            node.awaitIdle();
            assertThat(node.cache("far").get("c", String.class)).isEqualTo("new");
            assertThat(node.cache("near").get("in the second only")).isNull();
        }
    }

    @Test
    void theLoadersOfTheCacheInterfaceMendAnEntryThatAMethodStored() {
        try (RedisServer redis = RedisServer.start();
                Node node = Node.lean(redis.uri(), List.of(Methods.class))) {
            Cache cache = node.cache("one");
            List.of("a", "b").forEach(node.bean(Methods.class)::inOneCache);
            cache.put("code", "1234");
            node.awaitIdle();
            List<Supplier<Object>> calls = List.of(
                    () -> cache.get("a", () -> "new"),
                    () -> cache.retrieve("b", () -> completedFuture(List.of("new")))
                            .join());
            assertThat(calls).map(Supplier::get).containsOnly("old");

            suspect(redis);

            await().untilAsserted(() -> assertThat(calls).map(Supplier::get).containsExactly("new", List.of("new")));
            await().until(() -> !"old".equals(cache.get("a", String.class)));
            // With no loader, a value may exist nowhere else.
            assertThat(cache.get("code", String.class)).isEqualTo("1234");
        }
    }

    private static void suspect(RedisServer redis) {
        String members = (String) ((List<?>) redis.call("KEYS", "*::members")).get(0);
        redis.call("HSET", members, "suspicion", (System.currentTimeMillis() + 50) + " a node died");
    }
}
