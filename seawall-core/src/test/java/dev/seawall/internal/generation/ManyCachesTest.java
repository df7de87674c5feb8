package dev.seawall.internal.generation;

import static dev.seawall.support.Fleet.awaitHeartbeat;
import static dev.seawall.support.TwoNodes.patient;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A generations hash that is large enough to log its declarations. */
class ManyCachesTest {
    private static final String HASH = "seawall::generations";

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    void tenTimesTheCachesTakeTenTimesTheTraffic() {
        long few = trafficOfBuilding(100);
        long many = trafficOfBuilding(1_000);

        assertThat(many).isLessThan(20 * few);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClearBetweenTwoDeclarationsIsSeen(boolean byReleasedNode) {
        FaultProxy link = fleet.link();
        Seawall reader = fleet.node(patient(Seawall.builder().redis(link.uri())));
        Seawall writer = node("seawall");
        SeawallCache<Long, String> written = buildAndUse(writer, 40).get(0);
        SeawallCache<Long, String> read = used(cache(reader, 0).build());
        used(cache(reader, 41).build());

        link.holdReplies();
        if (byReleasedNode) {
            String clear = "redis.call('HDEL', KEYS[1], '') redis.call('HSET', KEYS[1], 'c:tenant-0', ARGV[1])";
            fleet.redis().call("EVAL", clear, "1", HASH, "00000000000000ff:1");
        } else {
            written.clear();
        }
        used(cache(writer, 42).build());
        link.restore();
        used(cache(reader, 43).build());

        assertThat(read.get(1L, id -> "new")).isEqualTo("new");
    }

    @Test
    void aFieldThatIsSetByHandIsSeenAtOnce() {
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(patient(ticker.drive(fleet.builder())));
        SeawallCache<Long, String> cache = buildAndUse(node, 40).get(0);
        ticker.stop();

        fleet.redis().call("HSET", HASH, "m:tenant-0", "1:bypass");

        await().until(() -> cache.stats().mode() == Mode.BYPASS);
        ticker.resume();
    }

    @Test
    void aWriterWaitsOutAWindowThatItKnowsFromTheLog() {
        Duration window = ofMillis(300);
        Seawall writer = node("seawall");
        SeawallCache<Long, String> written = buildAndUse(writer, 40).get(0);
        Seawall reader = node("seawall");
        used(cache(reader, 0)
                .consistency(Consistency.STRONG)
                .maxStaleness(window)
                .build());
        used(cache(writer, 40).build());

        long began = System.nanoTime();
        written.invalidate(1L);

        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(window);
    }

    @Test
    void everyWindowIsDeclaredAgainWhenTheHashIsLost() {
        buildAndUse(node("seawall"), 40);
        long fields = (Long) fleet.redis().call("HLEN", HASH);

        fleet.redis().call("DEL", HASH);

        await().until(() -> (Long) fleet.redis().call("HLEN", HASH) >= fields - 1);
    }

    @Test
    void aWindowIsRenewedBeforeItRunsOut() {
        buildAndUse(node("seawall"), 40);
        String field = new Window("tenant-0", Duration.ofSeconds(1), false).field();
        long until = Long.parseLong((String) fleet.redis().call("HGET", HASH, field));

        fleet.redis()
                .call("HSET", HASH, field, Long.toString(until - ofMinutes(4).toMillis()));

        await().until(() -> Long.parseLong((String) fleet.redis().call("HGET", HASH, field)) >= until);
    }

    /** A second node builds the same caches, and a third only follows the hash. */
    private long trafficOfBuilding(int count) {
        List<Seawall> nodes = List.of(node("of-" + count), node("of-" + count), node("of-" + count));
        long before = traffic();
        for (int i = 0; i < count; i++) {
            used(cache(nodes.get(0), i).build());
            used(cache(nodes.get(1), i).build());
        }
        nodes.forEach(node -> awaitHeartbeat(node));
        long bytes = traffic() - before;
        assertThat((Long) fleet.redis().call("HLEN", "of-" + count + "::generations"))
                .isGreaterThan(2L * count);
        nodes.forEach(Seawall::close);
        return bytes;
    }

    private long traffic() {
        return fleet.info("total_net_input_bytes") + fleet.info("total_net_output_bytes");
    }

    private Seawall node(String namespace) {
        return fleet.node(patient(fleet.builder().namespace(namespace)));
    }

    private static SeawallCache.Builder<Long, String> cache(Seawall node, int number) {
        return node.cache("tenant-" + number, Long.class, String.class);
    }

    private static SeawallCache<Long, String> used(SeawallCache<Long, String> cache) {
        assertThat(cache.get(1L, id -> "old")).isEqualTo("old");
        return cache;
    }

    private static List<SeawallCache<Long, String>> buildAndUse(Seawall node, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> used(cache(node, i).build()))
                .toList();
    }
}
