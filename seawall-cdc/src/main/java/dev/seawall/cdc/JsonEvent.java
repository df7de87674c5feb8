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
import java.util.Locale;
import java.util.Map;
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
        return value.payload().isNull() && isInTopicOf(mapping);
    }

    /** Heartbeats, transaction markers and other tables' events are of no mapping. */
    boolean isOf(TableMapping mapping) {
        JsonNode source = value.payload().path("source");
        if (source.isObject() && (value.payload().has("op") || value.payload().has("ddl"))) {
            String schema =
                    source.path(source.hasNonNull("schema") ? "schema" : "db").asText();
            // A statement can name several tables.
            return Stream.of(source.path("table").asText().split(",")).anyMatch(mapping.table()::equalsIgnoreCase)
                    && (mapping.schema() == null || schema.equalsIgnoreCase(mapping.schema()));
        }
        if (isInTopicOf(mapping)) {
            throw new IllegalArgumentException("A message in " + topic + " is not a Debezium change event in JSON."
                    + " Use the JSON converter, and no transformation that flattens events.");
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
