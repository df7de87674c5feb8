package dev.seawall.internal.generation;

import static dev.seawall.support.Fleet.keyOf;
import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.OpenTransaction;
import dev.seawall.support.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A read creates the tags of its key. If nothing comes to be stored under them, they go within a second. */
class NewTagTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Table table = new Table().with(1, "one");

    @Test
    void itGoesAfterADeclinedLoad() {
        Seawall node = fleet.node();

        tagged(node).build().get(1L, id -> {
            node.currentLoad().doNotCache();
            return "private";
        });

        assertGoesSoon();
    }

    @Test
    void itGoesAfterAnUncacheableValue() {
        SeawallCache<Long, String> cache =
                tagged(fleet.node()).maxValueBytes(1024).build(id -> "x".repeat(2000));

        cache.get(1L);

        assertThat(cache.stats().uncacheableValues()).isOne();
        assertGoesSoon();
    }

    @Test
    void itGoesAfterARefusedFill() {
        SeawallCache<Long, String> cache = tagged(fleet.node()).build(id -> {
            fleet.redis().call("DEL", keyOf(id));
            return "overtaken";
        });

        cache.get(1L);

        await().until(() -> cache.stats().refusedFills() == 1);
        assertGoesSoon();
    }

    @ParameterizedTest
    @ValueSource(strings = {"transaction", "warm-up"})
    void itGoesAfterAReadOfAKeyThatIsBeingWritten(String read) {
        OpenTransaction transaction = new OpenTransaction();
        SeawallCache<Long, String> cache =
                tagged(fleet.node(fleet.builder().transactions(transaction))).build(table);

        rows(fleet.node()).build().write(1L, () -> {
            if (read.equals("transaction")) {
                transaction.begin();
                cache.get(1L);
                transaction.end(true);
            } else {
                cache.warmUp(Stream.of(1L));
            }
        });

        assertGoesSoon();
    }

    @Test
    void itStaysForASlowLoad() {
        SeawallCache<Long, String> cache = tagged(fleet.node()).build(table);
        cache.getIfPresent(1L);
        Hold hold = table.holdNextLoad();
        CompletableFuture<String> loading = cache.getAsync(1L);
        hold.awaitReached();

        Fleet.letRedisClockRun(ofMillis(1100));
        hold.release();
        loading.join();

        assertThat(cache.get(1L)).isEqualTo("one");
        assertThat(table.loads()).isOne();
    }

    /** Well within the minute that a new tag is given. */
    private void assertGoesSoon() {
        await().untilAsserted(() -> assertThat((Long) fleet.redis().call("PTTL", "seawall::tag:new"))
                .isLessThanOrEqualTo(1000));
    }

    private static SeawallCache.Builder<Long, String> tagged(Seawall node) {
        return rows(node).tags(id -> List.of("new"));
    }
}
