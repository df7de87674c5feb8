package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Turns clauses that the parser does not know into ones that it does, and that affect the same rows. */
final class Rewrites {
    private static final List<List<String>> NO_EFFECT_ON_ROWS = List.of(
            List.of("lock", "in", "share", "mode"), List.of("restart", "identity"), List.of("continue", "identity"));

    private static final int MAX_LIST_TOKENS = 512;

    private Rewrites() {}

    static Source apply(Source source) {
        List<Token> tokens = withoutLongLists(source);
        for (List<String> words : NO_EFFECT_ON_ROWS) {
            int at = find(tokens, words);
            if (at > 0) {
                tokens.subList(at, at + words.size()).clear();
            }
        }
        // MySQL's name for the inserted row: values (...) as name on duplicate key update.
        int duplicate = find(tokens, List.of("on", "duplicate", "key"));
        if (duplicate > 3 && tokens.get(duplicate - 2).is("as") && !source.has("select")) {
            tokens.subList(duplicate - 2, duplicate).clear();
        }
        // H2's form of REPLACE: merge into t key (id) values (...).
        if (source.dialect() == Dialect.H2 && source.is(0, "merge") && !source.has("using")) {
            tokens.set(0, new Token(Token.Kind.WORD, "replace"));
            int key = find(tokens, List.of("key"));
            if (key > 0 && source.is(key + 1, "(")) {
                List<Token> rest = tokens.subList(key, tokens.size());
                rest.subList(0, rest.indexOf(new Token(Token.Kind.SYMBOL, ")")) + 1)
                        .clear();
            }
        }
        return new Source(tokens, source.dialect());
    }

    /** A long IN list is slow to parse, and has too many values for tags. One uncertain value takes its place. */
    private static List<Token> withoutLongLists(Source source) {
        List<Token> tokens = new ArrayList<>();
        int at = 0;
        while (at < source.tokens().size()) {
            tokens.add(source.tokens().get(at++));
            int end = source.is(at - 2, "in") && source.is(at - 1, "(") ? endOfValues(source, at) : at;
            if (end - at > MAX_LIST_TOKENS) {
                tokens.add(new Token(Token.Kind.UNCERTAIN, ""));
                at = end;
            }
        }
        return tokens;
    }

    /** Returns where a list closes, or its start if it holds more than values and rows of values. */
    private static int endOfValues(Source source, int start) {
        int depth = 0;
        for (int at = start; at < source.tokens().size(); at++) {
            Token token = source.tokens().get(at);
            if (token.isName() || token.is("@") || token.is("@@") || Functions.namesMovingDate(token.text())) {
                break;
            } else if (token.is("(")) {
                depth++;
            } else if (token.is(")") && --depth < 0) {
                return at;
            }
        }
        return start;
    }

    private static int find(List<Token> tokens, List<String> words) {
        return Collections.indexOfSubList(
                tokens,
                words.stream().map(word -> new Token(Token.Kind.WORD, word)).toList());
    }
}
