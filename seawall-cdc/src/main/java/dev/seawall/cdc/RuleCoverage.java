package dev.seawall.cdc;

import dev.seawall.Invalidation;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * The rules of one node that the capturing node lacks, as during a rolling deploy or when two services share a name. The
 * capturing node lists its rules in the position, and the others compare theirs.
 */
final class RuleCoverage {
    private static final String RULE = "rule ";
    private static final String TRACKING = RULE + "tracking";

    private final Invalidations uncovered;
    private final Set<String> names = new TreeSet<>();

    RuleCoverage(CaptureSettings plan, Position position) {
        uncovered = new Invalidations(plan.tracked());
        Set<String> inForce = position.fingerprints();
        // A position of version 0.1.0 does not say.
        if (inForce.stream().noneMatch(entry -> entry.startsWith(RULE))) {
            return;
        }
        for (TableMapping mapping : plan.mappings()) {
            for (Rule rule : mapping.rules()) {
                if (!inForce.contains(entry(mapping, rule))) {
                    uncovered.named().add(Invalidation.ofCache(rule.cache()));
                    names.add(rule.cache());
                }
            }
        }
        if (plan.tracks() && !inForce.contains(TRACKING)) {
            uncovered.addAllTracked();
            names.add("the tracked caches");
        }
    }

    /** Returns what a capturing node adds to its position's fingerprints. */
    static Set<String> entries(CaptureSettings plan) {
        Set<String> entries = new HashSet<>();
        plan.mappings().forEach(mapping -> mapping.rules().forEach(rule -> entries.add(entry(mapping, rule))));
        if (plan.tracks()) {
            entries.add(TRACKING);
        }
        return entries;
    }

    /** The clears of the caches that miss changes. */
    Invalidations uncovered() {
        return uncovered;
    }

    String problem() {
        return "The capturing node lacks this node's rules for " + names + ", so these are cleared every few seconds."
                + " Outside a deploy, give each service a capture name of its own.";
    }

    private static String entry(TableMapping mapping, Rule rule) {
        return RULE + mapping + " " + rule.describe();
    }
}
