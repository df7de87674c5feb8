package dev.seawall.cli.keyfile;

import dev.seawall.cli.entry.KeyTexts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A result as psql, mariadb, mysql, sqlite3 or sqlcmd prints it: a header, a rule under it, rows and their count. */
final class ClientTable {
    private static final Pattern RULE = Pattern.compile("(?=.*[-─═]{2})[-+|:\\h\\u2500-\\u257F]++");
    private static final Pattern BAR = Pattern.compile("[|│║]");
    private static final Pattern DASHES = Pattern.compile("-+");
    private static final Pattern FOOTER =
            Pattern.compile("\\(\\d+ (rows?( affected)?|行记录)\\)|\\d+ rows? (in set|selected).*|Time: [\\d.,]+ ms.*");
    private static final Pattern COUNT = Pattern.compile("\\((\\d{1,9}) rows?\\)");

    /** What a client says of other statements. It counts only before the header and after a footer, since it may be a key. */
    private static final Pattern STATUS = Pattern.compile("BEGIN|COMMIT|SET|(INSERT 0|UPDATE|DELETE|MERGE) \\d+|Bye");

    private ClientTable() {}

    static boolean isFooter(String line) {
        return FOOTER.matcher(KeyTexts.trim(line)).matches();
    }

    /** Returns the header, which may be blank, and then the rows, or nothing if the text is no such table. */
    static List<Row> rowsOf(Text text) {
        List<Integer> rules = IntStream.rangeClosed(2, text.size())
                .filter(number -> isRule(text.line(number)) && isContent(text.line(number - 1)))
                .boxed()
                .toList();
        if (rules.isEmpty()) {
            return List.of();
        }
        // A title or the query may have a rule of its own, above a box.
        int rule = rules.stream()
                .filter(number -> startsWithBar(text.line(number - 1)))
                .findFirst()
                .orElse(rules.get(0));
        boolean boxed = startsWithBar(text.line(rule - 1));
        List<Integer> starts = BAR.matcher(text.line(rule - 1)).find()
                ? List.of()
                : DASHES.matcher(text.line(rule))
                        .results()
                        .map(MatchResult::start)
                        .toList();
        if (starts.size() == 1 && text.lines().stream().noneMatch(ClientTable::isFooter)) {
            // It may be a list with a line through it, whose first key must not be taken for a header.
            return List.of();
        }
        if (!boxed && rules.size() > 1) {
            throw text.refusal(
                    rules.get(1), "is a second rule, as in vertical output or a second table. Export the keys as CSV.");
        }
        List<Row> rows = new ArrayList<>();
        int first = rule - 1;
        if (boxed && (rule == text.size() || !startsWithBar(text.line(rule + 1)))) {
            // The rule is the bottom of a box that has no header.
            while (first > 1 && startsWithBar(text.line(first - 1))) {
                first--;
            }
            rows.add(new Row(
                    first,
                    Collections.nCopies(betweenBars(text.line(first), true).size(), "")));
        }
        boolean ended = false;
        for (int number = 1; number <= text.size(); number++) {
            String line = text.line(number);
            if (isFooter(line)) {
                ended = number > first;
                requireNotWrapped(text, number, rows.size() - 1);
                continue;
            }
            if (!isContent(line)
                    || (number < first && isTitle(line))
                    || ((number < first || ended) && STATUS.matcher(line).matches())) {
                continue;
            }
            if (number < first || (boxed && !startsWithBar(line))) {
                throw text.refusal(
                        number,
                        "is outside the table that starts on line " + first
                                + ". Leave only the table, or give --exact if each line is one key.");
            }
            List<String> cells = boxed || starts.isEmpty() ? betweenBars(line, boxed) : under(starts, line);
            if (!rows.isEmpty() && cells.size() != rows.get(0).cells().size()) {
                throw text.refusal(number, "does not have the columns of the header. Export the table as CSV.");
            }
            rows.add(new Row(number, cells));
        }
        return rows;
    }

    /** psql goes on in the next line with a value that is too wide, or that has a line end in it. */
    private static void requireNotWrapped(Text text, int footer, int rows) {
        Matcher count = COUNT.matcher(text.line(footer));
        if (count.matches() && rows > Integer.parseInt(count.group(1))) {
            throw text.refusal(
                    footer, "follows " + rows + " lines, so a value may run over two. Export the table as CSV.");
        }
    }

    /** What stands above a header is skipped only if it is a sentence, a prompt or a query, and so hardly a key. */
    private static boolean isTitle(String line) {
        return KeyTexts.trim(line).contains(" ") && !BAR.matcher(line).find();
    }

    private static boolean isRule(String line) {
        return RULE.matcher(line).matches();
    }

    private static boolean isContent(String line) {
        return !line.isBlank() && !isRule(line);
    }

    private static boolean startsWithBar(String line) {
        return BAR.matcher(line.stripLeading()).lookingAt();
    }

    private static List<String> betweenBars(String line, boolean boxed) {
        List<String> cells = Stream.of(BAR.split(line, -1)).map(KeyTexts::trim).toList();
        return boxed ? cells.subList(1, cells.size() - 1) : cells;
    }

    /** Without bars, each column starts where its dashes do. */
    private static List<String> under(List<Integer> starts, String line) {
        List<String> cells = new ArrayList<>();
        for (int i = 0; i < starts.size(); i++) {
            int from = i == 0 ? 0 : Math.min(starts.get(i), line.length());
            int to = i + 1 == starts.size() ? line.length() : Math.min(starts.get(i + 1), line.length());
            if (to < line.length() && line.charAt(to - 1) != ' ') {
                // A value has run into the next column.
                return List.of();
            }
            cells.add(KeyTexts.trim(line.substring(from, to)));
        }
        return cells;
    }
}
