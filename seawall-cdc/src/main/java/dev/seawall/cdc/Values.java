package dev.seawall.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the values of Debezium's events into the types that keys have. */
final class Values {
    private static final String PLACEHOLDER = "__debezium_unavailable_value";
    private static final byte[] PLACEHOLDER_BYTES = PLACEHOLDER.getBytes(UTF_8);
    private static final String PLACEHOLDER_BASE64 = Base64.getEncoder().encodeToString(PLACEHOLDER_BYTES);
    private static final int UUID_TEXT = 36;
    private static final int UUID_BYTES = 16;

    private static final Map<Class<?>, Function<Object, ?>> READERS = Map.ofEntries(
            entry(String.class, Values::text),
            entry(Long.class, value -> number(value).longValueExact()),
            entry(Integer.class, value -> number(value).intValueExact()),
            entry(Short.class, value -> number(value).shortValueExact()),
            entry(BigInteger.class, value -> number(value).toBigIntegerExact()),
            entry(BigDecimal.class, Values::number),
            entry(
                    Boolean.class,
                    value -> value instanceof Boolean ? value : number(value).signum() != 0),
            entry(UUID.class, Values::uuid),
            entry(byte[].class, Values::bytes),
            entry(
                    LocalDate.class,
                    value -> value instanceof Number day ? LocalDate.ofEpochDay(day.longValue()) : value),
            entry(LocalDateTime.class, value -> value),
            entry(Instant.class, value -> OffsetDateTime.parse((String) value).toInstant()));

    private Values() {}

    static void checkSupported(Class<?> type) {
        if (!type.isEnum() && !READERS.containsKey(type)) {
            throw new IllegalArgumentException("A column cannot be read as " + type.getName()
                    + ". Use a type that Row.get lists, or make the key with a function.");
        }
    }

    /** What Debezium sends in place of a TOASTed value that is not in the log. */
    static boolean isPlaceholder(Object value) {
        return PLACEHOLDER.equals(value)
                || PLACEHOLDER_BASE64.equals(value)
                || (value instanceof byte[] bytes && Arrays.equals(bytes, PLACEHOLDER_BYTES))
                || (value instanceof ByteBuffer buffer && buffer.equals(ByteBuffer.wrap(PLACEHOLDER_BYTES)));
    }

    /** Undoes the encodings that only the field's type explains. */
    static Object decode(Object value, @Nullable String fieldType) {
        if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            return bytes;
        }
        if (fieldType == null || !(value instanceof Number count)) {
            return value;
        }
        return switch (fieldType) {
            case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" ->
                LocalDate.ofEpochDay(count.longValue());
            case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" ->
                sinceEpoch(count, ChronoUnit.MILLIS);
            case "io.debezium.time.MicroTimestamp" -> sinceEpoch(count, ChronoUnit.MICROS);
            case "io.debezium.time.NanoTimestamp" -> sinceEpoch(count, ChronoUnit.NANOS);
            default -> value;
        };
    }

    static <T> T convert(Object value, Class<T> type) {
        Object unpadded = type != String.class && value instanceof String text ? text.stripTrailing() : value;
        if (type.isEnum()) {
            return constant((String) unpadded, type);
        }
        return type.cast(requireNonNull(READERS.get(type)).apply(unpadded));
    }

    private static LocalDateTime sinceEpoch(Number count, ChronoUnit unit) {
        return LocalDateTime.ofInstant(Instant.EPOCH.plus(count.longValue(), unit), UTC);
    }

    private static String text(Object value) {
        if (value instanceof byte[] bytes) {
            try {
                return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            } catch (CharacterCodingException e) {
                throw new IllegalArgumentException("Not text", e);
            }
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }

    private static BigDecimal number(Object value) {
        return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
    }

    /** JSON without a schema has bytes as Base64. */
    private static byte[] bytes(Object value) {
        return value instanceof String text ? Base64.getDecoder().decode(text) : (byte[]) value;
    }

    private static UUID uuid(Object value) {
        if (value instanceof String text && text.length() == UUID_TEXT) {
            return UUID.fromString(text);
        }
        ByteBuffer bytes = ByteBuffer.wrap(bytes(value));
        if (bytes.remaining() != UUID_BYTES) {
            throw new IllegalArgumentException("Not a UUID");
        }
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    private static <T> T constant(String name, Class<T> type) {
        return Stream.of(type.getEnumConstants())
                .filter(constant -> ((Enum<?>) constant).name().equalsIgnoreCase(name))
                .min(Comparator.comparing(
                        constant -> !((Enum<?>) constant).name().equals(name)))
                .orElseThrow();
    }
}
