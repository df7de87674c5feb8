package dev.seawall.internal.local;

import static dev.seawall.internal.codec.value.HeapSize.REFERENCE;
import static dev.seawall.internal.codec.value.HeapSize.ofArray;
import static dev.seawall.internal.codec.value.HeapSize.ofObject;
import static dev.seawall.internal.codec.value.HeapSize.shallow;

import dev.seawall.internal.codec.value.HeapSize;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.redis.Watch;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Estimates the heap that keeping a copy takes: its value and key, its watch, its tags, and its places in maps. */
final class Weigher {
    /** A node, and its share of a table that is about half full. */
    private static final int MAP_ENTRY = ofObject(3, Integer.BYTES) + 2 * REFERENCE;

    /** Caffeine's node, and its share of the counters of popularity. */
    private static final int POLICY_ENTRY = MAP_ENTRY + ofObject(4, 3 * Integer.BYTES) + 12;

    private static final int WEAK_ENTRY = MAP_ENTRY + ofObject(2, 0) + shallow(WeakReference.class) + Long.BYTES;
    private static final int COPY = shallow(Copy.class) + shallow(Content.class) + shallow(Resident.class) + MAP_ENTRY;
    private static final int WATCH = shallow(Watch.class) + WEAK_ENTRY;
    private static final int WATCH_ACTION = ofObject(3, 0);

    /** With its two atomics, and its place in {@link #holdersByTag}. */
    private static final int TAG =
            shallow(Tag.class) + 2 * ofObject(1, 0) + shallow(Generation.class) + WATCH + WEAK_ENTRY + MAP_ENTRY;

    private final Map<String, Integer> holdersByTag = new ConcurrentHashMap<>();

    /** The bytes of the tags that are held, less what their holders have paid. */
    private final AtomicLong unpaid = new AtomicLong();

    /** Returns what a copy weighs by itself, which is all but its key and its tags. */
    static long of(Copy<?> copy) {
        return COPY + copy.contentBytes() + (copy.watch() == null ? 0 : WATCH + WATCH_ACTION + copy.keyBytes);
    }

    static long ofKey(Object identity, int policies) {
        return HeapSize.of(identity) + (long) policies * POLICY_ENTRY;
    }

    /**
     * Returns what a new copy pays for its tags. A tag counts once, however many hold it. The first holder pays, and if that
     * leaves before the others, the next copies to be kept make up for it.
     */
    long holdTags(Resident resident) {
        if (!resident.generations.hasTags()) {
            return 0;
        }
        List<String> keys = resident.generations.tagKeys().toList();
        long brought = keys.stream()
                .filter(key -> holdersByTag.merge(key, 1, Integer::sum) == 1)
                .mapToLong(Weigher::ofTag)
                .sum();
        long share = Math.max(0, Math.min(unpaid.addAndGet(brought), brought + (long) TAG * keys.size()));
        unpaid.addAndGet(-share);
        resident.paidForTags = (int) share;
        return share + shallow(EntryGenerations.class) + ofArray(keys.size(), REFERENCE);
    }

    void releaseTags(Resident resident) {
        if (resident.generations.hasTags()) {
            long freed = resident.generations
                    .tagKeys()
                    .filter(key -> holdersByTag.computeIfPresent(key, (same, n) -> n == 1 ? null : n - 1) == null)
                    .mapToLong(Weigher::ofTag)
                    .sum();
            unpaid.addAndGet(resident.paidForTags - freed);
        }
    }

    /** Counts the key twice, for the name that it ends in. */
    private static long ofTag(String key) {
        return TAG + 2 * HeapSize.of(key);
    }
}
