package dev.seawall.sql.internal.jdbc;

import java.util.HashSet;
import java.util.Set;

/** The texts of writes that ran before there was a node, such as migrations. Their parameters are not kept. Not thread-safe. */
final class EarlyWrites {
    private static final int MAX_CHARACTERS = 500_000;

    record Text(Origin origin, String sql) {}

    private final Set<Text> texts = new HashSet<>();
    private long characters;

    void add(Text text) {
        if (isComplete() && texts.add(text)) {
            characters += text.sql().length();
        }
    }

    /** Adds a write that has no text. */
    void addUnknown() {
        characters = MAX_CHARACTERS;
    }

    void addAll(EarlyWrites other) {
        other.texts.forEach(this::add);
        if (!other.isComplete()) {
            addUnknown();
        }
    }

    Set<Text> texts() {
        return texts;
    }

    /** Returns false if some were left out. */
    boolean isComplete() {
        return characters < MAX_CHARACTERS;
    }
}
