package dev.seawall.chaos.check;

import static dev.seawall.chaos.history.RunClock.MILLISECOND;
import static dev.seawall.chaos.history.RunClock.NEVER;

import dev.seawall.chaos.history.Event.Relaying;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.History;

/** What the nodes' outboxes promise, in a run that has them. */
final class Relays {
    /** For a relay's query and its trips to Redis, on a busy machine. */
    private static final long DELIVERY = 250 * MILLISECOND;

    private final Timeline timeline;
    private final long interval;

    Relays(History history, Timeline timeline) {
        this.timeline = timeline;
        interval =
                history.all(Relaying.class).mapToLong(Relaying::interval).max().orElse(0);
    }

    /** Returns by when Redis has a committed write from some relay, unless it had it from the writer. */
    long deliveredBy(Write write) {
        Style style = write.begun().style();
        if (interval == 0 || (write.ended() == null && !style.marks())) {
            return NEVER;
        }
        long over = Math.min(write.end(), timeline.deathOf(write.node()));
        // Rows that are stored ahead of the change are held back for as long as their write is open.
        boolean heldBack = style.marks() && !style.isTransactional();
        if (style.isTransactional() && write.committed() != null) {
            over = write.committed().end();
        }
        return timeline.anyUsedRedisFor((heldBack ? 2 : 1) * interval + DELIVERY, over);
    }

    /** Returns until when a relay may repeat a write that ended at the instant, if its writer is slow to delete its rows. */
    long mayRepeatUntil(long end) {
        return interval == 0 ? end : end + 2 * interval + DELIVERY;
    }
}
