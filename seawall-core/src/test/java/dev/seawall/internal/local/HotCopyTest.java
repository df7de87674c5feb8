package dev.seawall.internal.local;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy that was hit a moment ago is not checked anew. Redis is down or time stands, so that nothing else can end it. */
class HotCopyTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "old");

    @ParameterizedTest
    @ValueSource(strings = {"clear", "tag"})
    void aWriteOnItsOwnNodeEndsItAtOnce(String write) {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(link);
        SeawallCache<Long, String> cache =
                rows(node).maxStaleness(ofMinutes(5)).tags(id -> List.of("all")).build(table);
        link.refuse();
        awaitOutage(node);
        cache.get(1L);

        // Many times, since the sweep after a clear may get there first.
        for (int round = 0; round < 100; round++) {
            cache.get(1L);
            table.put(1, "version " + round);
            if (write.equals("clear")) {
                cache.clear();
            } else {
                node.invalidateTag("all");
            }
            assertThat(cache.get(1L)).isEqualTo("version " + round);
        }

        assertThat(cache.stats().localHits()).isEqualTo(100);
        link.restore();
        awaitRedis(node);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tag", "flush"})
    void aPushThatDoesNotNameItsKeyEndsItAtOnce(String change) {
        Seawall writer = fleet.node();
        Ticker ticker = new Ticker();
        SeawallCache<Long, String> cache = rows(fleet.node(ticker.drive(fleet.builder())))
                .maxStaleness(ofMinutes(5))
                .tags(id -> id == 1 ? List.of("first") : List.of())
                .build(table);
        cache.get(1L);
        ticker.stop();
        await().until(() -> cache.get(1L) != null && cache.stats().localHits() > 2);
        table.put(1, "new");

        if (change.equals("tag")) {
            writer.invalidateTag("first");
        } else {
            fleet.redis().call("FLUSHALL");
        }
        // The push comes before the reply to this.
        cache.getIfPresent(2L);

        assertThat(cache.get(1L)).isEqualTo("new");
        ticker.resume();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ttl", "window"})
    void itEndsOnTime(String bound) {
        FaultProxy link = fleet.link();
        link.refuse();
        Ticker ticker = new Ticker();
        Duration life = ofSeconds(1);
        SeawallCache<Long, String> cache = rows(fleet.node(
                        ticker.drive(Seawall.builder().redis(link.uri()))))
                .ttl(bound.equals("ttl") ? life : ofMinutes(5))
                .ttlJitter(0)
                .maxStaleness(bound.equals("window") ? life : ofMinutes(5))
                .build(table);
        ticker.stop();
        cache.get(1L);
        table.put(1, "new");

        ticker.advance(life.minusMillis(1));
        assertThat(cache.get(1L)).isEqualTo("old");
        ticker.advance(ofMillis(1));

        assertThat(cache.get(1L)).isEqualTo("new");
        ticker.resume();
    }
}
