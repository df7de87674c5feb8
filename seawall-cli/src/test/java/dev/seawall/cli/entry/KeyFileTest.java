package dev.seawall.cli.entry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFileTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void marksLineEndsAndBlankLinesAreNoKeys(String charset) throws IOException {
        String text = "\uFEFF42\r\n\r\n \t\ncafé\r東京\n\uFEFFjoined";

        assertThat(read(text.getBytes(Charset.forName(charset)))).containsExactly("42", "café", "東京", "joined");
    }

    @Test
    void anEncodingThatWouldHaveToBeGuessedIsRefused() {
        assertThatThrownBy(() -> read("café\n".getBytes(ISO_8859_1))).hasMessageContaining("Save it as UTF-8");
        assertThatThrownBy(() -> read("42\n".getBytes(UTF_16LE))).hasMessageContaining("Save it as UTF-8");
    }

    @Test
    void aSecondColumnIsRefusedByItsLine() {
        assertThatThrownBy(() -> read("1\n\n2\tkettle\n".getBytes(UTF_8))).hasMessageContaining("Line 3 of keys.txt");
    }

    @Test
    void anEmptyFileIsNoSuccess() {
        assertThatThrownBy(() -> read("\n \n".getBytes(UTF_8))).hasMessageContaining("no key");
    }

    @Test
    void paddingAndQuotesMayOrMayNotBelongToTheKey() {
        assertThat(KeyTexts.of("shop:products:", "42")).containsExactly("42");
        assertThat(KeyTexts.of("shop:products:", " 42\u00A0")).containsExactly("%2042%u00A0", "42");
        assertThat(KeyTexts.of("shop:products:", "\"a\"\"b\"")).containsExactly("\"a\"\"b\"", "a\"b");
    }

    private static List<String> read(byte[] bytes) throws IOException {
        return KeyFile.read(new ByteArrayInputStream(bytes), "keys.txt");
    }
}
