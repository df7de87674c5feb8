package dev.seawall.sql.internal;

import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the analysis of one text has found so far. */
final class Findings {
    final Catalog catalog;
    final Set<Effect> effects = EnumSet.noneOf(Effect.class);
    final Set<Plan.Read> reads = new LinkedHashSet<>();
    final Set<Change> changes = new LinkedHashSet<>();

    @Nullable
    String untracked;

    @Nullable
    String touchesAnything;

    boolean needsSchema;
    boolean writesUnknownTable;
    boolean endsTransaction;
    boolean setsAutoCommit;
    String outline = "";

    Findings(Catalog catalog) {
        this.catalog = catalog;
    }

    void untracked(String reason) {
        if (untracked == null) {
            untracked = reason;
        }
    }

    void anything(String reason) {
        effects.add(Effect.WRITE);
        untracked(reason);
        if (touchesAnything == null) {
            touchesAnything = reason;
        }
    }

    void call(String function) {
        Functions.Volatility volatility = Functions.of(catalog, function);
        if (volatility == Functions.Volatility.WRITES) {
            anything("it calls " + function + "(), which may write");
        } else if (volatility == Functions.Volatility.VARIES) {
            untracked("it calls " + function + "(), whose result can change without a write");
        }
        if (function.endsWith("set_config")) {
            effects.add(Effect.SCHEMA);
        }
    }

    /** Adds a change with all that follows from it. */
    void change(Change change) {
        effects.add(Effect.WRITE);
        if (!changes.add(change)) {
            return;
        }
        String sideEffect = change.table().sideEffect();
        if (sideEffect != null) {
            anything(change.table().name() + " " + sideEffect);
        }
        change.cascades(catalog).forEach(this::change);
    }
}
