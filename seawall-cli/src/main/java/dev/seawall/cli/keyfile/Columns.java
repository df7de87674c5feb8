package dev.seawall.cli.keyfile;

import static dev.seawall.cli.output.CommandException.badInput;

import dev.seawall.cli.entry.KeyTexts;
import dev.seawall.cli.output.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a table down to the columns that hold the key. Each is named by its header, or by its number from 1. */
final class Columns {
    private static final Pattern NUMBER = Pattern.compile("[1-9]\\d{0,5}");

    private Columns() {}

    /** Without a name or {@code hasHeader}, the first row is taken for a key too, which costs nothing if it is none. */
    static List<Row> select(Text text, List<Row> rows, List<String> columns, boolean hasHeader) {
        if (rows.isEmpty()) {
            return rows;
        }
        boolean named =
                columns.stream().anyMatch(column -> !NUMBER.matcher(column).matches());
        // A title may stand above a header.
        int top = IntStream.range(0, named ? rows.size() : 1)
                .filter(at -> !indexesIn(rows.get(at), columns).contains(-1))
                .findFirst()
                .orElseThrow(() -> text.refusal(
                        rows.get(0).line(),
                        "is no header with '" + String.join("' and '", columns) + "', nor is a later line."
                                + " Give --column a name from the header, or a number from 1."));
        Row head = rows.get(top);
        List<Integer> indexes = indexesIn(head, columns);
        List<Row> selected = new ArrayList<>();
        for (Row row : rows.subList(named || hasHeader ? top + 1 : 0, rows.size())) {
            // A separator inside a cell would shift the key to another column.
            if (row.width() > head.cells().size()
                    || indexes.stream().anyMatch(at -> at >= row.cells().size())) {
                throw text.refusal(
                        row.line(),
                        "has " + Formats.count(row.cells().size(), "column") + ", but "
                                + (row.cells().size() == head.cells().size()
                                        ? "--column asks for more."
                                        : "line " + head.line() + " has "
                                                + head.cells().size()
                                                + ". Leave only the table, saved as CSV with quotes."));
            }
            Row key = new Row(row.line(), indexes.stream().map(row.cells()::get).toList());
            if (key.isBlank()) {
                throw text.refusal(row.line(), "has nothing in the key's column.");
            }
            // Files that were joined repeat their header.
            if (!(named || hasHeader) || !row.cells().equals(head.cells())) {
                requireNotVertical(text, row, named || hasHeader ? head : null);
                selected.add(key);
            }
        }
        return selected;
    }

    private static void requireNotVertical(Text text, Row row, @Nullable Row header) {
        if (header != null
                && header.width() == 2
                && row.cells().get(0).equals(header.cells().get(0))) {
            throw text.refusal(row.line(), "repeats a column's name, as in vertical output. Export the keys as CSV.");
        }
    }

    private static List<Integer> indexesIn(Row header, List<String> columns) {
        return columns.stream().map(column -> indexIn(header, column)).toList();
    }

    private static int indexIn(Row header, String column) {
        if (NUMBER.matcher(column).matches()) {
            return Integer.parseInt(column) - 1;
        }
        int[] found = IntStream.range(0, header.cells().size())
                .filter(at -> KeyTexts.trim(header.cells().get(at)).equalsIgnoreCase(column))
                .toArray();
        if (found.length > 1) {
            throw badInput("Line " + header.line() + " has " + found.length + " columns named '" + column
                    + "'. Give --column the number of one.");
        }
        return found.length == 0 ? -1 : found[0];
    }
}
