package dev.seawall.internal.recovery;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What this node tells every shard about itself, and how often. */
final class LocalMember {
    private static final Duration SLOWEST = Duration.ofMillis(250);
    private static final Duration FASTEST = Duration.ofMillis(5);
    private static final int BEATS_PER_WINDOW = 4;

    private final Recording recording;
    private final Duration replayWait;
    private final Supplier<OptionalLong> oldestWrite;
    private final Clock clock;
    private final Tokens tokens;
    private final AtomicLong periodNanos = new AtomicLong(SLOWEST.toNanos());
    private volatile String token;
    private final Map<String, Beat> lastBeats = new ConcurrentHashMap<>();

    /** A heartbeat that a server acknowledged, with the time that it stored. */
    record Beat(String server, long redisMillis) {
        static final Beat NONE = new Beat("", 0);
    }

    LocalMember(
            Recording recording, Duration replayWait, Supplier<OptionalLong> oldestWrite, Clock clock, Tokens tokens) {
        this.recording = recording;
        this.replayWait = replayWait;
        this.oldestWrite = oldestWrite;
        this.clock = clock;
        this.tokens = tokens;
        token = tokens.nextText();
    }

    String name() {
        return token + recording.suffix;
    }

    void rename() {
        token = tokens.nextText();
        lastBeats.clear();
    }

    /** Returns the last one on a members key, over any link. There is at most one key for each slot. */
    Beat lastBeat(String key) {
        return lastBeats.getOrDefault(key, Beat.NONE);
    }

    void noteBeat(String key, Beat beat) {
        lastBeats.put(key, beat);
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
