package dev.seawall.cdc;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.seawall.KeyFilter;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;

/** One node, with its caches and their mappings. */
final class Shop implements AutoCloseable {
    record Sku(String tenant, long id) {}

    enum Colour {
        RED,
        GREEN
    }

    record Typed(
            long small,
            BigInteger huge,
            BigDecimal amount,
            UUID token,
            UUID packed,
            boolean flag,
            Colour colour,
            LocalDate day,
            LocalDateTime moment,
            Instant instant) {}

    final Db db;
    final Seawall seawall;
    final SeawallCache<Long, String> byId;
    final SeawallCache<String, String> bySku;
    final SeawallCache<String, String> codes;
    final SeawallCache<String, String> exactCodes;
    final SeawallCache<String, String> byNumberText;
    final SeawallCache<String, String> byUuidText;
    final SeawallCache<Sku, String> prices;
    final SeawallCache<Sku, String> tagged;
    final SeawallCache<Long, String> filtered;
    final SeawallCache<Long, String> orders;
    final SeawallCache<Long, String> events;
    final SeawallCache<String, String> fence;
    final List<Typed> typedRows = new CopyOnWriteArrayList<>();
    volatile LongConsumer onProduct = id -> {};

    Shop(String redisUri, String jdbcUrl) {
        db = new Db(jdbcUrl);
        seawall = Seawall.builder().redis(redisUri).redisTimeout(ofSeconds(2)).build();
        byId = cache("byId", Long.class)
                .bulkLoader(ids -> db.rows("SELECT id, name FROM products").stream()
                        .filter(row -> ids.contains(Long.valueOf(row.get(0))))
                        .collect(Collectors.toMap(row -> Long.valueOf(row.get(0)), row -> row.get(1))))
                .build(id -> db.text("SELECT name FROM products WHERE id = " + id));
        bySku = cache("bySku", String.class)
                .build(sku -> db.text("SELECT name FROM products WHERE sku = '" + sku + "'"));
        codes = cache("codes", String.class).build(code -> db.text("SELECT n FROM codes WHERE code = '" + code + "'"));
        exactCodes = cache("exactCodes", String.class)
                .build(code -> db.text("SELECT n FROM codes WHERE exact = '" + code + "'"));
        byNumberText = cache("byNumberText", String.class).build(any -> "cached");
        byUuidText = cache("byUuidText", String.class).build(any -> "cached");
        prices = cache("prices", Sku.class).build(this::price);
        tagged = cache("tagged", Sku.class)
                .tags(sku -> List.of("tenant:" + sku.tenant()))
                .build(sku -> db.text("SELECT count(*) FROM prices WHERE tenant = '" + sku.tenant() + "'"));
        filtered = cache("filtered", Long.class)
                .keyFilter(KeyFilter.bitmap(
                        1000, () -> db.rows("SELECT id FROM members").stream().map(row -> Long.valueOf(row.get(0)))))
                .build(id -> db.text("SELECT name FROM members WHERE id = " + id));
        orders = cache("orders", Long.class).build(id -> db.text("SELECT member FROM orders WHERE id = " + id));
        events = cache("events", Long.class).build(id -> db.text("SELECT name FROM events WHERE id = " + id));
        fence = cache("fence", String.class).build(any -> db.text("SELECT n FROM fence"));
    }

    ChangeCapture.Builder capture() {
        ChangeCapture.Builder builder = ChangeCapture.builder(seawall, "shop")
                .lease(ofSeconds(2))
                .map(
                        TableMapping.of("products")
                                .key(byId, List.of("id"), this::productId)
                                .key(bySku, "SKU", String.class)
                                .exactText("sku"),
                        TableMapping.of("codes")
                                .key(codes, "code", String.class)
                                .key(exactCodes, "exact", String.class),
                        TableMapping.of("prices")
                                .key(
                                        prices,
                                        List.of("tenant", "id"),
                                        row -> new Sku(row.get("tenant", String.class), row.get("id", Long.class)))
                                .tag(tagged, List.of("tenant"), row -> "tenant:" + row.get("tenant", String.class))
                                .exactText("tenant"),
                        TableMapping.of("members").key(filtered, "id", Long.class),
                        TableMapping.of("orders").key(orders, "id", Long.class),
                        TableMapping.of("events").key(events, "id", Long.class),
                        TableMapping.of("fence").clear(fence),
                        TableMapping.of("Mixed Case,Types")
                                .key(byNumberText, "small", String.class)
                                .key(byUuidText, "token", String.class)
                                .key(
                                        fence,
                                        List.of(
                                                "small", "huge", "amount", "token", "packed", "flag", "colour", "day",
                                                "moment", "instant"),
                                        this::recordTypes));
        builder.interval = ofMillis(100);
        return builder;
    }

    private <K> SeawallCache.Builder<K, String> cache(String name, Class<K> keyType) {
        return seawall.cache(name, keyType, String.class)
                .ttl(Duration.ofHours(1))
                .absentTtl(Duration.ofHours(1));
    }

    private String price(Sku sku) {
        return db.text("SELECT cents FROM prices WHERE tenant = '" + sku.tenant() + "' AND id = " + sku.id());
    }

    private Long productId(Row row) {
        Long id = row.get("id", Long.class);
        onProduct.accept(id);
        return id;
    }

    private String recordTypes(Row row) {
        typedRows.add(new Typed(
                row.get("small", Long.class),
                row.get("huge", BigInteger.class),
                row.get("amount", BigDecimal.class),
                row.get("token", UUID.class),
                row.get("packed", UUID.class),
                row.get("flag", Boolean.class),
                row.get("colour", Colour.class),
                row.get("day", LocalDate.class),
                row.get("moment", LocalDateTime.class),
                row.get("instant", Instant.class)));
        return null;
    }

    @Override
    public void close() throws SQLException {
        seawall.close();
        db.close();
    }

    /** Captures in a JVM of its own, and stops for good at the product whose id it is given. */
    public static void main(String[] args) throws Exception {
        Shop shop = new Shop(args[0], args[1]);
        shop.onProduct = id -> {
            if (id == Long.parseLong(args[2])) {
                System.out.println("stopped");
                new CompletableFuture<Void>().join();
            }
        };
        ChangeCapture capture = shop.capture().database(args[1]).start();
        while (capture.stats().state() != ChangeCapture.State.CAPTURING) {
            Thread.sleep(10);
        }
        System.out.println("capturing");
        // Its input ends if the test's JVM dies.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(1);
    }
}
