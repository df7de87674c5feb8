package dev.seawall.sql.internal;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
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
    private final boolean onlyReads;
    private final boolean needsSchema;
    private final boolean writesUnknownTable;
    private final boolean endsTransaction;
    private final boolean setsAutoCommit;
    private final String outline;
    private final @Nullable String generatedKeyColumn;
    private final @Nullable String generatedKeyWatch;

    Plan(Findings found) {
        catalog = found.catalog;
        reads = List.copyOf(found.reads);
        changes = List.copyOf(found.changes);
        effects = Collections.unmodifiableSet(EnumSet.copyOf(found.effects));
        touchesAnything = found.touchesAnything;
        untracked = found.untracked == null && effects.contains(Effect.WRITE) ? "it writes" : found.untracked;
        onlyReads = effects.equals(Set.of(Effect.READ));
        needsSchema = found.needsSchema;
        writesUnknownTable = found.writesUnknownTable;
        endsTransaction = found.endsTransaction;
        setsAutoCommit = found.setsAutoCommit;
        outline = found.outline;
        Change insert = changes.stream()
                .filter(change -> change.generatedKey() != null)
                .findFirst()
                .orElse(null);
        ColumnInfo key = insert == null ? null : insert.generatedKey();
        generatedKeyColumn = key == null ? null : key.spelling();
        generatedKeyWatch = insert == null || key == null
                ? null
                : Tags.anyValue(insert.table().tag(), key.id());
    }

    /** Returns everything that the text may do. */
    public Set<Effect> effects() {
        return effects;
    }

    /** Returns why the text may change any table, or null. The reason holds names, and never values. */
    public @Nullable String touchesAnything() {
        return touchesAnything;
    }

    /** Returns the column whose generated values make this insert precise, as the catalog spells it, or null. */
    public @Nullable String generatedKeyColumn() {
        return generatedKeyColumn;
    }

    /** Returns whether an entry may depend on the values of {@link #generatedKeyColumn()}. */
    public boolean needsGeneratedKeys(Set<String> watches) {
        return generatedKeyWatch != null && watches.contains(generatedKeyWatch);
    }

    /** Returns whether it returns data and does nothing else. */
    public boolean onlyReads() {
        return onlyReads;
    }

    /** Returns whether it was planned with no current schema, and names a table that several schemas have. */
    public boolean needsSchema() {
        return needsSchema;
    }

    /** Returns whether no transaction is open once it has succeeded. */
    public boolean endsTransaction() {
        return endsTransaction;
    }

    /** Returns whether it may switch auto-commit, which a driver need not notice. */
    public boolean setsAutoCommit() {
        return setsAutoCommit;
    }

    /** Returns false if it was made with no catalog. */
    public boolean hasCatalog() {
        return !catalog.isUnread();
    }

    /** Returns whether it writes to a table that its catalog lacks, or was made with none. */
    public boolean lacksTable() {
        return writesUnknownTable || !hasCatalog();
    }

    /** Adds to a reason the start of the statement, without its values. */
    public String explain(String reason) {
        return outline.isEmpty() ? reason : reason + " [" + outline + "]";
    }
}
