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
 * @param exact whether each line, or each cell of the columns, is a key, whatever it looks like
 */
public record KeyFile(List<String> columns, @Nullable Character separator, boolean exact) {
    static final String OR_EXACT = " If that is the key, give --exact.";

    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
    private static final Pattern SPRING_KEY = Pattern.compile("SimpleKey \\[.*]");

    /** Padded columns, quoted ones, or a row of numbers that is not one number in groups of three. */
    private static final Pattern SPACED = Pattern.compile("[^\"].*?(?<=\\H)\\h{2,}+\\H.*"
            + "|\"[^\"]*+\"\\h++\\H.*|\\d++\\h++\"[^\"]*+\".*"
            + "|(?!-?\\d{1,3}(?: \\d{3})++$)-?\\d++(?: -?\\d++){2,}+");

    /** JSON, XML or HTML, SQL, RTF, LaTeX, and the vertical output of psql, mariadb and sqlite3. */
    private static final Pattern OTHER_FORMAT = Pattern.compile(
            "\\[$|\\[?\\{\\h*(\"|$)|\\[[\"\\d][^]]*]$|<[?!a-z].*>|insert into |\\{\\\\rtf|\\\\begin\\{"
                    + "|-\\[ record \\d|\\* record \\d|\\*+ \\d+\\. row |\\w+ = ",
            Pattern.CASE_INSENSITIVE);

    /** Of psql, mariadb, sqlite3, sqlcmd and SQL*Plus. */
    private static final Pattern CLIENT_ERROR = Pattern.compile(
            "ERROR \\d{4}\\b|(psql:.* )?(ERROR|FATAL): {2}|psql: error: |(Parse|Runtime) error|Msg \\d+, Level |ORA-\\d{5}: ");

    /** Returns each key as its parts, one for each column. {@code name} is what messages call the input. */
    public List<List<String>> read(InputStream in, String name) throws IOException {
        Text text = Text.read(in, name);
        List<Row> keys = !exact ? checkedKeysOf(text) : columns.isEmpty() ? linesOf(text) : exactCellsOf(text);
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

    private List<Row> exactCellsOf(Text text) {
        List<Row> table = ClientTable.rowsOf(text);
        return Columns.select(text, table.isEmpty() ? Csv.rowsOf(text, separator) : table, columns, !table.isEmpty());
    }

    private List<Row> checkedKeysOf(Text text) {
        List<Row> lines = linesOf(text);
        requireRows(text, lines);
        List<Row> table = ClientTable.rowsOf(text);
        if (!table.isEmpty()) {
            return checkedKeysOf(text, table);
        }
        List<Row> keys = columns.isEmpty()
                ? lines.stream()
                        .filter(line -> !ClientTable.isFooter(text.line(line.line())))
                        .toList()
                : Columns.select(text, Csv.rowsOf(text, separator), columns, false);
        DamagedKeys.refuseAny(text, keys);
        for (Row key : keys) {
            String line = KeyTexts.trim(text.line(key.line()));
            if (columns.isEmpty() && hasSeveralValues(line)) {
                throw hasColumns(text, key.line());
            } else if (!Csv.hasSeparator(line) && SPACED.matcher(line).matches()) {
                throw text.refusal(key.line(), "has spaces between its columns. Export the keys as CSV." + OR_EXACT);
            }
        }
        return keys;
    }

    private List<Row> checkedKeysOf(Text text, List<Row> table) {
        boolean narrow = table.get(0).cells().size() == 1;
        if (columns.isEmpty() && !narrow) {
            throw hasColumns(text, table.get(0).line());
        }
        List<Row> keys = Columns.select(text, table, columns.isEmpty() ? List.of("1") : columns, true);
        DamagedKeys.refuseAny(text, keys);
        for (Row key : keys) {
            // As from string_agg, array_agg or json_agg.
            if (narrow && hasSeveralValues(key.cells().get(0))) {
                throw text.refusal(
                        key.line(),
                        "has several values in one cell. Select one key a row. If that is the key, give --column 1 --exact.");
            }
        }
        return keys;
    }

    private static List<Row> linesOf(Text text) {
        return IntStream.rangeClosed(1, text.size())
                .mapToObj(number -> new Row(number, List.of(text.line(number))))
                .filter(row -> !row.isBlank())
                .toList();
    }

    private static void requireRows(Text text, List<Row> lines) {
        for (Row row : lines) {
            String line = KeyTexts.trim(text.line(row.line()));
            if (CLIENT_ERROR.matcher(line).lookingAt()) {
                throw text.refusal(row.line(), "is a SQL client's error, so keys may be missing." + OR_EXACT);
            } else if (row.line() == lines.get(0).line()
                    && OTHER_FORMAT.matcher(line).lookingAt()) {
                throw text.refusal(
                        row.line(),
                        "looks like JSON, markup, SQL or a client's vertical output. Export the keys as CSV."
                                + OR_EXACT);
            }
        }
    }

    private static boolean hasSeveralValues(String text) {
        return Csv.hasSeparator(text) && !SPRING_KEY.matcher(text).matches();
    }

    private static CommandException hasColumns(Text text, int number) {
        return text.refusal(
                number,
                "has several columns. Name the key's with --column, by its header or its number."
                        + " Or give --exact if each line is one key.");
    }
}
