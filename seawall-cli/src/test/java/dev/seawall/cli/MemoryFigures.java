package dev.seawall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.AtomicValue;
import dev.seawall.Codec;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Measures the figures of the page on saving memory into {@code target/memory-figures.txt}. It runs only when named. */
class MemoryFigures {
    private static final int ROWS = 30_000;
    private static final int PER_PAGE = 30;

    private final List<String> lines = new ArrayList<>();

    record Product(long id, String name, String category, BigDecimal price, int stock, Instant updatedAt) {
        static Product of(long id) {
            return new Product(
                    id,
                    "Stainless kettle " + id,
                    "kitchen-appliances",
                    BigDecimal.valueOf(1000 + id % 9000, 2),
                    (int) (id % 500),
                    Instant.ofEpochSecond(1_750_000_000 + id * 37));
        }
    }

    record Label(String name, int cents) {}

    @Test
    void measure() throws IOException {
        keys();
        values();
        encodings();
        integers();
        Files.write(Path.of("target/memory-figures.txt"), lines);
    }

    private void keys() {
        measure("long names, UUID keys", ROWS, redis -> {
            try (Seawall node = node(redis, "online-shop-production")) {
                fill(
                        node.cache("productDetailsById", UUID.class, Product.class),
                        ROWS,
                        id -> new UUID(id * 0x9E3779B97F4A7C15L, id),
                        key -> Product.of(key.getLeastSignificantBits()));
            }
        });
        cache("product", Product.class, ROWS, builder -> builder, Product::of);
    }

    private void values() throws IOException {
        cache("product as JSON", Product.class, ROWS, builder -> builder.codec(Codec.json(Product.class)), Product::of);
        cache("name and price", Label.class, ROWS, builder -> builder, id -> {
            Product product = Product.of(id);
            return new Label(product.name(), product.price().unscaledValue().intValue());
        });
        String prose = Files.readString(Path.of("../LICENSE")).replaceAll("\\s+", " ");
        LongFunction<String> paragraph = id -> prose.substring((int) (id % 9000), (int) (id % 9000) + 800);
        LongFunction<Product[]> list =
                id -> LongStream.range(id, id + 12).mapToObj(Product::of).toArray(Product[]::new);
        for (int above : new int[] {1024, 256}) {
            cache("prose, compressAbove " + above, String.class, ROWS, b -> b.compressAbove(above), paragraph);
            cache("12 products, compressAbove " + above, Product[].class, ROWS, b -> b.compressAbove(above), list);
        }
    }

    private void encodings() {
        for (int length : new int[] {28, 29}) {
            cache("string of " + length, String.class, ROWS, builder -> builder, id -> "x".repeat(length));
        }
        cache("price", Integer.class, ROWS, builder -> builder, id -> (int) (id % 9000));
        cache(
                "price, in pages",
                int[].class,
                ROWS / PER_PAGE,
                builder -> builder,
                page -> IntStream.range(0, PER_PAGE)
                        .map(row -> (int) ((page * PER_PAGE + row) % 9000))
                        .toArray());
        try (RedisServer redis = RedisServer.start();
                Seawall node = node(redis, "shop")) {
            AtomicValue<Long> value = node.atomic("n", Long.class);
            for (int updates = 1; updates <= 128; updates++) {
                value.update(0L, number -> number + 1);
                if (updates == 1 || updates == 128) {
                    lines.add("atomic value after %d updates: %s bytes, %s"
                            .formatted(
                                    updates,
                                    redis.call("MEMORY", "USAGE", "shop::atomic:n", "SAMPLES", "0"),
                                    redis.call("OBJECT", "ENCODING", "shop::atomic:n")));
                }
            }
        }
    }

    /** The keys are those of counters, without the receipts, which go after 30 s. */
    private void integers() {
        String script = "for i = 1, ARGV[1] do redis.call('SET', 'shop::counter:{' .. i .. '}', ARGV[2]) end";
        for (String policy : List.of("noeviction", "volatile-lru")) {
            for (String number : List.of("9999", "10000")) {
                measure(
                        "counter at " + number + ", " + policy,
                        ROWS,
                        redis -> redis.call("EVAL", script, "0", String.valueOf(ROWS), number),
                        "--maxmemory",
                        "1gb",
                        "--maxmemory-policy",
                        policy);
            }
        }
    }

    private <V> void cache(
            String label,
            Class<V> type,
            int entries,
            UnaryOperator<SeawallCache.Builder<Long, V>> options,
            LongFunction<V> row) {
        measure(label, entries, redis -> {
            try (Seawall node = node(redis, "shop")) {
                fill(options.apply(node.cache("products", Long.class, type)), entries, id -> id, row::apply);
            }
            String key = "shop:products:" + (entries - 1);
            lines.add("  one entry: " + redis.call("STRLEN", key) + " bytes, " + redis.call("OBJECT", "ENCODING", key));
        });
    }

    /** The restart leaves the data alone in memory: no connection's buffers, and no table for client tracking. */
    private void measure(String label, int keys, Consumer<RedisServer> fill, String... settings) {
        try (RedisServer redis = RedisServer.start(settings)) {
            lines.add(label);
            long empty = usedMemory(redis);
            fill.accept(redis);
            assertThat((Long) redis.call("DBSIZE")).isBetween((long) keys, keys + 2L);
            long live = usedMemory(redis);
            redis.call("SAVE");
            redis.restart();
            long data = usedMemory(redis);
            lines.add("  bytes a row: %d, and %d more before the restart"
                    .formatted(Math.round((double) (data - empty) / ROWS), Math.round((double) (live - data) / ROWS)));
        }
    }

    private static <K, V> void fill(
            SeawallCache.Builder<K, V> builder, int entries, LongFunction<K> keyOf, Function<K, V> rowOf) {
        SeawallCache<K, V> cache = builder.bulkLoader(
                        keys -> keys.stream().collect(Collectors.toMap(key -> key, rowOf)))
                .build(rowOf::apply);
        for (int first = 0; first < entries; first += 500) {
            cache.getAll(LongStream.range(first, first + 500).mapToObj(keyOf).toList());
        }
    }

    private static Seawall node(RedisServer redis, String namespace) {
        return Seawall.builder()
                .redis(redis.uri())
                .namespace(namespace)
                .redisTimeout(Duration.ofSeconds(10))
                .build();
    }

    private static long usedMemory(RedisServer redis) {
        Matcher used = Pattern.compile("used_memory:(\\d+)").matcher(String.valueOf(redis.call("INFO", "memory")));
        assertThat(used.find()).isTrue();
        return Long.parseLong(used.group(1));
    }
}
