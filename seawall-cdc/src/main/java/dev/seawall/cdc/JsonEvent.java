package dev.seawall.cdc;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** One of Debezium's messages, as Kafka Connect's JSON converter writes it with or without its schema. */
final class JsonEvent {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();
    private static final JsonNode NOTHING = MissingNode.getInstance();

    private final String topic;
    private final Part key;
    private final Part value;

    /** A value and its schema, which may be missing. */
    private record Part(JsonNode payload, JsonNode schema) {
        static Part parse(@Nullable String text) {
            try {
                JsonNode root = JSON.readTree(text == null ? "null" : text);
                boolean wrapped = root.size() == 2 && root.has("schema") && root.has("payload");
                return wrapped ? new Part(root.get("payload"), root.get("schema")) : new Part(root, NOTHING);
            } catch (JsonProcessingException withTheTextInItsMessage) {
                return new Part(NOTHING, NOTHING);
            }
        }

        Part field(String name) {
            JsonNode fieldSchema = StreamSupport.stream(schema.path("fields").spliterator(), false)
                    .filter(field -> field.path("field").asText().equals(name))
                    .findFirst()
                    .orElse(NOTHING);
            return new Part(payload.path(name), fieldSchema);
        }
    }

    JsonEvent(String topic, @Nullable String key, @Nullable String value) {
        this.topic = topic;
        this.key = Part.parse(key);
        this.value = Part.parse(value);
    }

    boolean isTombstoneOf(TableMapping mapping) {
        return isTombstone() && isInTopicOf(mapping);
    }

    boolean isTombstone() {
        return value.payload().isNull();
    }

    /** Whether it is a change of a row or a schema change. */
    boolean isChange() {
        return value.payload().path("source").isObject()
                && (value.payload().has("op") || value.payload().has("ddl"));
    }

    /** Whether it is a row of a snapshot, which a connector takes when it has lost its position. */
    boolean isOfSnapshot() {
        return value.payload().path("op").asText().equals("r");
    }

    /** Whether it is a heartbeat, or marks the start or the end of a transaction. */
    boolean isMarker() {
        JsonNode payload = value.payload();
        return (payload.size() == 1 && payload.has("ts_ms")) || (payload.has("status") && payload.has("event_count"));
    }

    Optional<LoggedStatement> statement() {
        JsonNode ddl = value.payload().path("ddl");
        return ddl.isTextual() ? Optional.of(LoggedStatement.of(schema(), ddl.asText())) : Optional.empty();
    }

    /** Returns the tables whose rows a change may have touched. A statement can name several, and a new index none. */
    Set<TableName> tables() {
        LoggedStatement statement = statement().orElse(null);
        if (statement != null && statement.tables().isEmpty()) {
            return Set.of();
        }
        Set<TableName> tables = new HashSet<>(statement == null ? Set.of() : statement.tables());
        String named = value.payload().path("source").path("table").asText("");
        (value.payload().has("ddl") ? Stream.of(named.split(",")) : Stream.of(named))
                .filter(table -> !table.isEmpty())
                .forEach(table -> tables.add(new TableName(schema(), table)));
        return tables;
    }

    /** A tombstone has only its topic, which ends with the schema and the table. */
    Optional<TableName> tableOfTopic() {
        List<String> parts = List.of(topic.split("\\.", -1));
        int last = parts.size() - 1;
        return last < 1 ? Optional.empty() : Optional.of(new TableName(parts.get(last - 1), parts.get(last)));
    }

    /** An event does not tell a column's collation, and these databases' default ones ignore case. */
    boolean hasLooseText() {
        return connector().equals("mysql") || connector().equals("mariadb");
    }

    IllegalArgumentException notUnderstood() {
        return new IllegalArgumentException("A message in " + topic + " is not a Debezium change event in JSON."
                + " Use the JSON converter, and no transformation that flattens events.");
    }

    /** Heartbeats, transaction markers and other tables' events are of no mapping. */
    boolean isOf(TableMapping mapping) {
        if (isChange()) {
            return tables().stream()
                    .anyMatch(table -> table.table().equalsIgnoreCase(mapping.table())
                            && (mapping.schema() == null || table.schema().equalsIgnoreCase(mapping.schema())));
        }
        if (isInTopicOf(mapping)) {
            throw notUnderstood();
        }
        return false;
    }

    Change tombstone() {
        return Change.of("d", cells(key), null, null);
    }

    Change change() {
        String op = value.payload().path("op").asText();
        ColumnValues before = cells(value.field("before"));
        Set<String> identity = null;
        ColumnValues keyCells = cells(key);
        Set<String> keyColumns = keyCells == null ? Set.of() : keyCells.columns();
        if (before == null
                || (connector().equals("postgresql")
                        && hasOnly(keyColumns, value.payload().path("before")))) {
            identity = keyColumns;
        }
        return Change.of(op, before, cells(value.field("after")), identity);
    }

    private String schema() {
        JsonNode source = value.payload().path("source");
        return source.path(source.hasNonNull("schema") ? "schema" : "db").asText();
    }

    private String connector() {
        return value.payload().path("source").path("connector").asText();
    }

    /** Short of REPLICA IDENTITY FULL, Debezium fills the old row's other columns with nulls and zeros. */
    private static boolean hasOnly(Set<String> keyColumns, JsonNode row) {
        return row.properties().stream()
                .allMatch(cell -> keyColumns.contains(cell.getKey()) || isBlank(cell.getValue()));
    }

    private static boolean isBlank(JsonNode cell) {
        return cell.isNull() || cell.asText().matches("|0|0\\.0*|false|AA==|1970-01-01T00:00:00(\\.0+)?Z");
    }

    private boolean isInTopicOf(TableMapping mapping) {
        return topic.toLowerCase(Locale.ROOT).endsWith("." + mapping.toString().toLowerCase(Locale.ROOT));
    }

    private @Nullable ColumnValues cells(Part row) {
        if (!row.payload().isObject()) {
            return null;
        }
        ColumnValues cells = new ColumnValues();
        for (Map.Entry<String, JsonNode> column : row.payload().properties()) {
            Part cell = row.field(column.getKey());
            try {
                cells.put(
                        column.getKey(),
                        valueOf(cell),
                        cell.schema().path("name").textValue(),
                        connector());
            } catch (IllegalArgumentException | DateTimeException undecodable) {
                // The column stays absent, which matters only to a rule that reads it.
            }
        }
        return cells;
    }

    private static @Nullable Object valueOf(Part cell) {
        JsonNode json = cell.payload();
        JsonNode scale = cell.schema().path("parameters").path("scale");
        if (json.isTextual() && cell.schema().path("type").asText().equals("bytes")) {
            return scale.isMissingNode() ? Base64.getDecoder().decode(json.asText()) : decimal(json, scale);
        }
        if (json.size() == 2 && json.has("scale") && json.has("value")) {
            return decimal(json.get("value"), json.get("scale"));
        }
        return switch (json.getNodeType()) {
            case NULL -> null;
            case STRING -> json.textValue();
            case BOOLEAN -> json.booleanValue();
            case NUMBER -> json.numberValue();
            default -> json.toString();
        };
    }

    private static BigDecimal decimal(JsonNode unscaled, JsonNode scale) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled.asText())), scale.asInt());
    }
}
