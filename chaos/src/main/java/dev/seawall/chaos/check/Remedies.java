package dev.seawall.chaos.check;

import static java.util.Comparator.comparingLong;

import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Remedied;
import dev.seawall.chaos.history.Event.Remedy;
import dev.seawall.chaos.history.History;
import java.util.List;
import java.util.stream.Stream;

/** The clears and suspicions that the nodes logged. */
final class Remedies {
    private final List<Remedied> all;
    private final List<Episode> episodes;

    Remedies(History history) {
        all = history.all(Remedied.class).sorted(comparingLong(Remedied::at)).toList();
        episodes = history.all(Episode.class).toList();
    }

    /** A clear needs evidence. */
    void check(Findings findings) {
        for (Episode episode : episodes) {
            if (episode.cleared()
                    && between(Remedy.CLEAR_ALL, episode.start(), episode.end())
                            .findAny()
                            .isEmpty()) {
                findings.violated(Rule.SOUNDNESS, episode, "Every cache was cleared, and no node logged why");
            }
        }
    }

    boolean suspected(int node, long start, long end) {
        return between(Remedy.SUSPECT, start, end).anyMatch(suspicion -> suspicion.node() == node);
    }

    boolean clearedSome(long start, long end) {
        return between(Remedy.CLEAR_SOME, start, end).findAny().isPresent();
    }

    List<Remedied> clears() {
        return all.stream().filter(each -> each.remedy() != Remedy.SUSPECT).toList();
    }

    String faultAt(long instant) {
        return episodes.stream()
                .filter(episode -> episode.start() <= instant && instant <= episode.end())
                .map(Episode::fault)
                .findFirst()
                .orElse("(no fault)");
    }

    private Stream<Remedied> between(Remedy remedy, long start, long end) {
        return all.stream().filter(each -> each.remedy() == remedy && start <= each.at() && each.at() <= end);
    }
}
