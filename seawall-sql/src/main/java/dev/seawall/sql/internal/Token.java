package dev.seawall.sql.internal;

import java.util.List;
import java.util.stream.Collectors;

/** One token. A word and a name are in lower case. A parameter's text is its position. */
record Token(Kind kind, String text) {
    enum Kind {
        WORD,
        /** A quoted identifier. */
        NAME,
        /** MySQL's double quotes, which hold a name or a string by the session's mode. */
        NAME_OR_STRING,
        STRING,
        /** A literal whose value depends on the session or on escapes. */
        UNCERTAIN,
        NUMBER,
        PARAMETER,
        SYMBOL
    }

    private static final int TOKENS_IN_OUTLINE = 24;

    /** Returns the start of a statement without its values, for a log line. */
    static String outline(List<Token> tokens) {
        return tokens.stream()
                .limit(TOKENS_IN_OUTLINE)
                .map(Token::masked)
                .collect(Collectors.joining(" ", "", tokens.size() > TOKENS_IN_OUTLINE ? " ..." : ""));
    }

    private String masked() {
        return switch (kind) {
            case WORD, NAME -> Tags.part(text);
            case SYMBOL -> text;
            default -> "?";
        };
    }

    boolean is(String wordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(wordOrSymbol);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.NAME || kind == Kind.NAME_OR_STRING;
    }
}
