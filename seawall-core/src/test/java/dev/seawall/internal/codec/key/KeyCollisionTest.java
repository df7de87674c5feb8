package dev.seawall.internal.codec.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.TypeToken;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keys are drawn from few, confusable parts, so that both near misses and equal keys are common. */
class KeyCollisionTest {
    record Pair<A, B>(A first, B second) {}

    record Names(String first, String second) {}

    private static final List<String> PIECES = List.of(
            "a",
            "1",
            ",",
            "(",
            ")",
            "[",
            "]",
            "=",
            "'",
            "''",
            "~",
            "%",
            "%2C",
            "%uD800",
            "#",
            "{",
            "}",
            " ",
            "\n",
            "?",
            "\ud800",
            "\udc00",
            "null",
            "Long=1",
            "x".repeat(63),
            "x".repeat(127));

    private final Random random = new Random(20240502);

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private <T> List<T> some(Supplier<T> element) {
        return Stream.generate(element).limit(random.nextInt(4)).toList();
    }

    private String string() {
        return String.join("", some(() -> oneOf(PIECES)));
    }

    private String stringOrNull() {
        return random.nextInt(10) == 0 ? null : string();
    }

    private Object atom() {
        return oneOf(Arrays.<Object>asList(
                null,
                "",
                "1",
                "MAY",
                "Z",
                1,
                1L,
                (short) 1,
                '1',
                1.0,
                1f,
                0.0,
                -0.0,
                true,
                BigDecimal.ONE,
                new BigDecimal("1.0"),
                Month.MAY,
                Year.of(1),
                ZoneOffset.UTC,
                ZoneId.of("UTC"),
                Locale.US,
                new Locale("en_US"),
                Locale.ROOT,
                string()));
    }

    private Object anything(int depth) {
        Supplier<Object> part = () -> anything(depth - 1);
        return switch (depth == 0 ? 0 : random.nextInt(7)) {
            case 1 -> some(part);
            case 2 -> new ArrayList<>(some(part));
            case 3 -> new LinkedHashSet<>(some(part));
            case 4 -> Optional.ofNullable(part.get());
            case 5 -> new Pair<>(part.get(), part.get());
            case 6 -> {
                Map<Object, Object> map = new LinkedHashMap<>();
                some(part).forEach(key -> map.put(key, part.get()));
                yield map;
            }
            default -> atom();
        };
    }

    /** Checks that keys are equal exactly if their bytes in Redis are, and exactly if their identities are. */
    private static void assertOneToOne(Type type, Supplier<Object> keys) {
        KeyFormat<Object> format = KeyFormat.of(type);
        Map<String, Object> byText = new HashMap<>();
        Map<Object, Object> byIdentity = new HashMap<>();
        Map<Object, List<Object>> byKey = new HashMap<>();
        Stream.generate(keys).filter(Objects::nonNull).limit(20_000).forEach(key -> {
            String text = new String(format.text(key).getBytes(UTF_8), UTF_8);
            List<Object> names = List.of(text, format.identity(key));
            assertThat(text).hasSizeLessThanOrEqualTo(128).doesNotContain("{", "}", " ", "\n");
            assertThat(byText.computeIfAbsent(text, unused -> key)).isEqualTo(key);
            assertThat(byIdentity.computeIfAbsent(format.identity(key), unused -> key))
                    .isEqualTo(key);
            assertThat(byKey.computeIfAbsent(key, unused -> names)).isEqualTo(names);
        });
        assertThat(byKey.size()).isBetween(2_000, 19_500);
    }

    @Test
    void strings() {
        assertOneToOne(String.class, this::string);
    }

    @Test
    void records() {
        assertOneToOne(Names.class, () -> new Names(stringOrNull(), stringOrNull()));
    }

    @Test
    void listsOfLists() {
        assertOneToOne(new TypeToken<List<List<String>>>() {}.type(), () -> some(() -> some(this::stringOrNull)));
    }

    @Test
    void keysOfMixedTypes() {
        assertOneToOne(Object.class, () -> anything(3));
    }
}
