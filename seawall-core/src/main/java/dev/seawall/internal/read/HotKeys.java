package dev.seawall.internal.read;

import java.lang.ref.SoftReference;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A sample of one cache's recent reads. Each sampled key replaces a random older one, so old traffic fades with no
 * housekeeping, and the counting is left to whoever asks.
 */
final class HotKeys<K> {
    private static final int SLOTS = 2048;
    private static final int FIRST_SLOTS = 16;
    private static final int RATE_BITS = 6;
    private static final int HORIZON = SLOTS << RATE_BITS;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final int LONGEST_KEY = 1000;

    /**
     * Each slot holds a key that is its own identity, or else a {@link Read}. It grows with the first reads, and is held
     * softly, so that the samples of thousands of idle caches give way when heap is short.
     */
    private volatile SoftReference<@Nullable AtomicReferenceArray<@Nullable Object>> sample = new SoftReference<>(null);

    /** Stops at the size of the horizon, so that hits on other cores do not keep writing it. A race only loses a count. */
    private int seen;

    /** A key that its caller may go on to change, and what it was at the read. */
    private record Read<K>(K key, Object identity) {}

    private record Hot<K>(List<Read<K>> reads, double share) {}

    /** Past the horizon, a hash of the read's instant decides, which costs far less than a random number. */
    void sample(K key, Object identity, long now) {
        int count = seen;
        if (count < HORIZON) {
            seen = count + 1;
            keep(
                    key,
                    identity,
                    count < SLOTS ? count : ThreadLocalRandom.current().nextInt(count));
        } else if ((now * GOLDEN_RATIO) >>> (Long.SIZE - RATE_BITS) == 0) {
            keep(key, identity, ThreadLocalRandom.current().nextInt(SLOTS));
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void keep(K key, Object identity, int slot) {
        if (slot < SLOTS && !(key instanceof String text && text.length() > LONGEST_KEY)) {
            slotsUpTo(slot).setRelease(slot, key == identity ? key : new Read<>(key, identity));
        }
    }

    /** A race only loses some of the sample. */
    private AtomicReferenceArray<@Nullable Object> slotsUpTo(int slot) {
        AtomicReferenceArray<@Nullable Object> slots = sample.get();
        if (slots != null && slot < slots.length()) {
            return slots;
        }
        AtomicReferenceArray<@Nullable Object> larger =
                new AtomicReferenceArray<>(Math.max(FIRST_SLOTS, 2 * Integer.highestOneBit(slot)));
        for (int i = 0; slots != null && i < slots.length(); i++) {
            larger.setPlain(i, slots.get(i));
        }
        sample = new SoftReference<>(larger);
        return larger;
    }

    /** Returns the most read keys with their shares of the reads, the largest first. One that has changed since is left out. */
    Map<K, Double> top(int limit, Function<K, Object> identityOf) {
        Map<K, Double> top = new LinkedHashMap<>();
        for (Hot<K> hot : all()) {
            if (top.size() < limit) {
                hot.reads().stream()
                        .filter(read -> identityOf.apply(read.key()).equals(read.identity()))
                        .findFirst()
                        .ifPresent(read -> top.put(read.key(), hot.share()));
            }
        }
        return Collections.unmodifiableMap(top);
    }

    /** Returns the share of each identity, and touches no key. */
    Map<Object, Double> byIdentity() {
        return all().stream().collect(Collectors.toMap(hot -> hot.reads().get(0).identity(), Hot::share));
    }

    @SuppressWarnings("unchecked")
    private List<Hot<K>> all() {
        AtomicReferenceArray<@Nullable Object> slots = sample.get();
        if (slots == null) {
            return List.of();
        }
        List<Read<K>> reads = IntStream.range(0, slots.length())
                .mapToObj(slots::get)
                .filter(Objects::nonNull)
                .map(kept -> kept instanceof Read<?> read ? (Read<K>) read : new Read<>((K) kept, kept))
                .toList();
        return reads.stream().collect(Collectors.groupingBy(Read::identity)).values().stream()
                .map(same -> new Hot<>(same, (double) same.size() / reads.size()))
                .sorted(Comparator.comparingDouble(Hot<K>::share).reversed())
                .toList();
    }
}
