package dev.seawall.cli.keyfile;

import dev.seawall.cli.entry.KeyTexts;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the cells that a spreadsheet or a client has written in a form from which the key cannot be told. */
final class DamagedKeys {
    private static final String AS_TEXT = " Export the keys again, with their column as text.";

    private static final Pattern LONG_NUMBER = Pattern.compile("\\d{16,}");
    private static final int SPREADSHEET_DIGITS = 15;
    private static final int TELLING_ZEROS = 4;

    private record Damage(Pattern form, String problem) {
        Damage(String form, String problem) {
            this(Pattern.compile("\"?(?:" + form + ")\"?"), problem);
        }
    }

    private static final List<Damage> DAMAGES = List.of(
            // 1e5, with no point and no sign, is more likely a hexadecimal id.
            new Damage(
                    "-?\\d(?:[.,]\\d+[eE]\\+?|[eE]\\+)\\d+",
                    "has a number with an exponent, so it may have been rounded." + AS_TEXT),
            new Damage("\\(\\d+\\)", "has a number in brackets, which may mean minus." + AS_TEXT),
            new Damage(
                    "#{3,}|#N/?[AVD]|#[¡¿]?[\\p{Lu}/0]+[!?]|Err:\\d{3}",
                    "has a spreadsheet's error in place of a key. Mend that cell, or widen its column."),
            new Damage(
                    "(?:\\d\\d?[/.]\\d\\d?[/.]\\d{4}|\\d\\d?/\\d\\d?/\\d\\d|\\d{4}/\\d\\d?/\\d\\d?)(?: \\d\\d?:\\d\\d.*)?"
                            + "|\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d.*"
                            + "|\\d\\d?-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:-\\d\\d)?",
                    "has a date that is not written as Java writes it: 2024-01-31, or 2024-01-31T09:30."));

    private DamagedKeys() {}

    static void refuseAny(Text text, List<Row> keys) {
        StringBuilder tails = new StringBuilder();
        int firstLong = 0;
        for (Row key : keys) {
            for (String cell : key.cells()) {
                String value = KeyTexts.trim(cell);
                for (Damage damage : DAMAGES) {
                    if (damage.form().matcher(value).matches()) {
                        throw text.refusal(key.line(), damage.problem() + KeyFile.OR_EXACT);
                    }
                }
                if (LONG_NUMBER.matcher(value).matches()) {
                    tails.append(value, SPREADSHEET_DIGITS, value.length());
                    firstLong = firstLong == 0 ? key.line() : firstLong;
                }
            }
        }
        if (tails.length() >= TELLING_ZEROS && tails.chars().allMatch(digit -> digit == '0')) {
            throw text.refusal(
                    firstLong,
                    "has only zeros after 15 digits, as when a spreadsheet has cut it." + AS_TEXT + KeyFile.OR_EXACT);
        }
    }
}
