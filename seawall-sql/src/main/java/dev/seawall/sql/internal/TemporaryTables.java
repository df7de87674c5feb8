package dev.seawall.sql.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The names of temporary tables that this node has created. One hides a real table, but only from its own session. */
public final class TemporaryTables {
    private static final int MAX_NAMES = 1000;
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    void add(String name) {
        if (names.size() < MAX_NAMES) {
            names.add(name);
        }
    }

    boolean mayHide(String name) {
        return names.contains(name) || names.size() >= MAX_NAMES;
    }

    int count() {
        return names.size();
    }
}
