package dev.seawall.spring.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.KeyVersion;
import java.time.Duration;
import java.util.BitSet;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * What is left of the open misses that {@link RecentMisses} had no room for, so that their puts do not pass for current. It is
 * a Bloom filter of facts about keys for each minute, which takes a megabyte. The owner's lock guards it.
 */
final class ForgottenMisses {
    private static final long MINUTE = Duration.ofMinutes(1).toNanos();
    private static final int BITS = 1 << 23;
    private static final int PROBES = 7;

    private final long term;
    private final NavigableMap<Long, BitSet> byMinute = new TreeMap<>();

    private enum Fact {
        MISSED,
        MISSED_BY_THREAD,
        MISSED_IN_REQUEST,
        MISSED_ASYNC,
        AT_VERSION,
        AT_SEVERAL_VERSIONS,
        PUT_BY_THREAD
    }

    ForgottenMisses(Duration term) {
        this.term = term.toNanos();
    }

    void add(Object key, KeyVersion version, Caller caller, long missedAt, long now) {
        dropLapsed(now);
        if (now - missedAt > term) {
            return;
        }
        if (has(key, Fact.MISSED, 0) && !has(key, Fact.AT_VERSION, version.hashCode())) {
            note(missedAt, key, Fact.AT_SEVERAL_VERSIONS, 0);
        }
        note(missedAt, key, Fact.MISSED, 0);
        note(missedAt, key, Fact.AT_VERSION, version.hashCode());
        if (!caller.blocks()) {
            note(missedAt, key, Fact.MISSED_ASYNC, 0);
            return;
        }
        note(missedAt, key, Fact.MISSED_IN_REQUEST, caller.request());
        if (caller.request() == 0) {
            note(missedAt, key, Fact.MISSED_BY_THREAD, caller.thread());
        }
    }

    /** Returns whether a put may belong to one of these misses, by the rules that hold for a remembered one. */
    boolean mayBeAnswered(Object key, Caller caller, long now) {
        dropLapsed(now);
        if (byMinute.isEmpty() || !has(key, Fact.MISSED, 0)) {
            return false;
        }
        if (has(key, Fact.MISSED_ASYNC, 0)
                || has(key, Fact.MISSED_BY_THREAD, caller.thread())
                || (caller.request() != 0 && has(key, Fact.MISSED_IN_REQUEST, caller.request()))) {
            return true;
        }
        boolean isFirstPut = !has(key, Fact.PUT_BY_THREAD, caller.thread());
        note(now, key, Fact.PUT_BY_THREAD, caller.thread());
        return isFirstPut && (caller.request() == 0 || has(key, Fact.MISSED_IN_REQUEST, 0));
    }

    /** Returns whether every miss of the key saw this version. */
    boolean allSaw(Object key, KeyVersion version) {
        return has(key, Fact.AT_VERSION, version.hashCode()) && !has(key, Fact.AT_SEVERAL_VERSIONS, 0);
    }

    private void dropLapsed(long now) {
        if (!byMinute.isEmpty()) {
            byMinute.headMap(Math.floorDiv(now - term, MINUTE)).clear();
        }
    }

    private void note(long at, Object key, Fact fact, long detail) {
        BitSet bits = byMinute.computeIfAbsent(Math.floorDiv(at, MINUTE), first -> new BitSet(BITS));
        IntStream.of(bitsOf(key, fact, detail)).forEach(bits::set);
    }

    private boolean has(Object key, Fact fact, long detail) {
        int[] probes = bitsOf(key, fact, detail);
        return byMinute.values().stream().anyMatch(bits -> IntStream.of(probes).allMatch(bits::get));
    }

    /** Not by {@code hashCode}, which many short texts share. */
    private static int[] bitsOf(Object key, Fact fact, long detail) {
        long seed = UUID.nameUUIDFromBytes((fact + " " + detail + " " + key).getBytes(UTF_8))
                .getLeastSignificantBits();
        return new SplittableRandom(seed).ints(PROBES, 0, BITS).toArray();
    }
}
