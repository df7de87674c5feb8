package dev.seawall.cli.output;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** All output passes through here, so that no text from Redis or a file can control a terminal. */
public final class Printer {
    private static final int WIDTH = 110;

    /** Controls, invisible characters, and those that reorder or break a line. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private final PrintWriter out;

    public Printer(PrintWriter out) {
        this.out = out;
    }

    public void line(String text) {
        out.println(printable(text).stripTrailing());
    }

    /** Prints a label, and beside it a text that is wrapped between words. */
    public void hanging(String label, String text) {
        StringBuilder line = new StringBuilder(label);
        for (String word : text.split(" ", -1)) {
            if (line.length() > label.length() && line.length() + word.length() > WIDTH) {
                line(line.toString());
                line = new StringBuilder(" ".repeat(label.length()));
            }
            line.append(word).append(' ');
        }
        line(line.toString());
    }

    /** Prints rows in columns, given an {@code l} or an {@code r} for each column's alignment. */
    public void table(String alignments, List<List<String>> rows) {
        StringJoiner format = new StringJoiner("  ");
        for (int i = 0; i < alignments.length(); i++) {
            int column = i;
            int width = rows.stream()
                    .mapToInt(row -> printable(row.get(column)).length())
                    .reduce(1, Math::max);
            format.add((alignments.charAt(column) == 'l' ? "%-" : "%") + width + "s");
        }
        rows.forEach(row -> line(
                format.toString().formatted(row.stream().map(Printer::printable).toArray())));
    }

    public void json(Object value) {
        JsonMapper mapper = JsonMapper.builder()
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
                .defaultPropertyInclusion(
                        JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.NON_NULL))
                .build();
        try {
            mapper.writerWithDefaultPrettyPrinter()
                    .writeValueAsString(value)
                    .lines()
                    .forEach(this::line);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The escape is JSON's, so it leaves JSON valid. */
    private static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(match -> match.group()
                        .chars()
                        .mapToObj(unit -> String.format("\\\\u%04X", unit))
                        .collect(Collectors.joining()));
    }
}
