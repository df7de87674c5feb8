package dev.seawall;

import static dev.seawall.Fleet.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A read creates the tags of its key. If nothing comes to be stored under them, they go within a second. */
class NewTagTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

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

    /** Well within the minute that a new tag is given. */
    private void assertGoesSoon() {
        await().untilAsserted(() -> assertThat((Long) fleet.redis().call("PTTL", "seawall::tag:new"))
                .isLessThanOrEqualTo(1000));
    }

    private static SeawallCache.Builder<Long, String> tagged(Seawall node) {
        return rows(node).tags(id -> List.of("new"));
    }
}
