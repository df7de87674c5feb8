package dev.seawall.internal.codec.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.seawall.TypeToken;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFormatTest {
    record Sku(String tenant, long id) {
        @Override
        public String toString() {
            throw new AssertionError("The text must not depend on toString");
        }
    }

    /** Built like Spring's SimpleKey. */
    static final class Parameters {
        private final Object[] values;
        private final transient int hash;

        Parameters(Object... values) {
            this.values = values;
            hash = Arrays.deepHashCode(values);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Parameters parameters && Arrays.deepEquals(values, parameters.values);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    /** If one of these changes, old and new nodes stop invalidating each other's entries. */
    @SuppressWarnings("JavaUtilDate")
    static Stream<Arguments> golden() {
        return Stream.of(
                arguments("42", Long.class, 42L),
                arguments("-1", int.class, -1),
                arguments("", String.class, ""),
                arguments("user:1,(é中😀)", String.class, "user:1,(é中😀)"),
                arguments("%7Ba%7D%20%25%23%0A%uD800%u200B", String.class, "{a} %#\n\ud800\u200b"),
                arguments("x".repeat(128), String.class, "x".repeat(128)),
                arguments(
                        "x".repeat(64) + "#DsnrM-dFELzdHy6lUgboLyFknFwr7L8rQz60dbNMAb0", String.class, "x".repeat(129)),
                arguments("00000000-0000-0001-0000-000000000002", UUID.class, new UUID(1, 2)),
                arguments("MAY", Month.class, Month.MAY),
                arguments("1.50", BigDecimal.class, new BigDecimal("1.50")),
                arguments("0x1.8p0", Double.class, 1.5),
                arguments("01FF", byte[].class, new byte[] {1, -1}),
                arguments("1000", Date.class, new Date(1000)),
                arguments("zh-Hant", Locale.class, Locale.forLanguageTag("zh-Hant")),
                arguments("2024-05-01", LocalDate.class, LocalDate.of(2024, 5, 1)),
                arguments("1970-01-01T00:00:00Z", Instant.class, Instant.EPOCH),
                arguments(
                        "1970-01-01T09:00+09:00@Asia/Tokyo",
                        ZonedDateTime.class,
                        Instant.EPOCH.atZone(ZoneId.of("Asia/Tokyo"))),
                arguments("acme,7", Sku.class, new Sku("acme", 7)),
                arguments("a%2Cb,7", Sku.class, new Sku("a,b", 7)),
                arguments("'',7", Sku.class, new Sku("", 7)),
                arguments("~,7", Sku.class, new Sku(null, 7)),
                arguments(
                        "[(b,1),(a,2)]",
                        new TypeToken<List<Sku>>() {}.type(),
                        List.of(new Sku("b", 1), new Sku("a", 2))),
                arguments("[a,b,c]", new TypeToken<Set<String>>() {}.type(), Set.of("c", "a", "b")),
                arguments("[(a,1),(b,2)]", new TypeToken<Map<String, Integer>>() {}.type(), Map.of("b", 2, "a", 1)),
                arguments("[a,Long=1,Integer=1,~]", Parameters.class, new Parameters("a", 1L, 1, null)),
                arguments("dev.seawall.internal.codec.key.KeyFormatTest$Sku=(a,1)", Object.class, new Sku("a", 1)));
    }

    @ParameterizedTest(name = "[{index}] {0}")
    @MethodSource("golden")
    void theTextOfAKeyIsFixed(String text, Type type, Object key) {
        assertThat(KeyFormat.of(type).text(key)).isEqualTo(text);
    }

    @Test
    void theFingerprintOfAKeyTypeIsFixed() {
        assertThat(KeyFormat.of(Long.class).shape()).isEqualTo(0x88467cca);
    }

    @Test
    void anImmutableKeyIsItsOwnIdentity() {
        Sku sku = new Sku("a", 1);
        assertThat(KeyFormat.of(Sku.class).identity(sku) == sku).isTrue();
        assertThat(KeyFormat.of(Object.class).identity(sku) == sku).isTrue();
    }

    @Test
    void changingAKeyLaterDoesNotChangeItsIdentity() {
        KeyFormat<Object> format = KeyFormat.of(Object.class);
        List<String> key = new ArrayList<>(List.of("a"));
        Object identity = format.identity(key);
        key.add("b");
        assertThat(identity).isEqualTo(format.identity(List.of("a"))).isNotEqualTo(format.identity(key));
    }

    @Test
    void aNullKeyOrOneOfAnotherTypeIsRefused() {
        KeyFormat<Object> format = KeyFormat.of(Long.class);
        assertThatIllegalArgumentException().isThrownBy(() -> format.text(null)).withMessageContaining("null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> format.identity(null))
                .withMessageContaining("null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> format.identity(1))
                .withMessageContainingAll("Integer", "Long");
    }

    static final class NoEquals {}

    record HoldsNoEquals(List<NoEquals> parts) {}

    @ParameterizedTest
    @ValueSource(classes = {NoEquals.class, HoldsNoEquals.class, StringBuilder.class, InputStream.class})
    void aTypeWithNoValueIdentityIsRefusedWhenTheCacheIsBuilt(Class<?> type) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KeyFormat.of(type))
                .withMessageContaining("cannot be a key");
    }

    @Test
    void aKeyWithNoValueIdentityIsRefusedWhereAnyObjectMayBeOne() {
        for (Object key : List.of(new Object(), new NoEquals(), (Runnable) () -> {}, new Parameters(new NoEquals()))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> KeyFormat.of(Object.class).identity(key))
                    .withMessageContaining("cannot be a key");
        }
    }

    static final class Entity {
        long id = 1;
        String name = "changes";

        @Override
        public boolean equals(Object other) {
            return other instanceof Entity entity && id == entity.id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    record Labelled(long id, String name) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Labelled labelled && id == labelled.id;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }

    @Test
    void aKeyWhoseEqualsIgnoresAFieldIsRefused() {
        for (Object key : List.of(new Entity(), new Labelled(1, "changes"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> KeyFormat.of(key.getClass()).identity(key))
                    .withMessageContaining("ignores the field name");
        }
    }

    static final class Hidden {
        transient String tenant = "a";

        @Override
        public boolean equals(Object other) {
            return other instanceof Hidden hidden && tenant.equals(hidden.tenant);
        }

        @Override
        public int hashCode() {
            return tenant.hashCode();
        }
    }

    @Test
    void aKeyWhoseEqualsUsesATransientFieldIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KeyFormat.of(Hidden.class).text(new Hidden()))
                .withMessageContaining("transient field tenant");
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Digest(String algorithm, byte[] bytes) {
        Digest {
            algorithm = Objects.requireNonNullElse(algorithm, "md5");
            bytes = bytes.clone();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Digest digest
                    && algorithm.equals(digest.algorithm)
                    && Arrays.equals(bytes, digest.bytes);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(bytes);
        }
    }

    @Test
    void aRecordMayCheckItsComponentsAndHaveItsOwnEquals() {
        assertThat(KeyFormat.of(Digest.class).text(new Digest("md5", new byte[] {10})))
                .isEqualTo("md5,0A");
    }

    @Test
    @SuppressWarnings("ModifyingCollectionWithItself")
    void aCyclicOrEndlessKeyIsRefused() {
        List<Object> cyclic = new ArrayList<>();
        cyclic.add(cyclic);
        for (Object key : List.of(cyclic, Collections.nCopies(Integer.MAX_VALUE, 1))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> KeyFormat.of(Object.class).text(key))
                    .withMessageContaining("Use an id");
        }
    }
}
