package dev.seawall.internal.outage;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What an unbroken run of polls has shown: every write that Redis had not reported by {@link #from}, and that ended before
 * {@link #until}. One thread at a time adds polls. A reader asks for {@code until} first, and then for the rest.
 *
 * <p>Writes are filed under the Redis key that they concern, and a clear under its cache's prefix and a brace, which no key has.
 */
final class Coverage {
    /** About 40 MB of heap. */
    private static final int MAX_TARGETS = 200_000;

    private static final long RETENTION = Outbox.WriteLog.RETENTION.toNanos();
    private static final long PRUNE_EVERY = Duration.ofSeconds(10).toNanos();

    private final Keyspace keyspace;
    private final Map<String, Sighting> byTarget = new ConcurrentHashMap<>();
    private volatile long from;
    private volatile long until = Clock.NEVER;
    private volatile boolean suspended;

    /** The rows of the last poll whose writes had ended. Seeing one again is no news. */
    private Set<Long> ended = Set.of();

    private long prunedAt;

    /**
     * @param changedBy an instant after the latest commit that is known of
     * @param listedAt the end of the latest poll that listed it. Until then, Redis may not have had the write.
     */
    private record Sighting(long changedBy, long listedAt) {}

    /** Begins a run whose first poll has just ended. */
    Coverage(Keyspace keyspace, long now) {
        this.keyspace = keyspace;
        from = now - RETENTION;
        prunedAt = now;
    }

    static String clearOf(Keyspace keyspace, String cache) {
        return keyspace.prefixOf(cache) + "{";
    }

    /** Returns whether a poll that has just ended can join this run. After a longer gap, a row may have come and gone. */
    boolean isContinuedAt(long now) {
        return now - until < RETENTION && byTarget.size() < MAX_TARGETS;
    }

    void add(List<Outbox.WriteLog.Row> rows, long begunAt, long endedAt) {
        Set<Long> endedNow = new HashSet<>();
        for (Outbox.WriteLog.Row row : rows) {
            boolean isNews = row.open() || !ended.contains(row.id());
            if (!row.open()) {
                endedNow.add(row.id());
            }
            if (row.invalidation() != null) {
                byTarget.compute(
                        targetOf(row.invalidation()),
                        (target, known) ->
                                new Sighting(isNews || known == null ? endedAt : known.changedBy(), endedAt));
            } else if (isNews) {
                from = endedAt;
            }
        }
        ended = endedNow;
        suspended = from == endedAt;
        if (endedAt - prunedAt > PRUNE_EVERY) {
            prunedAt = endedAt;
            from = Math.max(from, endedAt - OutboxWitness.LONGEST_COVER.toNanos());
            byTarget.values().removeIf(sighting -> sighting.listedAt() < from);
        }
        until = begunAt;
    }

    /** Returns whether the last poll found a row that concerns every cache. */
    boolean isSuspended() {
        return suspended;
    }

    long from() {
        return from;
    }

    long until() {
        return until;
    }

    /**
     * Returns whether a write may have outdated a value that was current at the instant. The database's word holds against
     * every earlier commit. Redis's word holds only against the writes that had reached it.
     */
    boolean hasWriteSince(String target, long instant, boolean byRedis) {
        Sighting sighting = byTarget.get(target);
        return sighting != null && (byRedis ? sighting.listedAt() : sighting.changedBy()) >= instant;
    }

    private String targetOf(Invalidation write) {
        return switch (write.kind()) {
            case KEY -> keyspace.prefixOf(write.name()) + write.keyText();
            case TAG -> keyspace.tag(write.name());
            case CACHE -> clearOf(keyspace, write.name());
        };
    }
}
