package dev.seawall.cli.entry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTextsTest {
    @Test
    void paddingAndQuotesMayOrMayNotBelongToTheKey() {
        assertThat(textsOf("42")).containsExactly("42");
        assertThat(textsOf(" 42\u00A0")).containsExactly("%2042%u00A0", "42");
        assertThat(textsOf("\"a\"\"b\"")).containsExactly("\"a\"\"b\"", "a\"b");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1234.0",
                "1234,00",
                "001234",
                "+1234",
                "1,234",
                "1.234",
                "1\u202F234",
                "1'234",
                "\"1,234.00\"",
                "=\"1234\"",
                "'1234",
                "'1234'",
                "“1234”",
                "1234 kettle"
            })
    void aNumberIsFoundHoweverItIsFormatted(String typed) {
        assertThat(textsOf(typed)).contains("1234");
    }

    @Test
    void aKeyThatOnlyLooksLikeAFormattedNumberIsFoundToo() {
        assertThat(textsOf("007")).containsExactly("007", "7");
        assertThat(textsOf("42.5")).containsExactly("42.5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{550E8400-E29B-41D4-A716-446655440000}", "0x550E8400E29B41D4A716446655440000"})
    void aUuidIsFoundAsDatabasesPrintIt(String typed) {
        assertThat(textsOf(typed)).contains("550e8400-e29b-41d4-a716-446655440000");
    }

    private static List<String> textsOf(String key) {
        return KeyTexts.of("shop:products:", key);
    }
}
