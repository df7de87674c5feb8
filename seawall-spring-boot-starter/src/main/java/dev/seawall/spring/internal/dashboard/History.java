package dev.seawall.spring.internal.dashboard;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** The last five minutes of a node, so that the page shows what happened before it was opened. It takes a sample a second. */
final class History {
    private static final int SECONDS = 300;
    private static final int RECENT_SECONDS = 5;
    private static final int MINUTE = 60;

    private final Deque<Report.Second> seconds = new ArrayDeque<>();

    // A sample holds every cache's figures, so only a few are kept.
    private final Deque<Sample> recent = new ArrayDeque<>();
    private final Deque<Sample> minutes = new ArrayDeque<>();

    private long samples;
    private long redisChangedAt;

    /**
     * The history as of a sample that need not be part of it.
     *
     * @param recent about the last five seconds
     * @param whole about the last five minutes
     * @param redisChangedAt when the node last began or ceased to use Redis
     */
    record View(List<Report.Second> seconds, Period recent, Period whole, long redisChangedAt) {}

    synchronized void add(Sample sample) {
        Sample previous = recent.peekLast();
        if (previous != null) {
            Rates rates = new Period(previous, sample).rates();
            append(
                    seconds,
                    new Report.Second(sample.time(), rates, sample.node().usingRedis(), Report.Gate.of(sample.node())),
                    SECONDS + 1);
        }
        redisChangedAt = redisChangedAt(sample);
        append(recent, sample, RECENT_SECONDS + 1);
        if (samples++ % MINUTE == 0) {
            append(minutes, sample, SECONDS / MINUTE + 1);
        }
    }

    synchronized View asOf(Sample now) {
        return new View(List.copyOf(seconds), since(recent, now), since(minutes, now), redisChangedAt(now));
    }

    private long redisChangedAt(Sample now) {
        Sample previous = recent.peekLast();
        return previous != null && previous.node().usingRedis() == now.node().usingRedis()
                ? redisChangedAt
                : now.time();
    }

    private static Period since(Deque<Sample> kept, Sample now) {
        return new Period(Objects.requireNonNullElse(kept.peekFirst(), now), now);
    }

    private static <T> void append(Deque<T> kept, T newest, int limit) {
        kept.addLast(newest);
        if (kept.size() > limit) {
            kept.removeFirst();
        }
    }
}
