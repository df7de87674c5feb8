package dev.seawall.internal.local;

import static dev.seawall.support.SmallJvm.liveHeap;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Loader;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.SmallJvm;
import java.lang.ref.Reference;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What local copies and idle caches take of a real heap. Each case has a JVM of its own. */
class LocalHeapTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    static final class Product {
        String name;
        BigDecimal price;
        LocalDateTime changedAt;
        List<String> labels;

        Product(long id) {
            name = "商品 " + id;
            price = BigDecimal.valueOf(id, 2);
            changedAt = LocalDateTime.of(2020, 1, 2, 3, 4, 5);
            labels = new ArrayList<>(words(id, 2));
        }
    }

    @ParameterizedTest
    @CsvSource({"20, 256", "100, 300"})
    void copiesGiveWayBeforeTheHeapIsFull(String caches, int heapMebibytes) throws Exception {
        SmallJvm.run(heapMebibytes, ManyFullCaches.class, fleet.redis().uri(), caches);
    }

    @Test
    void weightsFollowTheRealHeapAndIdleCachesTakeLittleOfIt() throws Exception {
        SmallJvm.run(200, Sizes.class, fleet.redis().uri());
    }

    /** Reads half as much again as the heap holds. No cache gets to 32 MiB. */
    static final class ManyFullCaches {
        public static void main(String[] arguments) {
            int valueBytes = 250_000;
            int caches = Integer.parseInt(arguments[1]);
            long heap = Runtime.getRuntime().maxMemory();
            try (Seawall node = nodeOn(arguments[0])) {
                for (int i = 0; i < caches; i++) {
                    SeawallCache<Long, byte[]> cache =
                            node.cache("tenant-" + i, Long.class, byte[].class).build(id -> new byte[valueBytes]);
                    LongStream.range(0, heap * 3 / 2 / caches / valueBytes).forEach(cache::get);
                }
                assertThat(node.stats().localBudget()).isEqualTo(heap / 10);
                assertThat(node.stats().localBytes()).isBetween(heap / 20, heap / 10);
            }
        }

        private ManyFullCaches() {}
    }

    static final class Sizes {
        private static final long MOST_BYTES_OF_AN_IDLE_CACHE = 12_000;

        private final Seawall node;

        private Sizes(Seawall node) {
            this.node = node;
        }

        public static void main(String[] arguments) {
            try (Seawall node = nodeOn(arguments[0])) {
                Sizes sizes = new Sizes(node);
                sizes.weighValues();
                sizes.weighTags();
                sizes.measureIdleCaches();
            }
        }

        private void weighValues() {
            weigh("short strings", 100, cache -> cache, id -> words(id, 200));
            weigh("mutable short strings", 100, cache -> cache, id -> new ArrayList<>(words(id, 200)));
            weigh("maps", 100, cache -> cache, id -> words(id, 100).stream().collect(toMap(word -> word, word -> id)));
            weigh("beans", 100, cache -> cache, Sizes::products);
            weigh("shared beans", 100, SeawallCache.Builder::shareValues, Sizes::products);
            weigh("bytes", 100, cache -> cache, id -> new byte[10_000]);
            weigh("absent keys", 1000, cache -> cache, id -> null);
        }

        private void weighTags() {
            for (int sharers : new int[] {1, 4}) {
                weigh(
                        "tags of " + sharers,
                        600,
                        cache -> cache.tags(id -> words(1000 * (id / sharers) + sharers * 10L, 3)),
                        id -> "row " + id);
            }
        }

        /** The second read of each key is a hit, which gives a mutable value its template. */
        private void weigh(
                String name,
                int keys,
                UnaryOperator<SeawallCache.Builder<Long, Object>> options,
                Loader<Long, Object> loader) {
            SeawallCache<Long, Object> cache = options.apply(node.cache(name, Long.class, Object.class))
                    .maxStaleness(ofMinutes(5))
                    .absentTtl(ofMinutes(5))
                    .build(loader);
            // So that the classes which this needs are loaded by then.
            readTwice(cache, 0, 3);
            long heapBefore = liveHeap();
            long weightBefore = cache.stats().localBytes();

            readTwice(cache, 1000, keys);

            double ratio = (double) (cache.stats().localBytes() - weightBefore) / (liveHeap() - heapBefore);
            assertThat(ratio).as("weight to heap, for %s", name).isBetween(1 / 1.5, 1.5);
        }

        private void readTwice(SeawallCache<Long, Object> cache, long first, int keys) {
            for (int pass = 0; pass < 2; pass++) {
                LongStream.range(first, first + keys).forEach(cache::get);
                await().pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> node.stats().heldLeases() == 0);
            }
        }

        private void measureIdleCaches() {
            int count = 300;
            long heapBefore = liveHeap();

            List<SeawallCache<Long, String>> caches = IntStream.range(0, count)
                    .mapToObj(i ->
                            node.cache("tenant-" + i, Long.class, String.class).build(id -> "row"))
                    .toList();
            caches.forEach(cache -> cache.get(1L));

            try {
                assertThat((liveHeap() - heapBefore) / count).isLessThan(MOST_BYTES_OF_AN_IDLE_CACHE);
            } finally {
                Reference.reachabilityFence(caches);
            }
        }

        private static List<Product> products(long first) {
            return LongStream.range(first, first + 30).mapToObj(Product::new).collect(toCollection(ArrayList::new));
        }
    }

    private static List<String> words(long first, int count) {
        return LongStream.range(first, first + count).mapToObj(i -> "w" + i).toList();
    }

    private static Seawall nodeOn(String redis) {
        return Seawall.builder().redis(redis).redisTimeout(ofSeconds(30)).build();
    }
}
