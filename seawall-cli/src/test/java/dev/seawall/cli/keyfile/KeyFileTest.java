package dev.seawall.cli.keyfile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFileTest {
    private static final KeyFile PLAIN = new KeyFile(List.of(), null, false);

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void marksLineEndsAndBlankLinesAreNoKeys(String charset) throws IOException {
        String text = "\uFEFF42\r\n\r\n \t\ncafé\r東京\n\uFEFFjoined";

        assertThat(read(PLAIN, text.getBytes(Charset.forName(charset)))).containsExactly("42", "café", "東京", "joined");
    }

    @Test
    void anEncodingThatWouldHaveToBeGuessedIsRefusedByItsLine() {
        assertThatThrownBy(() -> read(PLAIN, "1\ncafé\n".getBytes(ISO_8859_1)))
                .hasMessageContainingAll("Line 2", "Save it as UTF-8");
        assertThatThrownBy(() -> read(PLAIN, "42\n".getBytes(UTF_16LE))).hasMessageContaining("Save it as UTF-8");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "42,kettle",
                "42;kettle",
                "42\tkettle",
                " 42 | kettle",
                "42,",
                "\"42\",\"kettle\"",
                "42   tea",
                "\"42\" \"tea\"",
                "42 \"tea\"",
                "42 7 1000"
            })
    void aSecondColumnIsRefusedByItsLine(String line) {
        assertRefused(PLAIN, "1\n\n" + line, "Line 3 of keys.txt", "columns");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " id \n----\n 42\n  7\n(2 rows)\n\n",
                "shop=> select id from product;\n id \n----\n 42\n  7\n(2 rows)\n\nTime: 0.412 ms\n",
                "+----+\n| id |\n+----+\n| 42 |\n|  7 |\n+----+\n2 rows in set (0.001 sec)\n",
                "--------------\nselect id from product\n--------------\n\n+----+\n| id |\n+----+\n| 42 |\n|  7 |\n+----+\n",
                "BEGIN\n id \n----\n 42\n  7\n(2 rows)\n\nUPDATE 2\nCOMMIT\n",
                "+----+\n| id |\n+----+\n| 42 |\n|  7 |\n+----+\n2 rows in set (0.001 sec)\n\nBye\n",
                "+----+\n| 42 |\n|  7 |\n+----+\n",
                "┌────┐\n│ id │\n├────┤\n│ 42 │\n│  7 │\n└────┘\n",
                "| id |\n|---:|\n| 42 |\n| 7 |\n",
                "id         \n-----------\n         42\n          7\n\n(2 rows affected)\n"
            })
    void aClientsTableOfOneColumnNeedsNoOption(String text) throws IOException {
        assertThat(read(PLAIN, text)).containsExactly("42", "7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,id\n\"kettle, \"\"red\"\"\nand tall\",42\ntea,7\n",
                "sep=;\nChanged products;;\n;;\nname;ID;price\nkettle, red;42;1,50\n;;\ntea;7;2,00\n",
                "name\tid\nkettle, 12\" tall\t42\ntea\t7\n",
                "name|id\nkettle|42\ntea|7\n(2 rows)\n",
                "name, id\nkettle, \"42\"\nname, id\ntea, 7\n",
                "  name  | id \n--------+----\n kettle | 42\n tea    |  7\n(2 rows)\n",
                "+--------+----+\n| name   | id |\n+--------+----+\n| kettle | 42 |\n| tea    |  7 |\n+--------+----+\n",
                "name        id\n----------  --\nred kettle  42\ntea         7\n"
            })
    void aTableOfSeveralColumnsNeedsTheKeysColumn(String text) throws IOException {
        assertRefused(PLAIN, text, "--column");
        assertThat(read(columns("id"), text)).containsExactly("42", "7");
    }

    @Test
    void aColumnIsFoundByItsNumberAndAKeyCanHaveSeveral() throws IOException {
        assertThat(read(columns("2"), "kettle,42\ntea,7")).containsExactly("42", "7");
        assertThat(read(columns("shop", "id"), "id,name,shop\n42,kettle,acme")).containsExactly("acme+42");
    }

    @Test
    void aTableWhoseKeysCouldBeMisreadIsRefused() {
        assertRefused(columns("id"), "name,id\ntea,7\nkettle, red,42", "Line 3", "has 3 columns");
        assertRefused(columns("id"), "name,id\ntea,7\n42", "Line 3", "has 1 column");
        assertRefused(columns("id"), "name,id\ntea,7\nkettle,", "Line 3", "nothing in the key's column");
        assertRefused(columns("id"), "name,id\n\"tea,7\nkettle,42", "Line 2", "quote");
        assertRefused(columns("id"), "id,id\n1,2", "2 columns named 'id'");
        assertRefused(columns("sku"), "name,id\ntea,7", "Line 1", "no header with 'sku'");
        assertRefused(columns("3"), "tea,7", "Line 1", "asks for more");
        assertRefused(columns("id"), " name | id\n------+----\n a|b  | 42", "Line 3", "columns of the header");
        assertRefused(PLAIN, "1\n id\n----\n 3\n(1 row)", "Line 1", "outside the table");
        assertRefused(columns("2"), "id | 42\n---+---\nid | 7\n---+---\nid | 8", "Line 4", "vertical");
        assertRefused(columns("2"), "id | 42\n---+---\nid | 7", "Line 3", "vertical");
        assertRefused(PLAIN, "Changed\n-------\n42,kettle", "Line 3", "several columns");
    }

    @Test
    void aLineThroughAListMakesNoKeyAHeader() throws IOException {
        assertThat(read(PLAIN, "42\n---\n7")).contains("42", "7");
    }

    @Test
    void aSeparatorThatIsUnclearMustBeNamed() throws IOException {
        String text = "42;1,50\n7;2,00";

        assertRefused(columns("1"), text, "Line 1", "',' or ';'", "--separator");
        assertThat(read(new KeyFile(List.of("1"), ';', false), text)).containsExactly("42", "7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\n42\n]",
                "[42]",
                "{\"id\": 42}",
                "<?xml version=\"1.0\"?>\n<id>42</id>",
                "INSERT INTO product VALUES (42)",
                "-[ RECORD 1 ]\nid | 42",
                "* Record 1           \nid 42",
                "   id = 42\n\n   id = 7",
                "{\\rtf1\\ansi\n42\\\n}",
                "\\begin{tabular}{r}\n42 \\\\",
                "*************************** 1. row ***************************\nid: 42"
            })
    void anotherFormatIsRefused(String text) {
        assertRefused(PLAIN, text, "Line 1", "as CSV");
    }

    @Test
    void numbersThatASpreadsheetHasRoundedAreRefused() throws IOException {
        assertRefused(PLAIN, "42\n1.23457E+11", "Line 2", "rounded");
        assertRefused(PLAIN, "id\n1834567890123450000\n1834567890123470000", "Line 2", "zeros after 15 digits");
        assertThat(read(PLAIN, "1834567890123450000\n1834567890123456789")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "1,83E+18 = exponent",
                "1.83456789012346E+018 = exponent",
                "1.234567E6 = exponent",
                "(5) = brackets",
                "'########' = spreadsheet's error",
                "'#N/A' = spreadsheet's error",
                "'#DIV/0!' = spreadsheet's error",
                "Err:502 = spreadsheet's error",
                "1/31/2024 = date",
                "31.01.2024 09:30 = date",
                "2024-01-31 09:30:00+00 = date",
                "2-Mar = date"
            })
    void aCellThatNoLongerHoldsItsKeyIsRefusedUnlessItIsSaidToBeExact(String cell, String cause) throws IOException {
        String table = "name;id\ntea;7\nkettle;" + cell;

        assertRefused(PLAIN, "7\n" + cell, "Line 2", cause);
        assertRefused(columns("id"), table, "Line 3", cause, "--exact");
        assertThat(read(new KeyFile(List.of("id"), null, true), table)).containsExactly("7", cell);
    }

    @Test
    void keysThatOnlyResembleDamageOrAClientsWordsAreKept() throws IOException {
        List<String> keys =
                List.of("1e5", "#1", "#FFF", "1.2.3", "2024-01-31", "1 234 567", "red kettle", "SET", "Bye");

        assertThat(read(PLAIN, String.join("\n", keys))).isEqualTo(keys);
        assertThat(read(PLAIN, "word\n----\n" + String.join("\n", keys) + "\n(9 rows)"))
                .isEqualTo(keys);
    }

    @ParameterizedTest
    @ValueSource(strings = {"42,7", "{42,7}", "(42,kettle)", "[{\"id\":42}, {\"id\":7}]"})
    void anAggregateInATablesOneCellIsRefused(String cell) throws IOException {
        String table = " agg \n-----\n " + cell + "\n(1 row)\n";

        assertRefused(PLAIN, table, "Line 3", "several values");
        assertThat(read(new KeyFile(List.of("1"), null, true), table)).containsExactly(cell);
    }

    @ParameterizedTest
    @ValueSource(strings = {" 1834567890.\n. 123456789", " kettle+\n tea"})
    void aValueThatPsqlHasSpreadOverTwoLinesIsRefused(String lines) {
        assertRefused(PLAIN, "     id     \n------------\n" + lines + "\n(1 row)\n", "Line 5", "run over two");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ERROR 1054 (42S22) at line 1: Unknown column 'nope' in 'SELECT'",
                "ERROR:  canceling statement due to statement timeout",
                "psql:keys.sql:1: ERROR:  division by zero",
                "psql: error: connection to server failed"
            })
    void aClientsErrorIsNoKey(String error) {
        assertRefused(PLAIN, "42\n" + error, "Line 2", "SQL client's error");
    }

    @Test
    void aWorkbookIsRefusedAsOne() throws IOException {
        ByteArrayOutputStream xlsx = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(xlsx)) {
            zip.putNextEntry(new ZipEntry("[Content_Types].xml"));
        }

        assertThatThrownBy(() -> read(PLAIN, xlsx.toByteArray())).hasMessageContainingAll("workbook", "CSV UTF-8");
    }

    @Test
    void keysThatOnlyLookLikeColumnsCanBeGiven() throws IOException {
        assertThat(read(PLAIN, "SimpleKey [acme, 7]\n\"a,b\"")).containsExactly("SimpleKey [acme, 7]", "\"a,b\"");
        assertThat(read(new KeyFile(List.of(), null, true), "acme,7\n---\n1E+5"))
                .containsExactly("acme,7", "---", "1E+5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n \n", " id \n----\n(0 rows)\n"})
    void aFileWithNoKeyIsNoSuccess(String text) {
        assertRefused(PLAIN, text, "no key");
    }

    private static KeyFile columns(String... names) {
        return new KeyFile(List.of(names), null, false);
    }

    private static void assertRefused(KeyFile file, String text, String... words) {
        assertThatThrownBy(() -> read(file, text)).hasMessageContainingAll(words);
    }

    private static List<String> read(KeyFile file, String text) throws IOException {
        return read(file, text.getBytes(UTF_8));
    }

    private static List<String> read(KeyFile file, byte[] bytes) throws IOException {
        return file.read(new ByteArrayInputStream(bytes), "keys.txt").stream()
                .map(parts -> String.join("+", parts))
                .toList();
    }
}
