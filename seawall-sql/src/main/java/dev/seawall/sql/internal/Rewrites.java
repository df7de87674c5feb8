package dev.seawall.sql.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Turns clauses that the parser does not know into ones that it does, and that affect the same rows. */
final class Rewrites {
    private static final List<List<String>> NO_EFFECT_ON_ROWS = List.of(
            List.of("lock", "in", "share", "mode"), List.of("restart", "identity"), List.of("continue", "identity"));

    private Rewrites() {}

    static Source apply(Source source) {
        List<Token> tokens = new ArrayList<>(source.tokens());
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

    private static int find(List<Token> tokens, List<String> words) {
        return Collections.indexOfSubList(
                tokens,
                words.stream().map(word -> new Token(Token.Kind.WORD, word)).toList());
    }
}
