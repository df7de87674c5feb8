package dev.seawall.sql.internal;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one text does, with its parameters still open. Immutable. */
public final class Plan {
    /** Stands for a parameter whose value in the database is not certain, as after a conversion by the driver. */
    public static final Object UNKNOWN = new Object();

    /** One use of a table. Only rows that match a term matter, or all of them if the terms are null. */
    record Read(TableInfo table, @Nullable List<Term> terms) {}

    final Catalog catalog;
    final List<Read> reads;
    final List<Change> changes;
    final @Nullable String untracked;
    private final Set<Effect> effects;
    private final @Nullable String touchesAnything;

    Plan(Findings found) {
        catalog = found.catalog;
        reads = List.copyOf(found.reads);
        changes = List.copyOf(found.changes);
        effects = Collections.unmodifiableSet(EnumSet.copyOf(found.effects));
        touchesAnything = found.touchesAnything;
        untracked = found.untracked == null && effects.contains(Effect.WRITE) ? "it writes" : found.untracked;
    }

    /** Returns everything that the text may do. */
    public Set<Effect> effects() {
        return effects;
    }

    /** Returns why the text may change any table, or null. The reason holds names, and never values. */
    public @Nullable String touchesAnything() {
        return touchesAnything;
    }

    /** Returns the tags of the tables that it is known to write, with those that cascades reach. */
    public Set<String> tablesWritten() {
        return changes.stream().map(change -> change.table().tag()).collect(Collectors.toSet());
    }

    /** Returns the column whose generated values make this insert precise, as the catalog spells it, or null. */
    public @Nullable String generatedKeyColumn() {
        return changes.stream()
                .flatMap(change -> change.values().values().stream())
                .flatMap(List::stream)
                .filter(operand -> operand.source() == Operand.Source.GENERATED)
                .map(operand -> operand.column().spelling())
                .findFirst()
                .orElse(null);
    }
}
