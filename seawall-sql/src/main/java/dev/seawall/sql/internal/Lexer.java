package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits a text into statements and tokens by the database's own rules. The parser has one set of rules for comments
 * and quotes, and where those differ it would read another statement than the database runs.
 */
final class Lexer {
    private static final Pattern NUMBER = Pattern.compile("0[xXbB]\\p{XDigit}+|(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$([\\p{L}_][\\p{L}\\d_]*)?\\$");
    private static final Pattern OPERATOR = Pattern.compile(
            "->>|#>>|<=>|<->|!~\\*|<=|>=|<>|!=|::|:=|=>|\\|\\||&&|->|#>|@>|<@|@@|<<|>>|~\\*|!~|.", Pattern.DOTALL);
    private static final Set<String> STRING_PREFIXES = Set.of("e", "n", "x", "b");

    private final String sql;
    private final Dialect dialect;
    private final List<List<Token>> statements = new ArrayList<>();
    private List<Token> tokens = new ArrayList<>();
    private int at;
    private int parameters;

    private Lexer(String sql, Dialect dialect) {
        this.sql = sql;
        this.dialect = dialect;
    }

    static List<List<Token>> statements(String sql, Dialect dialect) {
        Lexer lexer = new Lexer(sql, dialect);
        while (lexer.at < sql.length()) {
            lexer.next();
        }
        lexer.endStatement();
        return lexer.statements;
    }

    private void next() {
        char c = sql.charAt(at);
        if (c <= ' ') {
            at++;
        } else if (startsLineComment()) {
            while (at < sql.length()
                    && sql.charAt(at) != '\n'
                    && (dialect == Dialect.MYSQL || sql.charAt(at) != '\r')) {
                at++;
            }
        } else if (sql.startsWith("/*", at)) {
            skipComment();
        } else if (c == ';') {
            at++;
            endStatement();
        } else if (c == '\'') {
            String text = quoted(false);
            add(text.indexOf('\\') < 0 ? Token.Kind.STRING : Token.Kind.UNCERTAIN, text);
        } else if (c == '"' || (c == '`' && dialect != Dialect.POSTGRESQL)) {
            add(
                    c == '"' && dialect == Dialect.MYSQL ? Token.Kind.NAME_OR_STRING : Token.Kind.NAME,
                    quoted(false).toLowerCase(Locale.ROOT));
        } else if (c == '?') {
            parameter();
        } else if (c == '$' && dialect != Dialect.MYSQL) {
            dollarQuoted();
        } else if (isWordPart(c) && !Character.isDigit(c)) {
            word();
        } else {
            numberOrSymbol();
        }
    }

    private boolean startsLineComment() {
        if (dialect == Dialect.MYSQL) {
            return sql.charAt(at) == '#'
                    || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '));
        }
        return sql.startsWith("--", at) || (dialect == Dialect.H2 && sql.startsWith("//", at));
    }

    private void skipComment() {
        if (dialect == Dialect.MYSQL && (sql.startsWith("/*!", at) || sql.startsWith("/*M!", at))) {
            throw new NotUnderstoodException("it has an executable comment");
        }
        int depth = 0;
        do {
            if (at >= sql.length()) {
                throw new NotUnderstoodException("a comment does not end");
            } else if (sql.startsWith("/*", at) && (depth == 0 || dialect != Dialect.MYSQL)) {
                depth++;
                at += 2;
            } else if (sql.startsWith("*/", at)) {
                depth--;
                at += 2;
            } else {
                at++;
            }
        } while (depth > 0);
    }

    private String quoted(boolean escapes) {
        char quote = sql.charAt(at++);
        boolean mayEscape = dialect == Dialect.MYSQL ? quote != '`' : dialect == Dialect.POSTGRESQL && quote == '\'';
        StringBuilder text = new StringBuilder();
        while (at < sql.length()) {
            char c = sql.charAt(at++);
            boolean quoteFollows = at < sql.length() && sql.charAt(at) == quote;
            if (c == '\\' && mayEscape) {
                if (quoteFollows && !escapes) {
                    return endAfterBackslash(text);
                }
                at++;
            } else if (c == quote) {
                if (!quoteFollows) {
                    return text.toString();
                }
                at++;
            }
            text.append(c);
        }
        throw new NotUnderstoodException("a quote does not end");
    }

    /** The session's mode decides whether a string ends here. Only in {@code escape '\'} is it plain that it does. */
    private String endAfterBackslash(StringBuilder text) {
        if (dialect != Dialect.POSTGRESQL
                || !text.isEmpty()
                || tokens.isEmpty()
                || !tokens.get(tokens.size() - 1).is("escape")) {
            throw new NotUnderstoodException("it has a backslash before a quote, whose meaning depends on the session");
        }
        at++;
        return "\\";
    }

    private void parameter() {
        at++;
        if (dialect == Dialect.POSTGRESQL && sql.startsWith("?", at)) {
            // The driver's spelling of JSON's ?, ?| and ?&. Another operator that the parser knows will do.
            at += sql.startsWith("?|", at) || sql.startsWith("?&", at) ? 2 : 1;
            add(Token.Kind.SYMBOL, "@>");
        } else if (at < sql.length() && Character.isDigit(sql.charAt(at))) {
            throw new NotUnderstoodException("it has numbered parameters");
        } else {
            add(Token.Kind.PARAMETER, Integer.toString(parameters++));
        }
    }

    private void dollarQuoted() {
        String quote = match(DOLLAR_QUOTE);
        int end = quote == null ? -1 : sql.indexOf(quote, at);
        if (quote == null || end < 0) {
            throw new NotUnderstoodException("it has a stray dollar sign");
        }
        add(Token.Kind.STRING, sql.substring(at, end));
        at = end + quote.length();
    }

    private void word() {
        int start = at;
        while (at < sql.length() && isWordPart(sql.charAt(at))) {
            at++;
        }
        String word = sql.substring(start, at).toLowerCase(Locale.ROOT);
        boolean prefix = (STRING_PREFIXES.contains(word) && (dialect == Dialect.POSTGRESQL || !word.equals("e")))
                || (dialect == Dialect.MYSQL && word.startsWith("_"));
        if (prefix && sql.startsWith("'", at)) {
            add(Token.Kind.UNCERTAIN, quoted(word.equals("e")));
        } else if (word.equals("u") && (sql.startsWith("&'", at) || sql.startsWith("&\"", at))) {
            throw new NotUnderstoodException("it has Unicode escapes");
        } else {
            add(Token.Kind.WORD, word);
        }
    }

    private void numberOrSymbol() {
        String number = match(NUMBER);
        if (number == null) {
            add(Token.Kind.SYMBOL, Objects.requireNonNull(match(OPERATOR)));
        } else if (at < sql.length() && isWordPart(sql.charAt(at))) {
            throw new NotUnderstoodException("it has a name that starts with a digit");
        } else {
            add(Token.Kind.NUMBER, number);
        }
    }

    private @Nullable String match(Pattern pattern) {
        Matcher matcher = pattern.matcher(sql).region(at, sql.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        at = matcher.end();
        return matcher.group();
    }

    private static boolean isWordPart(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '$' || c > Byte.MAX_VALUE;
    }

    private void add(Token.Kind kind, String text) {
        tokens.add(new Token(kind, text));
    }

    private void endStatement() {
        if (!tokens.isEmpty()) {
            statements.add(tokens);
            tokens = new ArrayList<>();
        }
    }
}
