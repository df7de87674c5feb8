package dev.seawall.cli.keyfile;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Columns with a comma, a semicolon, a bar or a tab between them. */
final class Csv {
    private static final String SEPARATORS = ",;|\t";
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"");
    private static final Pattern SEPARATOR = Pattern.compile("[" + SEPARATORS + "]");

    /** Excel reads the separator from such a line. */
    private static final Pattern HINT = Pattern.compile("sep=.");

    private Csv() {}

    static boolean hasSeparator(String line) {
        return SEPARATOR.matcher(withoutQuoted(line)).find();
    }

    static List<Row> rowsOf(Text text, @Nullable Character given) {
        char separator = given == null ? separatorOf(text) : given;
        CSVFormat format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .get();
        List<Row> rows = new ArrayList<>();
        int line = 1;
        try (CSVParser parser = CSVParser.parse(String.join("\n", text.lines()), format)) {
            for (CSVRecord cells : parser) {
                Row row = new Row(line, cells.toList());
                String first = text.line(line);
                if (!row.isBlank()
                        && !ClientTable.isFooter(first)
                        && !HINT.matcher(first).matches()) {
                    rows.add(row);
                }
                line = (int) parser.getCurrentLineNumber() + 1;
            }
        } catch (IOException | UncheckedIOException malformed) {
            throw text.refusal(line, "has a quote that does not end with its cell. Export the table as CSV.");
        }
        return rows;
    }

    /** Takes the one that the most lines have. A wrong guess would evict the wrong keys, so a tie is refused. */
    private static char separatorOf(Text text) {
        Map<Character, Integer> lines = new TreeMap<>();
        for (String line : text.lines()) {
            withoutQuoted(line)
                    .chars()
                    .filter(c -> SEPARATORS.indexOf(c) >= 0)
                    .distinct()
                    .forEach(c -> lines.merge((char) c, 1, Integer::sum));
        }
        if (lines.isEmpty()) {
            return ',';
        }
        int most = Collections.max(lines.values());
        List<Character> found = lines.keySet().stream()
                .filter(c -> lines.getOrDefault(c, 0) == most)
                .toList();
        if (found.size() == 1 || found.get(0) == '\t') {
            return found.get(0);
        }
        int first = IntStream.rangeClosed(1, text.size())
                .filter(number -> hasSeparator(text.line(number)))
                .findFirst()
                .orElseThrow();
        throw text.refusal(
                first,
                found.stream()
                        .map(c -> "'" + c + "'")
                        .collect(Collectors.joining(
                                " or ", "may have ", " between its columns. Name one with --separator.")));
    }

    private static String withoutQuoted(String line) {
        return QUOTED.matcher(line).replaceAll("");
    }
}
