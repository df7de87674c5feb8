package dev.seawall.sql.internal;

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

    boolean is(String wordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(wordOrSymbol);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.NAME || kind == Kind.NAME_OR_STRING;
    }
}
