package dev.seawall.internal.tracking;

import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Gives {@link LongMarks} to the commits that take a while. A statement that waits for a lock goes on waiting when its node has
 * stopped, and may commit long after its usual marks have lapsed.
 */
final class SlowCommits {
    private static final Duration SLOW = Duration.ofMillis(200);

    private final LongMarks.Context node;

    /** With the instant at which each began. There is at most one for each connection. */
    private final Map<LongMarks, Long> running = new ConcurrentHashMap<>();

    SlowCommits(LongMarks.Context node) {
        this.node = node;
    }

    /** Sends nothing yet. The caller hands the result to {@link #end}. */
    LongMarks begin(Supplier<? extends Collection<String>> tagsNow) {
        LongMarks marks = new LongMarks(node, tagsNow);
        running.put(marks, node.clock().now());
        return marks;
    }

    void end(LongMarks marks) {
        running.remove(marks);
        marks.end();
    }

    /** Only the timer calls this. */
    void tick() {
        long now = node.clock().now();
        running.forEach((marks, beganAt) -> {
            if (now - beganAt > LateCommits.LONGEST_WAIT.toNanos()) {
                end(marks);
            } else if (now - beganAt > SLOW.toNanos()) {
                Futures.detach(marks.keep());
            }
        });
    }
}
