package dev.seawall.cdc;

import static dev.seawall.cdc.CaptureContract.cache;
import static dev.seawall.cdc.CaptureContract.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The events are those of a real connector with its default settings, written by Kafka Connect's converter. */
class DebeziumEventsTest {
    private static final UUID TOKEN = UUID.fromString("3f2504e0-4f89-41d3-9a0c-0305e82c3301");
    private static final List<SourceRecord> RECORDED = new CopyOnWriteArrayList<>();
    private static final AtomicInteger CACHES = new AtomicInteger();
    private static RedisServer redis;
    private static Seawall seawall;

    private enum Colour {
        RED
    }

    @BeforeAll
    static void recordEvents() throws Exception {
        redis = RedisServer.start();
        seawall =
                Seawall.builder().redis(redis.uri()).redisTimeout(ofSeconds(5)).build();
        try (PostgresServer server = PostgresServer.start("--wal_level=logical");
                Db db = new Db(server.jdbcUrl())) {
            db.run(
                    "CREATE TABLE whole (id int PRIMARY KEY, sku text, name text)",
                    "ALTER TABLE whole REPLICA IDENTITY FULL",
                    "CREATE TABLE keyed (id int PRIMARY KEY, sku text NOT NULL, n int NOT NULL)",
                    "CREATE TABLE typed (amount numeric(6, 2), free numeric, token uuid, day date, moment timestamp)",
                    "CREATE PUBLICATION dbz_publication FOR ALL TABLES");
            Properties settings = new Properties();
            settings.putAll(new Database(server.jdbcUrl(), Map.of()).connectorSettings());
            settings.putAll(Map.of(
                    "name", "kafka",
                    "topic.prefix", "shop",
                    "database.dbname", "postgres",
                    "plugin.name", "pgoutput",
                    "snapshot.mode", "no_data",
                    "skipped.operations", "none",
                    "heartbeat.interval.ms", "100",
                    "poll.interval.ms", "20",
                    "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore"));
            try (DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine = DebeziumEngine.create(Connect.class)
                    .using(settings)
                    .notifying(event -> RECORDED.add(event.value()))
                    .build()) {
                new Thread(engine).start();
                soon().until(() -> !RECORDED.isEmpty());
                db.run(
                        "INSERT INTO whole VALUES (1, 'a', 'x')",
                        "UPDATE whole SET sku = 'b'",
                        "DELETE FROM whole",
                        "TRUNCATE whole",
                        "INSERT INTO keyed VALUES (1, 'a', 5)",
                        "UPDATE keyed SET sku = 'b'",
                        "DELETE FROM keyed",
                        "INSERT INTO typed VALUES (12.50, 7.125, '" + TOKEN
                                + "', '2024-02-29', '2024-02-29 23:59:58.5')");
                soon().until(() -> !recorded("typed", "c", true).isEmpty());
            }
        }
    }

