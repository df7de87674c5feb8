package dev.seawall.internal.recovery;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What this node tells every shard about itself, and how often. */
final class LocalMember {
    private static final Duration SLOWEST = Duration.ofMillis(250);
    private static final Duration FASTEST = Duration.ofMillis(5);
    private static final int BEATS_PER_WINDOW = 4;

    private final Duration replayWait;
    private final Supplier<OptionalLong> oldestWrite;
    private final Clock clock;
    private final Tokens tokens;
    private final AtomicLong periodNanos = new AtomicLong(SLOWEST.toNanos());
    private volatile String name;

    LocalMember(Duration replayWait, Supplier<OptionalLong> oldestWrite, Clock clock, Tokens tokens) {
        this.replayWait = replayWait;
        this.oldestWrite = oldestWrite;
        this.clock = clock;
        this.tokens = tokens;
        name = tokens.nextText();
    }

    String name() {
        return name;
    }

    void rename() {
        name = tokens.nextText();
    }

    Duration replayWait() {
        return replayWait;
    }

    /** Returns the age of this node's oldest open write, or -1. */
    long oldestWriteMillis() {
        OptionalLong begunAt = oldestWrite.get();
        return begunAt.isEmpty() ? -1 : NANOSECONDS.toMillis(clock.now() - begunAt.getAsLong());
    }

    long periodNanos() {
        return periodNanos.get();
    }

    void keepUpWith(Duration window) {
        periodNanos.accumulateAndGet(Math.max(FASTEST.toNanos(), window.toNanos() / BEATS_PER_WINDOW), Math::min);
    }
}
