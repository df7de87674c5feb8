package dev.seawall.internal.entry;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that meets what a later version has stored, as during an upgrade or after a rollback. */
class NewerFormatTest {
    @RegisterExtension
    final Logs log = new Logs();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @ParameterizedTest
    @ValueSource(strings = {"seawall::generations", "seawall::members"})
    void aNodeLeavesTheHashAloneServesNothingFromRedisAndStillInvalidates(String hash) {
        Ticker ticker = new Ticker();
        RedisServer redis = fleet.redis();
        Table table = new Table();
        table.put(1, "old");
        table.put(2, "old");
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, String> cache = rows(node).maxStaleness(ofMillis(50)).build(table);
        cache.getAll(List.of(1L, 2L));
        await().until(() -> cache.stats().loads() > 0 && node.stats().heldLeases() == 0);
        Object entry = redis.call("GET", keyOf(2));

        redis.call("EVAL", "redis.call('DEL', KEYS[1]) redis.call('HSET', KEYS[1], 'format', '2')", "1", hash);
        awaitOutage(node);
        table.put(1, "cleared in a way that only the later version knows");
        ticker.advance(ofMillis(50));

        assertThat(cache.get(1L)).isEqualTo(table.row(1));
        cache.invalidate(2L);
        assertThat(redis.call("GET", keyOf(2))).isNotEqualTo(entry);
        cache.clear();
        assertThat(redis.call("HGETALL", hash)).isEqualTo(List.of("format", "2"));
        assertThat(log.with("newer format")).hasSize(1);

        redis.call("DEL", hash);
        awaitRedis(node);
        assertThat(cache.get(1L)).isEqualTo(table.row(1));
    }
}
