package dev.seawall.spring.internal.diagnosis;

import dev.seawall.CacheStats;
import dev.seawall.NodeStats;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last five minutes of a node, so that the page shows what happened before it was opened. It takes a sample a second. */
public final class History {
    public static final int SECONDS = 300;

    private static final int RECENT_SECONDS = 5;
    private static final int MINUTE = 60;
    private static final int TEN = 10;

    /** Nobody knows what happened when between two samples that are further apart, so the history has a gap there. */
    private static final Duration LONGEST_STEP = Duration.ofMillis(2500);

    private final Deque<Second> seconds = new ArrayDeque<>();

    // A sample holds every cache's figures, so only a few are kept.
    private final Deque<Sample> recent = new ArrayDeque<>();
    private final Deque<Sample> tens = new ArrayDeque<>();
    private final Deque<Sample> minutes = new ArrayDeque<>();

    private long samples;
    private long redisChangedAt;
    private @Nullable Gap lastGap;

    /**
     * The second that ended at {@code time}.
     *
     * @param afterGap whether no figures lead up to it
     */
    public record Second(long time, Rates rates, boolean usingRedis, Gate gate, boolean afterGap) {}

    /** The node's gate at one instant. */
    public record Gate(int limit, int running, int queued) {
        public static Gate of(NodeStats node) {
            return new Gate(node.loadLimit(), node.runningLoads(), node.queuedLoads());
        }
    }

    /** A time in which no sample was taken, in milliseconds of the epoch. */
    public record Gap(long start, long end) {}

    /**
     * The history as of a sample that need not be part of it.
     *
     * @param recent about the last five seconds, or the time since a gap
     * @param whole about the last five minutes
     * @param redisChangedAt when the node last began or ceased to use Redis
     */
    public record View(
            List<Second> seconds,
            Period recent,
            Period whole,
            List<Sample> kept,
            long redisChangedAt,
            @Nullable Gap lastGap) {

        public Sample now() {
            return recent.end();
        }

        /** Returns the period up to now whose length comes nearest. */
        public Period last(Duration length) {
            long start = now().nanos() - length.toNanos();
            return new Period(
                    kept.stream()
                            .min(Comparator.comparingLong(sample -> Math.abs(sample.nanos() - start)))
                            .orElse(now()),
                    now());
        }

        /** Returns the longest period up to now, within the limit, in which no load has returned. */
        Period sinceLastSuccess(Duration limit) {
            long successes = now().total(CacheStats::loadSuccesses);
            return new Period(
                    kept.stream()
                            .filter(sample -> now().nanos() - sample.nanos() <= limit.toNanos())
                            .filter(sample -> sample.total(CacheStats::loadSuccesses) == successes)
                            .min(Comparator.comparingLong(Sample::nanos))
                            .orElse(now()),
                    now());
        }
    }

    History() {}

    synchronized void add(Sample sample) {
        Sample previous = recent.peekLast();
        redisChangedAt = redisChangedAt(sample);
        if (previous != null && isGap(previous, sample)) {
            lastGap = new Gap(previous.time(), sample.time());
            recent.clear();
        } else if (previous != null) {
            Rates rates = new Period(previous, sample).rates();
            NodeStats node = sample.node();
            append(
                    seconds,
                    new Second(sample.time(), rates, node.usingRedis(), Gate.of(node), recent.size() == 1),
                    SECONDS + 1);
        }
        append(recent, sample, RECENT_SECONDS + 1);
        if (samples % TEN == 0) {
            append(tens, sample, MINUTE / TEN + 1);
        }
        if (samples++ % MINUTE == 0) {
            append(minutes, sample, SECONDS / MINUTE + 1);
        }
    }

    synchronized View asOf(Sample now) {
        return new View(
                List.copyOf(seconds),
                since(recent, now),
                since(minutes, now),
                Stream.of(minutes, tens, recent).flatMap(Deque::stream).toList(),
                redisChangedAt(now),
                lastGap);
    }

    /** While a machine sleeps, only the wall clock may move. */
    private static boolean isGap(Sample previous, Sample next) {
        return next.nanos() - previous.nanos() > LONGEST_STEP.toNanos()
                || next.time() - previous.time() > LONGEST_STEP.toMillis();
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
