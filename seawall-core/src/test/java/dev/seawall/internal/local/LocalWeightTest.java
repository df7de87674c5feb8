package dev.seawall.internal.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.support.Fleet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalWeightTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @Test
    @SuppressWarnings("JavaUtilDate")
    void aMutableValueCountsItsTemplateFromItsFirstLocalHit() {
        SeawallCache<Long, List<Date>> cache = fleet.node()
                .cache("dates", new TypeToken<Long>() {}, new TypeToken<List<Date>>() {})
                .maxStaleness(Duration.ofMinutes(1))
                .build(id -> new ArrayList<>(
                        Stream.generate(() -> new Date(0)).limit(1000).toList()));
        cache.get(1L);
        await().until(() -> cache.stats().localBytes() > 0);
        assertThat(cache.stats().localBytes()).isLessThan(5_000);

        assertThat(cache.get(1L)).hasSize(1000);

        await().until(() -> cache.stats().localBytes() > 80_000);
    }
}
