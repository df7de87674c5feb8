package dev.seawall.internal.gate;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Ticker;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A key whose query times out, among the other keys of bulk loads. */
class BadKeyInBulkTest {
    private static final long BAD = 0;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    private final Ticker ticker = new Ticker();
    private final List<List<Long>> failedLoads = new CopyOnWriteArrayList<>();
    private final SeawallCache<Long, String> cache = rows(fleet.node(ticker.drive(fleet.builder())))
            .bulkLoader(this::load)
            .fallback(id -> "fallback")
            .build();
    private volatile boolean databaseIsDown;

    @Test
    void amongEverDifferentKeysItIsHeldBackAlone() {
        ticker.stop();
        for (long call = 1; call <= 30; call++) {
            Map<Long, String> rows = cache.getAll(List.of(BAD, call, 100 + call));

            assertThat(rows.get(BAD)).isEqualTo("fallback");
            assertThat(rows.get(call)).isEqualTo(call <= 2 ? "fallback" : "row");
        }

        assertThat(failedLoads).map(List::size).containsExactly(3, 3, 1);
        assertThat(cache.stats().breakerOpen()).isFalse();
    }

    @Test
    void keysThatAlwaysComeWithItAreClearedByHalves() {
        List<Long> keys = LongStream.range(0, 64).boxed().toList();

        for (int call = 0; call < 14; call++) {
            cache.getAll(keys);
            ticker.advance(ofMillis(1_001));
        }

        assertThat(cache.getAll(keys).values()).containsOnlyOnce("fallback");
        assertThat(failedLoads).last().isEqualTo(List.of(BAD));
    }

    @Test
    void aDatabaseThatIsDownGetsOneFailingLoadForEachCallAndOpensTheBreaker() {
        ticker.stop();
        databaseIsDown = true;

        for (long call = 1; call <= 30; call++) {
            cache.getAll(List.of(1L, 2L, 100 + call));
        }

        assertThat(failedLoads).hasSize(10);
        assertThat(cache.stats().breakerOpen()).isTrue();
    }

    @Test
    void oneCallClearsEverySuspectOnceTheDatabaseIsBack() {
        List<Long> keys = LongStream.range(1, 65).boxed().toList();
        databaseIsDown = true;
        for (int call = 0; call < 8; call++) {
            cache.getAll(keys);
        }

        databaseIsDown = false;
        ticker.advance(ofMillis(1_001));

        assertThat(cache.getAll(keys).values()).containsOnly("row");
    }

    private Map<Long, String> load(Collection<? extends Long> ids) throws TimeoutException {
        if (databaseIsDown || ids.contains(BAD)) {
            failedLoads.add(List.copyOf(ids));
            throw new TimeoutException();
        }
        return ids.stream().collect(toMap(id -> id, id -> "row"));
    }
}
