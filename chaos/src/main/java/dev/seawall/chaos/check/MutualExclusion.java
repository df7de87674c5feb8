package dev.seawall.chaos.check;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import dev.seawall.chaos.history.Event.Held;
import dev.seawall.chaos.history.History;
import java.util.List;

/** Two holders never both believe that they hold a lock, and a later holder has the larger token. */
final class MutualExclusion {
    private final Spans dataLosses;
    private final Findings findings;

    MutualExclusion(Spans dataLosses, Findings findings) {
        this.dataLosses = dataLosses;
        this.findings = findings;
    }

    void check(History history) {
        history.all(Held.class)
                .sorted(comparingLong(Held::granted))
                .collect(groupingBy(Held::lock))
                .values()
                .forEach(holds -> {
                    checkBeliefs(holds.stream()
                            .filter(hold -> hold.heldAt() != Held.NEVER_SEEN)
                            .toList());
                    checkTokens(holds);
                });
    }

    /** A holder whose key Redis lost must have learned of that by the time that all nodes are well again. */
    private void checkBeliefs(List<Held> holds) {
        if (holds.isEmpty()) {
            return;
        }
        Held earlier = holds.get(0);
        for (Held hold : holds.subList(1, holds.size())) {
            findings.checked(Rule.LOCKS);
            boolean overlaps = hold.granted() <= earlier.heldAt();
            if (overlaps || hold.token() <= earlier.token()) {
                long until = overlaps ? Math.min(hold.heldAt(), earlier.heldAt()) : hold.granted();
                if (dataLosses.overlaps(until, until)) {
                    findings.excuse(Limit.DATA_LOST);
                } else {
                    findings.violated(
                            Rule.LOCKS, hold, (overlaps ? "It overlaps " : "Its token is not above ") + earlier);
                }
            }
            earlier = hold.heldAt() > earlier.heldAt() ? hold : earlier;
        }
    }

    /** Not even a loss of data excuses a token below one that was granted before it was asked for. */
    private void checkTokens(List<Held> holds) {
        List<Held> byToken = holds.stream().sorted(comparingLong(Held::token)).toList();
        Held askedLast = byToken.get(0);
        for (int i = 1; i < byToken.size(); i++) {
            Held hold = byToken.get(i);
            if (hold.token() == byToken.get(i - 1).token()) {
                findings.violated(Rule.LOCKS, hold, "Its token was given twice");
            } else if (hold.granted() < askedLast.asked()) {
                findings.violated(Rule.LOCKS, askedLast, "Its token is below that of the earlier " + hold);
            }
            askedLast = hold.asked() > askedLast.asked() ? hold : askedLast;
        }
    }
}
