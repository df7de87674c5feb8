package dev.seawall.cli.keyfile;

import static dev.seawall.cli.output.CommandException.badInput;

import dev.seawall.cli.entry.KeyTexts;
import dev.seawall.cli.output.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file of keys. A misread key would be evicted with success while the real one stays cached, so whatever
 * is unclear is refused, before anything is evicted.
 *
 * @param columns those that hold the key, if the file is a table
 * @param exact whether each line is one key, whatever it looks like
 */
public record KeyFile(List<String> columns, @Nullable Character separator, boolean exact) {
    private static final String OR_EXACT = " Or give --exact if each line is one key.";

    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
    private static final Pattern SPRING_KEY = Pattern.compile("SimpleKey \\[.*]");
    private static final Pattern ALIGNED = Pattern.compile("\\H\\h{2,}+\\H");
    private static final Pattern EXPONENT = Pattern.compile("\"?-?\\d([.,]\\d+)?[eE]\\+\\d+\"?");
    private static final Pattern LONG_NUMBER = Pattern.compile("\\d{16,}");
    private static final int SPREADSHEET_DIGITS = 15;
    private static final int TELLING_ZEROS = 4;

    /** JSON, XML or HTML, SQL, and the vertical output of psql and mariadb. */
    private static final Pattern OTHER_FORMAT = Pattern.compile(
            "\\[$|\\[?\\{\\h*(\"|$)|\\[[\"\\d][^]]*]$|<[?!a-z].*>|insert into |-\\[ record \\d|\\*+ \\d+\\. row ",
            Pattern.CASE_INSENSITIVE);

    /** Returns each key as its parts, one for each column. {@code name} is what messages call the input. */
    public List<List<String>> read(InputStream in, String name) throws IOException {
        Text text = Text.read(in, name);
        List<Row> keys = exact ? linesOf(text) : keysOf(text);
        if (keys.isEmpty()) {
            throw badInput("There is no key in " + name + ".");
        }
        for (Row key : keys) {
            if (key.cells().stream()
                    .anyMatch(cell -> CONTROL.matcher(KeyTexts.trim(cell)).find())) {
                throw text.refusal(
                        key.line(), "has a control character in its key. Give such a key as Redis has it: a%09b.");
            }
        }
        return keys.stream().map(Row::cells).toList();
    }

    private List<Row> keysOf(Text text) {
        List<Row> lines = linesOf(text);
        if (!lines.isEmpty()
                && OTHER_FORMAT
                        .matcher(KeyTexts.trim(text.line(lines.get(0).line())))
                        .lookingAt()) {
            throw text.refusal(
                    lines.get(0).line(),
                    "looks like JSON, XML, SQL or a client's vertical output. Export the keys as CSV." + OR_EXACT);
        }
        List<Row> table = ClientTable.rowsOf(text);
        List<Row> keys;
        if (!table.isEmpty()) {
            if (columns.isEmpty() && table.get(0).cells().size() > 1) {
                throw hasColumns(text, table.get(0).line());
            }
            keys = Columns.select(text, table, columns.isEmpty() ? List.of("1") : columns, true);
        } else if (!columns.isEmpty()) {
            keys = Columns.select(text, Csv.rowsOf(text, separator), columns, false);
        } else {
            keys = lines.stream()
                    .filter(line -> !ClientTable.isFooter(text.line(line.line())))
                    .toList();
            keys.forEach(key -> requireOneColumn(text, key.line()));
        }
        if (table.isEmpty()) {
            keys.forEach(key -> requireNotAligned(text, key));
        }
        requireAllDigits(text, keys);
        return keys;
    }

    private static List<Row> linesOf(Text text) {
        return IntStream.rangeClosed(1, text.size())
                .mapToObj(number -> new Row(number, List.of(text.line(number))))
                .filter(row -> !row.isBlank())
                .toList();
    }

    private static void requireOneColumn(Text text, int number) {
        String line = KeyTexts.trim(text.line(number));
        if (Csv.hasSeparator(line) && !SPRING_KEY.matcher(line).matches()) {
            throw hasColumns(text, number);
        }
    }

    private static CommandException hasColumns(Text text, int number) {
        return text.refusal(
                number, "has several columns. Name the key's with --column, by its header or its number." + OR_EXACT);
    }

    private static void requireNotAligned(Text text, Row key) {
        String line = text.line(key.line());
        if (!Csv.hasSeparator(line) && ALIGNED.matcher(line).find() && !line.startsWith("\"")) {
            throw text.refusal(key.line(), "has spaces between its columns. Export the keys as CSV." + OR_EXACT);
        }
    }

    /** A spreadsheet shows a long number with an exponent, and turns all digits after the fifteenth into zeros. */
    private static void requireAllDigits(Text text, List<Row> keys) {
        String advice = " Export the keys again, with their column as text." + OR_EXACT;
        StringBuilder tails = new StringBuilder();
        int firstLong = 0;
        for (Row key : keys) {
            for (String cell : key.cells()) {
                String value = KeyTexts.trim(cell);
                if (EXPONENT.matcher(value).matches()) {
                    throw text.refusal(key.line(), "has a number that a spreadsheet has rounded." + advice);
                }
                if (LONG_NUMBER.matcher(value).matches()) {
                    tails.append(value, SPREADSHEET_DIGITS, value.length());
                    firstLong = firstLong == 0 ? key.line() : firstLong;
                }
            }
        }
        if (tails.length() >= TELLING_ZEROS && tails.chars().allMatch(digit -> digit == '0')) {
            throw text.refusal(firstLong, "has only zeros after 15 digits, as when a spreadsheet has cut it." + advice);
        }
    }
}
