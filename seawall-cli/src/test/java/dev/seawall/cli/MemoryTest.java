package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisExtension;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RedisExtension.class)
class MemoryTest {
    private final RedisServer redis;

    MemoryTest(RedisServer redis) {
        this.redis = redis;
    }

    @Test
    void aFullScanAgreesWithRedis() {
        try (Seawall node = Run.node(redis.uri())) {
            SeawallCache<Long, String> names =
                    node.cache("user:names", Long.class, String.class).build(id -> "secret" + id);
            LongStream.range(10, 60).forEach(names::get);
            node.counter("visits").add(1);
        }
        redis.call("SET", "other:user%3Anames:1", "x");

        Run run = Run.on(redis.uri(), "memory", "--json").ended(0);

        JsonNode names = run.json().at("/owners/0");
        assertThat(run.json().get("complete").asBoolean()).isTrue();
        assertThat(names.get("cache").asText()).isEqualTo("user:names");
        assertThat(names.get("keys").asLong()).isEqualTo(50);
        assertThat(names.get("keyBytes").asLong()).isEqualTo(50L * "shop:user%3Anames:10".length());
        assertThat(names.get("valueBytes").asLong()).isEqualTo(sumOverNames("STRLEN"));
        assertThat(names.get("memoryBytes").asLong()).isEqualTo(sumOverNames("MEMORY", "USAGE"));
        assertThat(names.at("/biggest/0/key").asText()).isEqualTo("shop:user%3Anames:10");
        assertThat(run.json().findValuesAsText("kind")).contains("counters", "bookkeeping");
        assertThat(run.json().get("advice")).isEmpty();
        assertThat(run.out()).doesNotContain("secret");
    }

    @Test
    void aSampleEstimatesTheWholeAtItsPace() {
        fill("shop:small:", 12_000, 1, "300000 + i * 7");
        fill("other:", 12_000, 1, "300000");
        long start = System.nanoTime();

        JsonNode report = Run.on(redis.uri(), "memory", "--json", "--sample", "4000", "--rate", "8000")
                .json();

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(450));
        assertThat(report.get("complete").asBoolean()).isFalse();
        assertThat(report.get("scanned").asLong()).isBetween(4000L, 4400L);
        assertThat(report.at("/owners/0/keys").asLong()).isBetween(10_500L, 13_500L);
        assertThat(report.findValuesAsText("rule")).containsExactly("small-entries");
    }

    @Test
    void adviceFollowsFromTheFigures() {
        fill("shop:long:" + "k".repeat(110), 900, 10, "300000 + i * 100");
        fill("shop:large:", 1, 600_000, "300000");
        fill("shop:wave:", 300, 10, "300000");
        redis.call("SET", "shop:stray:1", "x");

        JsonNode advice = Run.on(redis.uri(), "memory", "--json").json().get("advice");

        assertThat(advice.valueStream()
                        .map(one -> one.get("cache").asText() + " "
                                + one.get("rule").asText()))
                .containsExactly(
                        "large large-values", "large big-key", "long long-keys", "wave expiry-wave", "stray no-expiry");
    }

    @Test
    void aKeyCannotControlTheTerminal() {
        String hostile = "\u001B]0;title\u0007\u009B2J\u202E\r\n\u007F";
        redis.call("SET", "shop:" + hostile + ":" + hostile, "x");

        Run text = Run.on(redis.uri(), "memory").ended(0);
        Run json = Run.on(redis.uri(), "memory", "--json").ended(0);

        assertThat((text.out() + json.out()).lines()).allMatch(line -> line.matches("[ -~]*"));
        assertThat(text.out()).contains("\\u001B]0;title\\u0007\\u009B2J\\u202E\\u000D\\u000A\\u007F");
        assertThat(json.json().at("/owners/0/cache").asText()).isEqualTo(hostile);
    }

    @Test
    void refusedCommandsAreNamed() {
        fill("shop:names:", 3, 10, "300000");
        redis.call("ACL", "SETUSER", "default", "-memory", "-object", "-info", "-config");
        assertThat(Run.on(redis.uri(), "memory").ended(0).words())
                .contains("takes 66 B", "refuses MEMORY USAGE and OBJECT ENCODING");

        redis.call("ACL", "SETUSER", "default", "-scan");
        assertThat(Run.on(redis.uri(), "memory").ended(3).words()).contains("refuses SCAN");
    }

    private void fill(String prefix, int keys, int bytes, String ttl) {
        String script = "for i = 1, %d do redis.call('SET', ARGV[1] .. i, ('x'):rep(%d), 'PX', %s) end";
        redis.call("EVAL", script.formatted(keys, bytes, ttl), "0", prefix);
    }

    private long sumOverNames(String... command) {
        return LongStream.range(10, 60)
                .map(id -> (Long) redis.call(Stream.concat(Stream.of(command), Stream.of("shop:user%3Anames:" + id))
                        .toArray(String[]::new)))
                .sum();
    }
}
