package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static dev.seawall.internal.codec.value.Formats.store;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.seawall.Codec;
import dev.seawall.TypeToken;
import dev.seawall.internal.value.Samples;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.internal.value.Samples.Order;
import dev.seawall.internal.value.Samples.Payment;
import dev.seawall.internal.value.Samples.Status;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
    private static <V> ValueFormat<V> json(Class<V> type) {
        return ValueFormat.of(type, Codec.json(type), ValueSettings.defaults());
    }

    record Invoice(long id, ZonedDateTime due, BigDecimal total, Optional<Line> line, Status status) {
        public boolean isLarge() {
            return total.signum() > 0;
        }
    }

    @Test
    void jsonHoldsTheFieldsAndNothingDerived() {
        Invoice invoice = new Invoice(
                1,
                ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Berlin]"),
                new BigDecimal("1.50"),
                Optional.of(new Line("a", 2)),
                Status.PAID);
        ValueFormat<Invoice> format = json(Invoice.class);
        assertThat(new String(format.encode(invoice), UTF_8))
                .isEqualTo("{\"id\":1,\"due\":\"2024-10-27T02:30:00+01:00[Europe/Berlin]\","
                        + "\"total\":1.50,\"line\":{\"sku\":\"a\",\"quantity\":2},\"status\":\"PAID\"}");
        assertThat(roundTrip(format, invoice)).isEqualTo(invoice);
    }

    @Test
    void jsonThatCouldNeverBeReadIsRefusedWhenItIsWritten() {
        assertThatThrownBy(() -> json(Order.class).encode(Samples.order()))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining(Payment.class.getName())
                .hasMessageNotContaining("DE89");
    }

    record Open(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object part, Class<?> type) {}

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"part\":[\"java.util.ArrayList\",[]]}",
                "{\"part\":[\"java.util.ArrayList<java.lang.String>\",[]]}",
                "{\"type\":\"java.util.Random\"}"
            })
    void jsonCannotNameAClass(String json) {
        ValueFormat<Open> format = json(Open.class);
        assertThat(format.decode("{\"part\":\"text\"}".getBytes(UTF_8)).part()).isEqualTo("text");
        assertThatThrownBy(() -> format.decode(json.getBytes(UTF_8))).isInstanceOf(UndecodableValueException.class);
    }

    private record Text(String format) implements Codec<String> {
        @Override
        public byte[] encode(String value) throws IOException {
            if (value.equals("bad")) {
                throw new IOException("no");
            }
            return value.getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] bytes) throws IOException {
            String value = new String(bytes, UTF_8);
            if (value.equals("secret")) {
                throw new IOException(value);
            }
            return value.equals("null") ? null : value;
        }
    }

    private static ValueFormat<String> text(String format) {
        return ValueFormat.of(String.class, new Text(format), Formats.limitedTo(5000));
    }

    @Test
    void aUsersCodecGetsCompressionAndTheSizeLimit() {
        ValueFormat<String> format = text("text/1");
        assertThat(roundTrip(format, "")).isEmpty();
        assertThat(store(format, "x".repeat(5000))).hasSizeLessThan(100);
        assertThatThrownBy(() -> format.encode("x".repeat(5001))).isInstanceOf(UncacheableValueException.class);
    }

    @Test
    void aUsersCodecThatFailsCostsOnlyTheEntry() {
        ValueFormat<String> format = text("text/1");
        assertThatThrownBy(() -> format.encode("bad"))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining("IOException");
        assertThatThrownBy(() -> format.decode("secret".getBytes(UTF_8)))
                .isInstanceOf(UndecodableValueException.class)
                .hasNoCause()
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> format.decode("null".getBytes(UTF_8))).isInstanceOf(UndecodableValueException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"secret", "null"})
    void aValueThatAUsersCodecCannotReadBackIsNotCached(String value) {
        assertThatThrownBy(() -> text("text/1").encode(value))
                .isInstanceOf(UncacheableValueException.class)
                .hasMessageContaining("read it back")
                .hasMessageNotContaining(value);
    }

    @Test
    void theFormatsNameIsPartOfTheFingerprint() {
        assertThat(List.of(
                        text("text/1").shape(),
                        text("text/2").shape(),
                        json(String.class).shape(),
                        Formats.of(String.class).shape()))
                .doesNotHaveDuplicates();
        assertThatIllegalArgumentException().isThrownBy(() -> text(" ")).withMessageContaining("format()");
    }

    @Test
    @SuppressWarnings("rawtypes")
    <T> void aTypeTokenNeedsAKnownType() {
        assertThat(new TypeToken<List<String>>() {})
                .isEqualTo(new TypeToken<List<String>>() {})
                .hasToString("java.util.List<java.lang.String>");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new TypeToken<List<T>>() {})
                .withMessageContaining("type variable");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new TypeToken() {})
                .withMessageContaining("type argument");
    }
}
