package dev.seawall.internal.tracking;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * The writes that the database may commit after their callers have given up. Nothing tells when, so each is invalidated again at
 * doubling times. To keep their marks instead would stop caching just when the database is in trouble.
 */
final class LateCommits {
    private static final Duration FIRST = Duration.ofMillis(500);
    private static final Duration LAST = Duration.ofSeconds(1024);
    private static final int MAX_WRITES = 1000;

    private final Clock clock;
    private final Queue<Late> writes = new ConcurrentLinkedQueue<>();

    private static final class Late {
        final Supplier<? extends Collection<String>> tags;
        final long failedAt;
        long dueAfter = FIRST.toNanos();

        Late(Supplier<? extends Collection<String>> tags, long failedAt) {
            this.tags = tags;
            this.failedAt = failedAt;
        }
    }

    LateCommits(Clock clock) {
        this.clock = clock;
    }

    /** Beyond the limit, one write of all tracked entries stands for the others. */
    synchronized void add(Supplier<? extends Collection<String>> tags) {
        boolean isFull = writes.size() >= MAX_WRITES;
        if (isFull) {
            writes.clear();
        }
        writes.add(new Late(isFull ? () -> List.of(Registry.ALL) : tags, clock.now()));
    }

    /** Returns the tags to invalidate now. Only the timer calls this. */
    Set<String> takeDue() {
        Set<String> due = new HashSet<>();
        for (Late write : writes) {
            long age = clock.now() - write.failedAt;
            if (age >= write.dueAfter) {
                due.addAll(write.tags.get());
                write.dueAfter = age < LAST.toNanos() ? Math.min(2 * age, LAST.toNanos()) : Long.MAX_VALUE;
            }
        }
        writes.removeIf(write -> write.dueAfter == Long.MAX_VALUE);
        return due;
    }
}
