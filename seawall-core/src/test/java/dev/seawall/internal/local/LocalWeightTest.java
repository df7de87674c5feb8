package dev.seawall.internal.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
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
    void aMutableValueCountsItsTemplateFromItsFirstLocalHit() {
        SeawallCache<Long, List<Date>> cache = dates(fleet.node());
        cache.get(1L);
        await().until(() -> cache.stats().localBytes() > 0);
        assertThat(cache.stats().localBytes()).isLessThan(5_000);

        assertThat(cache.get(1L)).hasSize(1000);

        await().until(() -> cache.stats().localBytes() > 80_000);
    }

    @Test
    void aPinsLookAtItsCopyIsNoHit() {
        Ticker ticker = new Ticker();
        Seawall node = fleet.node(ticker.drive(fleet.builder()));
        SeawallCache<Long, List<Date>> cache = dates(node);
        cache.pin(1L);
        ticker.advanceUntil(Duration.ofMillis(100), () -> cache.stats().localEntries() == 1);

        for (int look = 0; look < 3; look++) {
            ticker.advanceToHeartbeat(Duration.ofMillis(250), node);
        }

        assertThat(cache.stats().localBytes()).isLessThan(5_000);
    }

    @SuppressWarnings("JavaUtilDate")
    private static SeawallCache<Long, List<Date>> dates(Seawall node) {
        return node.cache("dates", new TypeToken<Long>() {}, new TypeToken<List<Date>>() {})
                .maxStaleness(Duration.ofMinutes(1))
                .build(id -> new ArrayList<>(
                        Stream.generate(() -> new Date(0)).limit(1000).toList()));
    }
}
