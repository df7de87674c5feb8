package dev.seawall.internal.read;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sample of one cache's reads in the last half minute.
 *
 * <p>Time is cut into slices of about four seconds. Each slice keeps its first reads, and then a uniform sample of all. The
 * busier a slice gets, the fewer reads are looked at, and each of those counts for the ones that were skipped. So nearly every
 * hit of a busy cache only compares two fields. Slices are reused in turn, and the counting is left to whoever asks. A race
 * only loses some of the sample.
 */
final class HotKeys<K> {
    private static final int SLICE_BITS = 32;
    private static final int SLICES = 8;
    private static final long WINDOW = (long) (SLICES - 1) << SLICE_BITS;
    private static final int SLOTS_PER_SLICE = 512;
    private static final long LONGEST_STRIDE = 1 << 16;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
    private static final int LONGEST_KEY = 1000;

    /** A key with fewer samples may have got them by chance, so they count for no read but their own. */
    private static final int TELLING_SAMPLES = 3;

    /** Which slice of time each place holds, and about how many reads it had. */
    private final AtomicLongArray slices = new AtomicLongArray(SLICES);

    private final AtomicLongArray reads = new AtomicLongArray(SLICES);

    /**
     * The slices' slots, interleaved. Each holds a key that is its own identity, or else a {@link Read}. It grows to fit the
     * busiest slice, and is held softly, so that the samples of thousands of idle caches give way when heap is short.
     */
    private volatile SoftReference<@Nullable AtomicReferenceArray<@Nullable Object>> sample = new SoftReference<>(null);

    private long sliceEndsAt;

    /** A read is skipped if the hash of its instant has any of these bits. That costs far less than a random number. */
    private long skipBits;

    /** A key that its caller may go on to change, and what it was at the read. */
    private record Read<K>(K key, Object identity) {}

    /** What the samples of one identity add up to, in reads a second. */
    private static final class Tally<K> {
        final List<K> keys = new ArrayList<>(1);
        double estimated;
        double seen;

        double rate() {
            return keys.size() < TELLING_SAMPLES ? seen : estimated;
        }
    }

    void sample(K key, Object identity, long now) {
        if (((now * GOLDEN_RATIO) & skipBits) == 0 || now >= sliceEndsAt) {
            keep(key, identity, now);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void keep(K key, Object identity, long now) {
        long slice = now >> SLICE_BITS;
        int place = placeOf(slice);
        long held = slices.get(place);
        if (held < slice && slices.compareAndSet(place, held, slice)) {
            reads.set(place, 0);
        }
        long stride = strideAfter(reads.get(place));
        long before = reads.getAndAdd(place, stride);
        skipBits = ~(-1L >>> Long.numberOfTrailingZeros(strideAfter(before + stride)));
        sliceEndsAt = (slice + 1) << SLICE_BITS;

        long slot =
                before < SLOTS_PER_SLICE ? before : ThreadLocalRandom.current().nextLong(before / stride + 1);
        if (slot < SLOTS_PER_SLICE) {
            int index = (int) slot * SLICES + place;
            boolean isTooLong = key instanceof String text && text.length() > LONGEST_KEY;
            slotsUpTo(index).setRelease(index, isTooLong ? null : key == identity ? key : new Read<>(key, identity));
        }
    }

    /** Returns how many reads the next sampled one stands for: a power of two. */
    private static long strideAfter(long reads) {
        return Math.min(LONGEST_STRIDE, Long.highestOneBit(reads / SLOTS_PER_SLICE | 1));
    }

    private static int placeOf(long slice) {
        return (int) slice & (SLICES - 1);
    }

    private AtomicReferenceArray<@Nullable Object> slotsUpTo(int index) {
        AtomicReferenceArray<@Nullable Object> slots = sample.get();
        if (slots != null && index < slots.length()) {
            return slots;
        }
        AtomicReferenceArray<@Nullable Object> larger =
                new AtomicReferenceArray<>(2 * Integer.highestOneBit(index | SLICES));
        for (int i = 0; slots != null && i < slots.length(); i++) {
            larger.setPlain(i, slots.get(i));
        }
        sample = new SoftReference<>(larger);
        return larger;
    }

    /** Returns the reads a second of all keys together. */
    double rate(long now) {
        double[] weights = weightsAt(now);
        double rate = 0;
        for (int place = 0; place < SLICES; place++) {
            rate += weights[place] * reads.get(place);
        }
        return rate;
    }

    /** Returns the most read keys with their shares of the reads, the largest first. One that has changed since is left out. */
    Map<K, Double> top(int limit, long now, Function<K, Object> identityOf) {
        Map<Object, Tally<K>> tallies = tally(now);
        double total =
                tallies.values().stream().mapToDouble(tally -> tally.estimated).sum();
        Map<K, Double> top = new LinkedHashMap<>();
        tallies.entrySet().stream()
                .sorted(Comparator.comparingDouble(hot -> -hot.getValue().rate()))
                .takeWhile(hot -> top.size() < limit)
                .forEachOrdered(hot -> hot.getValue().keys.stream()
                        .filter(key -> identityOf.apply(key).equals(hot.getKey()))
                        .findFirst()
                        .ifPresent(key -> top.put(key, hot.getValue().rate() / total)));
        return Collections.unmodifiableMap(top);
    }

    /** Returns the reads a second of each identity, and touches no key. */
    Map<Object, Double> rates(long now) {
        Map<Object, Double> rates = new HashMap<>();
        tally(now).forEach((identity, tally) -> rates.put(identity, tally.rate()));
        return rates;
    }

    @SuppressWarnings("unchecked")
    private Map<Object, Tally<K>> tally(long now) {
        AtomicReferenceArray<@Nullable Object> slots = sample.get();
        double[] weights = weightsAt(now);
        Map<Object, Tally<K>> tallies = new HashMap<>();
        for (int place = 0; slots != null && place < SLICES; place++) {
            long all = weights[place] == 0 ? 0 : reads.get(place);
            long kept = Math.min(all, SLOTS_PER_SLICE);
            for (int index = place; index < Math.min(kept * SLICES, slots.length()); index += SLICES) {
                Object slot = slots.get(index);
                if (slot != null) {
                    Read<K> read = slot instanceof Read<?> pair ? (Read<K>) pair : new Read<>((K) slot, slot);
                    Tally<K> tally = tallies.computeIfAbsent(read.identity(), first -> new Tally<>());
                    tally.keys.add(read.key());
                    tally.seen += weights[place];
                    tally.estimated += weights[place] * all / kept;
                }
            }
        }
        return tallies;
    }

    /** Returns what one read in each place adds to a rate. It falls evenly with age, so that a new hot key soon leads. */
    private double[] weightsAt(long now) {
        double[] weights = new double[SLICES];
        double seconds = 0;
        long latest = now >> SLICE_BITS;
        for (long slice = Math.max(0, latest - SLICES + 1); slice <= latest; slice++) {
            long start = slice << SLICE_BITS;
            long end = Math.min(now, (slice + 1) << SLICE_BITS);
            double weight = Math.max(0, 1 - (now - (start + end) / 2.0) / WINDOW);
            seconds += weight * (end - start) / 1e9;
            weights[placeOf(slice)] = slices.get(placeOf(slice)) == slice ? weight : 0;
        }
        for (int place = 0; place < SLICES; place++) {
            weights[place] /= Math.max(1, seconds);
        }
        return weights;
    }
}
