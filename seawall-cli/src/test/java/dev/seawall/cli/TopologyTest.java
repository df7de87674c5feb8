package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.seawall.Consistency;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TopologyTest {
    @Test
    void underSentinel() {
        try (RedisSentinel sentinel = RedisSentinel.start(1, "secret")) {
            String uri = sentinel.uri();
            sentinel.servers().forEach(TopologyTest::followTheManual);
            assertThat(Run.on(uri, "doctor", "--json").ended(0).concerns()).isEmpty();
            assertEveryCommandWorks(uri);

            sentinel.sentinels().forEach(one -> Manual.addUser(one, "watcher", "its own", List.of("+@all")));
            Function<String, Run> asWatcher = password -> Run.with(
                    Map.of(Target.URI, uri, Target.SENTINEL_USER, "watcher", Target.SENTINEL_PASSWORD, password),
                    "",
                    "doctor");
            asWatcher.apply("its own").ended(0);
            assertThat(asWatcher.apply("wrong").ended(3).words()).contains("Sentinel at", "wrong credentials");

            RedisServer replica = sentinel.replicas().get(0);
            String direct = replica.uri().replace("//", "//:secret@");
            assertThat(Run.on(direct, "doctor").ended(1).words()).contains("It is a replica");
            assertThat(Run.on(sentinel.sentinels().get(0).uri(), "doctor")
                            .ended(3)
                            .words())
                    .contains("it is a Sentinel");

            replica.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
            sentinel.servers().forEach(server -> server.call("CONFIG", "SET", "appendonly", "yes"));
            sentinel.sentinels()
                    .forEach(one -> one.call("SENTINEL", "SET", sentinel.name(), "down-after-milliseconds", "30000"));
            Run bad = Run.on(uri.replaceFirst(",.*?(?=[/#])", ""), "doctor", "--json", "--atomics");

            assertThat(bad.ended(1).concerns())
                    .containsExactly("fail eviction", "warn sentinel", "warn sentinel", "warn replicas");
            assertThat(bad.json().at("/findings/0/servers/0").asText()).endsWith(":" + replica.port());
            assertThat(bad.words()).contains("lists 1 of 3", "over 30 s", "min-replicas-to-write");
        }
    }

    @Test
    void inACluster() {
        try (RedisCluster cluster = RedisCluster.start(3, 1)) {
            String uri = cluster.primaries().get(0).uri();
            cluster.servers().forEach(TopologyTest::followTheManual);
            cluster.servers().forEach(server -> server.call("CONFIG", "SET", "cluster-require-full-coverage", "no"));
            Run good = Run.on(uri, "doctor", "--json").ended(0);
            assertThat(good.concerns()).isEmpty();
            assertThat(good.json().get("replicas")).hasSize(3);
            assertEveryCommandWorks(uri);

            RedisServer first = cluster.primaries().get(0);
            RedisServer second = cluster.primaries().get(1);
            cluster.replicasOf(first).get(0).kill();
            first.call("CONFIG", "SET", "cluster-require-full-coverage", "yes");
            first.call("CONFIG", "SET", "cluster-node-timeout", "15000");
            second.call("ACL", "SETUSER", "default", "-hsetnx", "-asking");
            Run bad = Run.on(cluster.uri(), "doctor", "--json").ended(1);

            assertThat(bad.concerns())
                    .containsExactly("fail acl", "warn connection", "warn replicas", "warn cluster", "warn cluster");
            assertThat(bad.words()).contains("Add +asking +hsetnx");

            second.call("ACL", "SETUSER", "default", "+@all");
            assertHealthyShardsServe(cluster);
        }
    }

    private static void assertHealthyShardsServe(RedisCluster cluster) {
        RedisServer needed = cluster.ownerOf(cluster.slotOf("shop::generations"));
        RedisServer lost = cluster.primaries().stream()
                .filter(primary -> !primary.equals(needed))
                .findFirst()
                .orElseThrow();
        Function<RedisServer, String> keyOn = primary -> IntStream.range(0, 20)
                .mapToObj(String::valueOf)
                .filter(key ->
                        cluster.ownerOf(cluster.slotOf("shop:names:" + key)).equals(primary))
                .findFirst()
                .orElseThrow();
        String reachable = keyOn.apply(needed);
        String unreachable = keyOn.apply(lost);
        cluster.servers().stream()
                .filter(RedisServer::isRunning)
                .forEach(server -> server.call("CONFIG", "SET", "cluster-node-timeout", "60000"));
        lost.kill();

        Run.on(needed.uri(), "invalidate", "names", reachable).ended(0);
        assertThat(Run.on(needed.uri(), "invalidate", "names", unreachable)
                        .ended(3)
                        .words())
                .contains("did not confirm", ":" + lost.port());
        assertThat(Run.on(needed.uri(), "doctor", "--json").ended(1).concerns()).contains("fail connection");
    }

    private static void followTheManual(RedisServer server) {
        String[] settings = Manual.settings();
        for (int i = 0; i < settings.length; i += 2) {
            server.call("CONFIG", "SET", settings[i].substring(2), settings[i + 1]);
        }
    }

    private static void assertEveryCommandWorks(String uri) {
        try (Seawall node = Run.node(uri)) {
            AtomicReference<String> row = new AtomicReference<>("old");
            SeawallCache<Long, String> cache = node.cache("names", Long.class, String.class)
                    .consistency(Consistency.STRONG)
                    .build(id -> row.get());
            List<Long> ids = LongStream.range(0, 20).boxed().toList();
            cache.getAll(ids);
            row.set("new");

            assertThat(Run.on(uri, "memory", "--json")
                            .json()
                            .findParent("cache")
                            .get("keys")
                            .asLong())
                    .isEqualTo(20);
            assertThat(Run.on(uri, "inspect", "names", "7").words()).contains("State value.");
            JsonNode invalidated = Run.on(
                            uri,
                            Stream.concat(
                                            Stream.of("invalidate", "--json", "names"),
                                            ids.stream().map(String::valueOf))
                                    .toArray(String[]::new))
                    .json();
            assertThat(invalidated.get("found").asLong()).isEqualTo(20);
            assertThat(cache.getAll(ids).values()).containsOnly("new");
            Run.on(uri, "mode", "bypass", "--fleet").ended(0);
            await().until(() -> cache.stats().mode() == Mode.BYPASS);
        }
    }
}