    @AfterAll
    static void close() {
        seawall.close();
        redis.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachEventInvalidatesTheKeysOfItsOldAndNewRow(boolean schemas) {
        assertThat(evictedSkus(recorded("whole", "c", schemas))).containsExactly("a");
        assertThat(evictedSkus(recorded("whole", "u", schemas))).containsExactly("a", "b");
        assertThat(evictedSkus(recorded("whole", "d", schemas))).containsExactly("b");
        assertThat(evictedSkus(recorded("whole", "t", schemas))).containsExactly("a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOldRowThatLacksTheColumnClearsTheCacheButItsKeyIsEnough(boolean schemas) {
        for (String op : List.of("u", "d")) {
            assertThat(evictedSkus(recorded("keyed", op, schemas))).containsExactly("a", "b", "c");
            assertThat(evictedIds("keyed", recorded("keyed", op, schemas))).containsExactly(1L);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTombstoneInvalidatesWhatItsKeyTells(boolean schemas) {
        List<ConsumerRecord<String, String>> tombstone = recorded("whole", null, schemas);

        assertThat(evictedIds("public.whole", tombstone)).containsExactly(1L);
        assertThat(evictedSkus(tombstone)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void heartbeatsAndOtherTablesArePassedOver(boolean schemas) {
        List<ConsumerRecord<String, String>> all =
                RECORDED.stream().map(record -> asJson(record, schemas)).toList();
        assertThat(all).anyMatch(record -> record.topic().contains("heartbeat"));

        assertThat(evictedIds("elsewhere.whole", all)).isEmpty();
        assertThat(evictedIds("KEYED", all)).containsExactly(1L);
    }

    @Test
    void theSchemaExplainsDecimalsAndTimes() {
        List<Object> read = new ArrayList<>();
        TableMapping mapping = TableMapping.of("typed")
                .key(filled(Long.class, List.of()), List.of("amount", "free", "token", "day", "moment"), row -> {
                    read.add(row.get("amount", BigDecimal.class));
                    read.add(row.get("free", BigDecimal.class));
                    read.add(row.get("token", UUID.class));
                    read.add(row.get("day", LocalDate.class));
                    read.add(row.get("moment", LocalDateTime.class));
                    return null;
                });

        events(mapping).apply(recorded("typed", "c", true));

        assertThat(read)
                .containsExactly(
                        new BigDecimal("12.50"),
                        new BigDecimal("7.125"),
                        TOKEN,
                        LocalDate.of(2024, 2, 29),
                        LocalDateTime.parse("2024-02-29T23:59:58.5"));
    }

    @Test
    void aDecimalThatNoSchemaExplainsClearsTheCache() {
        SeawallCache<BigDecimal, String> amounts = filled(BigDecimal.class, List.of(BigDecimal.TEN));

        events(TableMapping.of("typed").key(amounts, "amount", BigDecimal.class))
                .apply(recorded("typed", "c", false));

        assertThat(amounts.getIfPresent(BigDecimal.TEN)).isNull();
    }

    @Test
    void aCacheOfObjectsLosesTheKeyAndItsTextAsSpringStoresIt() {
        List<Object> keys = List.of(1L, "1", TOKEN.toString(), "RED", "2");
        SeawallCache<Object, String> objects = filled(Object.class, keys);

        events(TableMapping.of("whole")
                        .key(objects, "id", Long.class)
                        .key(objects, List.of(), row -> TOKEN)
                        .key(objects, List.of(), row -> Colour.RED))
                .apply(recorded("whole", "c", false));

        assertThat(keys).filteredOn(key -> objects.getIfPresent(key) != null).containsExactly("2");
    }

    @Test
    void aStatementThatAltersTheTableClearsTheCache() {
        String altered = """
                {"source": {"connector": "mariadb", "db": "shop", "table": "former,whole"}, "ddl": "RENAME TABLE"}""";

        assertThat(evictedIds("shop.whole", List.of(new ConsumerRecord<>("shop", 0, 0, null, altered))))
                .containsExactly(1L, 2L);
    }

    @Test
    void aNewIndexClearsNothing() {
        String indexed = """
                {"source": {"connector": "mariadb", "db": "shop", "table": "whole"}, "ddl": "CREATE INDEX i ON whole (sku)"}""";

        assertThat(evictedIds("shop.whole", List.of(new ConsumerRecord<>("shop", 0, 0, null, indexed))))
                .isEmpty();
    }

    @Test
    void textFromABinlogMayBeCachedInAnySpellingUnlessItIsDeclaredExact() {
        String inserted = """
                {"source": {"connector": "mysql", "table": "whole"}, "op": "c", "after": {"sku": "ABC"}}""";
        SeawallCache<String, String> bySku = filled(String.class, List.of("abc"));
        TableMapping mapping = TableMapping.of("whole").key(bySku, "sku", String.class);

        events(mapping.exactText("SKU")).apply("shop.whole", null, inserted);
        assertThat(bySku.getIfPresent("abc")).isNotNull();

        events(mapping).apply("shop.whole", null, inserted);
        assertThat(bySku.getIfPresent("abc")).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"id\": 1, \"name\": \"secret\"}", "{\"secret", "secret", ""})
    void whatIsNoEventIsRefusedWithoutBeingQuoted(String value) {
        DebeziumEvents events = events(TableMapping.of("whole").key(filled(Long.class, List.of()), "id", Long.class));

        assertThatThrownBy(() -> events.apply("shop.public.whole", null, value))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("shop.public.whole is not a Debezium change event")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void whatWasLoadedBeforeTheCommitShowedIsEvictedAgain() {
        SeawallCache<Long, String> byId = filled(Long.class, List.of(1L));

        DebeziumEvents.of(seawall, TableMapping.of("whole").key(byId, "id", Long.class))
                .apply(recorded("whole", "u", false));
        assertThat(byId.get(1L, id -> "early")).isEqualTo("early");

        soon().until(() -> byId.get(1L).equals("cached"));
    }

    @Test
    void applyFailsWhileRedisCannotConfirm() {
        try (FaultProxy link = FaultProxy.to(redis);
                Seawall cutOff =
                        Seawall.builder().redis(link.uri()).namespace("cut").build()) {
            SeawallCache<Long, String> byId =
                    cutOff.cache("byId", Long.class, String.class).build(id -> "cached");
            DebeziumEvents events =
                    DebeziumEvents.of(cutOff, TableMapping.of("whole").key(byId, "id", Long.class));
            link.refuse();

            assertThatThrownBy(() -> events.apply(recorded("whole", "u", true)))
                    .isInstanceOf(SeawallException.class)
                    .hasMessageContaining("Apply the events again");
        }
    }

    @Test
    void aDecimalThatIsWrittenAsANumberKeepsItsScale() {
        BigDecimal amount = new BigDecimal("12.50");
        SeawallCache<BigDecimal, String> amounts = filled(BigDecimal.class, List.of(amount, BigDecimal.TEN));

        events(TableMapping.of("typed").key(amounts, "amount", BigDecimal.class))
                .apply("shop.typed", null, """
                        {"source": {"table": "typed"}, "op": "c", "after": {"amount": 12.50}}""");

        assertThat(amounts.getIfPresent(amount)).isNull();
        assertThat(amounts.getIfPresent(BigDecimal.TEN)).isNotNull();
    }

    @Test
    void aUuidWhoseZerosMariaDbsConnectorMovedIsInvalidated() {
        UUID token = UUID.fromString("3f2504e0-4f89-41d3-9a0c-0305e82c3300");
        SeawallCache<UUID, String> tokens = filled(UUID.class, List.of(token, TOKEN));

        events(TableMapping.of("typed").key(tokens, "token", UUID.class)).apply("shop.typed", null, """
                {"source": {"connector": "mariadb", "table": "typed"}, "op": "c",
                 "after": {"token": "003f2504-e04f-8941-d39a-0c0305e82c33"}}""");

        assertThat(tokens.getIfPresent(token)).isNull();
        assertThat(tokens.getIfPresent(TOKEN)).isNotNull();
    }

    private static List<String> evictedSkus(List<ConsumerRecord<String, String>> records) {
        List<String> skus = List.of("a", "b", "c");
        SeawallCache<String, String> bySku = filled(String.class, skus);
        events(
                        TableMapping.of("whole").key(bySku, "sku", String.class),
                        TableMapping.of("keyed").key(bySku, "sku", String.class))
                .apply(records);
        return skus.stream().filter(sku -> bySku.getIfPresent(sku) == null).toList();
    }

    private static List<Long> evictedIds(String table, List<ConsumerRecord<String, String>> records) {
        List<Long> ids = List.of(1L, 2L);
        SeawallCache<Long, String> byId = filled(Long.class, ids);
        events(TableMapping.of(table).key(byId, "id", Long.class)).apply(records);
        return ids.stream().filter(id -> byId.getIfPresent(id) == null).toList();
    }

    private static DebeziumEvents events(TableMapping... mappings) {
        return DebeziumEvents.of(seawall, mappings).withRepeatAfter(Duration.ZERO);
    }

    private static <K> SeawallCache<K, String> filled(Class<K> keyType, List<K> keys) {
        SeawallCache<K, String> filled = seawall.cache("cache" + CACHES.incrementAndGet(), keyType, String.class)
                .build(key -> "cached");
        keys.forEach(key -> cache(filled, key, "cached"));
        return filled;
    }

    /** Returns a table's events of one kind, or its tombstones if that is null. */
    private static List<ConsumerRecord<String, String>> recorded(String table, String op, boolean schemas) {
        return RECORDED.stream()
                .filter(record -> record.topic().equals("shop.public." + table))
                .filter(record -> Objects.equals(op, record.value() instanceof Struct value ? value.get("op") : null))
                .map(record -> asJson(record, schemas))
                .toList();
    }

    private static ConsumerRecord<String, String> asJson(SourceRecord record, boolean schemas) {
        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of("schemas.enable", schemas), false);
            byte[] key = converter.fromConnectData(record.topic(), record.keySchema(), record.key());
            byte[] value = converter.fromConnectData(record.topic(), record.valueSchema(), record.value());
            return new ConsumerRecord<>(
                    record.topic(),
                    0,
                    0,
                    key == null ? null : new String(key, UTF_8),
                    value == null ? null : new String(value, UTF_8));
        }
    }
}
