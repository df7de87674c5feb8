package dev.seawall.spring.internal.transaction;

import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.DOTALL;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a statement does to its connection's transaction, judged by its first words. */
enum StatementKind {
    READ,
    CHANGE,
    /** It may change rows and commit, as the call of a procedure does, or a TRUNCATE on MySQL. */
    OTHER,
    BEGIN,
    COMMIT,
    ROLLBACK,
    ROLLBACK_TO_SAVEPOINT,
    SET;

    private static final Pattern FIRST_WORD =
            Pattern.compile("(?:[\\s(]++|/\\*.*?\\*/|--[^\\n]*+)*+([a-zA-Z]++)", DOTALL);
    private static final Pattern CHANGES = Pattern.compile("\\b(insert|update|delete|merge)\\b", CASE_INSENSITIVE);
    private static final Pattern TO_SAVEPOINT = Pattern.compile("\\bto\\b", CASE_INSENSITIVE);

    /** Anything else after BEGIN is a block of procedural code. */
    private static final Pattern OF_TRANSACTION =
            Pattern.compile("\\s*(;|$|(work|tran|transaction|isolation|read)\\b)", CASE_INSENSITIVE);

    static StatementKind of(String text) {
        Matcher word = FIRST_WORD.matcher(text);
        if (!word.lookingAt()) {
            return OTHER;
        }
        return switch (word.group(1).toLowerCase(Locale.ROOT)) {
            case "select", "values", "show", "describe", "explain", "use", "savepoint", "release" -> READ;
            case "with" -> CHANGES.matcher(text).find() ? OTHER : READ;
            case "insert", "update", "delete", "merge", "replace", "upsert" -> CHANGE;
            case "begin", "start" ->
                OF_TRANSACTION.matcher(text).region(word.end(), text.length()).lookingAt() ? BEGIN : OTHER;
            case "commit", "end" -> COMMIT;
            case "rollback" -> TO_SAVEPOINT.matcher(text).find() ? ROLLBACK_TO_SAVEPOINT : ROLLBACK;
            case "set" -> SET;
            default -> OTHER;
        };
    }
}
