package dev.seawall.bench.measure;

import static java.util.Objects.requireNonNull;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Gives each trial a short turn again and again, so that a slow minute of the machine hits all alike. */
public final class Rounds {
    private static final int ATTEMPTS = 3;

    /** The compiler pauses between its tiers, so one quiet round does not show that it is done. */
    private static final int SETTLED_ROUNDS = 3;

    /** One row of a table, ready to be measured. */
    public interface Trial {
        Map<Metric, Double> round();
    }

    private Rounds() {}

    /** Opens a trial for each contender that the plan asks for and that is able to take part. */
    public static Table compare(Plan plan, Set<Contender> able, BiFunction<Contender, Resources, Trial> open) {
        try (Resources resources = new Resources()) {
            Map<String, Trial> trials = new LinkedHashMap<>();
            plan.among(able).forEach(contender -> trials.put(contender.label(), open.apply(contender, resources)));
            return measure(plan, trials);
        }
    }

    public static Table measure(Plan plan, Map<String, ? extends Trial> trials) {
        warmUp(plan.warmUp(), trials);
        Table table = new Table();
        List<String> order = new ArrayList<>(trials.keySet());
        for (int round = 0; round < plan.rounds(); round++) {
            order.forEach(row -> table.add(row, validRound(row, requireNonNull(trials.get(row)), table::noteRepeat)));
            Collections.reverse(order);
        }
        return table;
    }

    /** For trials whose turns are too short to tell whether the compiler has settled. */
    public static Table measureAfterAFullWarmUp(Plan plan, Map<String, ? extends Trial> trials) {
        long end = System.nanoTime() + plan.warmUp().toNanos();
        while (System.nanoTime() - end < 0) {
            trials.forEach(Rounds::untimedRound);
        }
        return measure(plan.withoutWarmUp(), trials);
    }

    /** Every trial runs twice, since they share code, and then for as long as it keeps the compiler busy. */
    private static void warmUp(Duration limit, Map<String, ? extends Trial> trials) {
        if (limit.isZero()) {
            return;
        }
        trials.forEach(Rounds::untimedRound);
        long end = System.nanoTime() + limit.toNanos();
        Map<String, Integer> settled = new HashMap<>();
        Map<String, Trial> cold = new LinkedHashMap<>(trials);
        while (!cold.isEmpty() && System.nanoTime() - end < 0) {
            cold.forEach((row, trial) ->
                    settled.put(row, hasSettled(untimedRound(row, trial)) ? settled.getOrDefault(row, 0) + 1 : 0));
            cold.keySet().removeIf(row -> settled.getOrDefault(row, 0) >= SETTLED_ROUNDS);
        }
    }

    private static boolean hasSettled(Map<Metric, Double> figures) {
        return figures.getOrDefault(Metric.COMPILING, 0.0) < Table.SETTLED_COMPILING_PERCENT;
    }

    private static Map<Metric, Double> untimedRound(String row, Trial trial) {
        return validRound(row, trial, repeated -> {});
    }

    /** A stall of the machine can look like an outage of Redis, and turn hits into loads. A real fault repeats. */
    private static Map<Metric, Double> validRound(String row, Trial trial, Consumer<String> onRepeat) {
        for (int attempt = 1; ; attempt++) {
            try {
                return trial.round();
            } catch (InvalidRound e) {
                if (attempt == ATTEMPTS) {
                    throw new InvalidRound(row + ": " + e.getMessage());
                }
                System.err.println("Repeating a round of " + row + ". " + e.getMessage());
                onRepeat.accept(row);
            }
        }
    }
}
