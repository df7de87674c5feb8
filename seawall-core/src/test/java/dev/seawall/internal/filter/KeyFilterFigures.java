package dev.seawall.internal.filter;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.KeyFilter;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Measures the figures of the manual's page on absent keys, which gives the command. The suite leaves it out. */
class KeyFilterFigures {
    private static final int PROBES = 500_000;

    @RegisterExtension
    final Fleet fleet = new Fleet();

    /** A rate of 0 stands for the bitmap. */
    @ParameterizedTest
    @CsvSource({"1000000, 0.01", "1000000, 0.01", "10000000, 0.01", "10000000, 0.001", "1000000, 0", "10000000, 0"})
    void measure(long keys, double rate) {
        AtomicLong scanBegan = new AtomicLong();
        Supplier<Stream<Long>> source = () -> {
            scanBegan.set(System.nanoTime());
            return LongStream.range(0, keys).boxed();
        };
        SeawallCache<Long, String> cache = rows(fleet.node())
                .keyFilter(rate == 0 ? KeyFilter.bitmap(keys, source) : KeyFilter.bloom(keys, rate, source))
                .bulkLoader(absent -> Map.of())
                .build();
        await().atMost(ofMinutes(1)).until(() -> cache.stats().keyFilterInUse());
        long millis = NANOSECONDS.toMillis(System.nanoTime() - scanBegan.get());
        long bytes = ((List<?>) fleet.redis().call("KEYS", "seawall::filter:rows:*:*"))
                .stream()
                        .mapToLong(page -> (Long) fleet.redis().call("MEMORY", "USAGE", String.valueOf(page)))
                        .sum();

        Random random = new Random(1);
        for (int batch = 0; batch < PROBES / 1000; batch++) {
            cache.getAll(random.longs(1000, keys + 1, Long.MAX_VALUE).boxed().toList());
        }

        double textbookBits = rate == 0 ? keys : -keys * Math.log(rate) / Math.pow(Math.log(2), 2);
        System.out.printf(
                "FIGURES %,d keys, rate %s, heap %d MiB: built in %,d ms, %,d KiB in Redis (%.2fx textbook), %.3f%% passed%n",
                keys,
                rate,
                Runtime.getRuntime().maxMemory() >> 20,
                millis,
                bytes >> 10,
                bytes * 8 / textbookBits,
                100 - 100.0 * cache.stats().rejections() / PROBES);
        assertThat(bytes * 8 / textbookBits).isLessThan(1.4);
    }
}
