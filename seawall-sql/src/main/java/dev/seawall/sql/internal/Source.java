package dev.seawall.sql.internal;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.feature.Feature;
import net.sf.jsqlparser.statement.Statement;
import org.jspecify.annotations.Nullable;

/** One statement's tokens. The parser sees each string and quoted name as its position among them. */
final class Source {
    private static final int MAX_TOKENS = 50_000;
    private static final long PARSE_NANOS = Duration.ofSeconds(2).toNanos();

    private final List<Token> tokens;
    private final Dialect dialect;

    Source(List<Token> tokens, Dialect dialect) {
        this.tokens = tokens;
        this.dialect = dialect;
    }

    Dialect dialect() {
        return dialect;
    }

    List<Token> tokens() {
        return tokens;
    }

    boolean is(int position, String wordOrSymbol) {
        return position >= 0 && position < tokens.size() && tokens.get(position).is(wordOrSymbol);
    }

    boolean isAny(int position, Set<String> wordsOrSymbols) {
        return wordsOrSymbols.stream().anyMatch(word -> is(position, word));
    }

    /** Returns the name that follows a position and some words, without its schema, or null. */
    @Nullable
    String nameAfter(int position, Set<String> skipped) {
        int at = position + 1;
        while (isAny(at, skipped)) {
            at++;
        }
        while (is(at + 1, ".") && !is(at + 2, "*")) {
            at += 2;
        }
        return at < tokens.size() && tokens.get(at).isName() ? tokens.get(at).text() : null;
    }

    boolean has(String... wordsOrSymbols) {
        return tokens.stream().anyMatch(token -> Arrays.stream(wordsOrSymbols).anyMatch(token::is));
    }

    /** MySQL gives some operators a precedence that depends on the session, or that the parser does not know. */
    boolean hasCertainPrecedence() {
        return dialect != Dialect.MYSQL || !has("||", "&&", ":=", "xor");
    }

    /** Returns the name for an identifier of the tree. */
    String name(String identifier) {
        return identifier.startsWith("\"") ? quotedToken(identifier).text() : identifier.toLowerCase(Locale.ROOT);
    }

    boolean mayBeString(String identifier) {
        return identifier.startsWith("\"") && quotedToken(identifier).kind() == Token.Kind.NAME_OR_STRING;
    }

    /** Returns null if the value is not certain. */
    @Nullable
    String value(StringValue string) {
        Token token = tokens.get(Integer.parseInt(string.getValue()));
        return token.kind() == Token.Kind.STRING && string.getPrefix() == null ? token.text() : null;
    }

    /** Parses on the caller's thread. Returns null if the parser fails or takes too long. */
    @Nullable
    Statement parse() {
        if (tokens.size() > MAX_TOKENS) {
            return null;
        }
        String text = text();
        long start = System.nanoTime();
        // The grammar's complex mode takes exponential time in the nesting, so it is the second try.
        Statement simple = parse(text, false, start);
        return simple != null ? simple : parse(text, true, start);
    }

    private static @Nullable Statement parse(String text, boolean complex, long start) {
        try {
            CCJSqlParser parser = new TimedParser(text, start);
            Statement statement = parser.withAllowComplexParsing(complex).Statement();
            return parser.getNextToken().kind == CCJSqlParser.EOF ? statement : null;
        } catch (ParseException | RuntimeException | StackOverflowError e) {
            return null;
        }
    }

    private Token quotedToken(String identifier) {
        return tokens.get(Integer.parseInt(identifier.substring(1, identifier.length() - 1)));
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            boolean joined = is(i, ".") || is(i - 1, ".") || is(i - 1, "@") || is(i - 1, "@@") || is(i - 1, "{");
            text.append(joined ? "" : " ")
                    .append(
                            switch (token.kind()) {
                                case NAME, NAME_OR_STRING -> "\"" + i + "\"";
                                case STRING, UNCERTAIN -> "'" + i + "'";
                                case PARAMETER -> "?" + (Integer.parseInt(token.text()) + 1);
                                // After a dot, a keyword is a name.
                                case WORD -> is(i - 1, ".") ? "\"" + i + "\"" : token.text();
                                case NUMBER, SYMBOL -> token.text();
                            });
        }
        return text.toString();
    }

    /** The library's time-out needs a thread and does not stop it. This checks the clock as the parser looks ahead. */
    private static final class TimedParser extends CCJSqlParser {
        private final long start;

        TimedParser(String text, long start) {
            super(new StringProvider(text));
            this.start = start;
        }

        @Override
        public boolean getAsBoolean(Feature feature) {
            if (System.nanoTime() - start > PARSE_NANOS) {
                throw new NotUnderstoodException("it takes too long to parse");
            }
            return super.getAsBoolean(feature);
        }
    }
}
