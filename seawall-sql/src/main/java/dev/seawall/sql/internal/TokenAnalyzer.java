package dev.seawall.sql.internal;

import java.util.List;
import java.util.Set;

/** Finds what a statement's tokens show. That checks the parser's tree, and stands in where there is none. */
final class TokenAnalyzer {
    /** Words that come before a parenthesis and call nothing. */
    private static final Set<String> SYNTAX = Functions.words("""
            against and as between by case columns conflict decimal distinct else except filter from group having in index
            intersect join key lateral like limit match materialized not numeric offset on or over overlaps partition
            returning select set sets table then top union using varchar varying when where""");

    /** What follows one of these is a table or a type, even with a parenthesis after it. */
    private static final Set<String> BEFORE_NO_CALL = Set.of("into", "as", "::", "with", "recursive");

    private static final Set<String> BEFORE_TARGET = Functions.words("into from table only ignore low_priority");

    private final Findings found;
    private final Source source;
    private final List<Token> tokens;

    TokenAnalyzer(Findings found, Source source) {
        this.found = found;
        this.source = source;
        this.tokens = source.tokens();
    }

    /** Refuses an answer that a word, a variable or a literal makes change by itself. */
    void findVaryingWords() {
        boolean postgresql = source.dialect() == Dialect.POSTGRESQL;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.kind() == Token.Kind.WORD
                    && !source.is(i - 1, ".")
                    && Functions.isVaryingWord(source.dialect(), token.text())) {
                found.untracked("it uses " + token.text() + ", which can change without a write");
            } else if (token.is("locked") && source.is(i - 1, "skip")) {
                found.untracked("it skips locked rows");
            } else if (token.is("nextval") || token.is("currval") || (token.is("value") && source.is(i + 1, "for"))) {
                found.untracked("it reads a sequence");
            } else if (token.is("table") && i > 0 && !source.is(0, "truncate") && !source.is(i - 1, ".")) {
                // The parser takes "(table t)" for a table named "table".
                found.untracked("it has a TABLE clause");
            } else if (!postgresql && (token.is("@") || token.is("@@"))) {
                found.untracked("it reads the state of the session");
            } else if (postgresql && !token.isName() && Functions.namesMovingDate(token.text())) {
                found.untracked("it may name a date that moves, such as 'today'");
            }
        }
    }

    /**
     * The tree loses some calls: the parser takes {@code now()} in {@code convert(now(), date)} for a type. So a known
     * function counts wherever it stands. Without a tree, any name before a parenthesis does.
     */
    void findCalls(boolean hasTree) {
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i).isName() && (source.is(i + 1, "(") ? isCall(i, hasTree) : isCallAsField(i))) {
                found.call(tokens.get(i).text());
            }
        }
    }

    private boolean isCall(int at, boolean hasTree) {
        Token name = tokens.get(at);
        Functions.Volatility listed = found.catalog.functions().get(name.text());
        if (source.isAny(source.is(at - 1, ".") ? at - 3 : at - 1, BEFORE_NO_CALL)) {
            return false;
        } else if (source.isAny(at, SYNTAX)) {
            return listed == Functions.Volatility.WRITES;
        }
        return !hasTree || listed != null || Functions.isVaryingBuiltIn(name.text()) || source.is(at - 2, "convert");
    }

    /** In PostgreSQL, {@code t.f} may call {@code f(t)}, and {@code (x).f} may call {@code f(x)}. */
    private boolean isCallAsField(int at) {
        String prefix = source.is(at - 2, ")") ? "" : ".";
        return source.is(at - 1, ".")
                && found.catalog.functions().containsKey(prefix + tokens.get(at).text());
    }

    /** A write with no tree may do anything to each table that it names. */
    void findWrittenTables() {
        String target = source.nameAfter(0, BEFORE_TARGET);
        if (target == null || found.catalog.named(target).isEmpty() || source.has("cascade")) {
            found.anything("it does not parse");
            return;
        }
        findCalls(false);
        tokens.stream()
                .filter(Token::isName)
                .map(Token::text)
                .distinct()
                .flatMap(name -> found.catalog.named(name).stream())
                .forEach(table -> found.change(Change.all(table)));
    }
}
