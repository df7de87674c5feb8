package dev.seawall.cli.memory;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sums up the sampled keys of one owner, in bounded memory. */
final class UsageCounter {
    private static final int BIGGEST = 5;
    private static final int DEADLINES_KEPT = 2000;

    private final Owner owner;
    private final Map<String, Long> encodings = new TreeMap<>();
    private final Map<Usage.Span, Long> expiries = new EnumMap<>(Usage.Span.class);
    private final List<Usage.BigKey> biggest = new ArrayList<>();

    /** The first ones will do, since SCAN goes by hash. */
    private final List<Long> deadlines = new ArrayList<>();

    private long keys;
    private long keyBytes;
    private long valueBytes;
    private long memoryBytes;

    UsageCounter(Owner owner) {
        this.owner = owner;
    }

    /** {@code at} is the time of the measure, in milliseconds since the sample began. */
    void add(KeySample key, long at) {
        keys++;
        keyBytes += key.keyBytes();
        valueBytes += key.valueBytes();
        memoryBytes += key.memoryBytes();
        if (key.encoding() != null) {
            encodings.merge(key.encoding(), 1L, Long::sum);
        }
        expiries.merge(Usage.Span.of(key.ttlMillis()), 1L, Long::sum);
        if (key.ttlMillis() >= 0 && deadlines.size() < DEADLINES_KEPT) {
            deadlines.add(at + key.ttlMillis());
        }
        biggest.add(new Usage.BigKey(key.name(), key.memoryBytes()));
        biggest.sort(Usage.BigKey.BIGGEST_FIRST);
        if (biggest.size() > BIGGEST) {
            biggest.remove(BIGGEST);
        }
    }

    /** Each sampled key stands for {@code weight} keys. */
    Usage usage(double weight) {
        LongUnaryOperator scale = sum -> Math.round(sum * weight);
        Map<String, Long> allEncodings = new TreeMap<>(encodings);
        allEncodings.replaceAll((encoding, count) -> scale.applyAsLong(count));
        Map<String, Long> allExpiries = new LinkedHashMap<>();
        for (Usage.Span span : Usage.Span.values()) {
            allExpiries.put(span.field, scale.applyAsLong(expiries.getOrDefault(span, 0L)));
        }
        return new Usage(
                owner.kind(),
                owner.cache(),
                keys,
                scale.applyAsLong(keys),
                scale.applyAsLong(keyBytes),
                scale.applyAsLong(valueBytes),
                scale.applyAsLong(memoryBytes),
                allEncodings,
                allExpiries,
                busiestWindow(),
                List.copyOf(biggest));
    }

    /** A window is a hundredth of the longest TTL, so the default jitter spreads keys that were filled at once over ten. */
    private Usage.@Nullable ExpiryPeak busiestWindow() {
        long[] sorted = deadlines.stream().mapToLong(Long::longValue).sorted().toArray();
        if (sorted.length == 0) {
            return null;
        }
        long window = Math.max(1, sorted[sorted.length - 1] / 100);
        int most = 0;
        long start = 0;
        for (int first = 0, last = 0; last < sorted.length; last++) {
            while (sorted[last] - sorted[first] > window) {
                first++;
            }
            if (last - first + 1 > most) {
                most = last - first + 1;
                start = sorted[first];
            }
        }
        return new Usage.ExpiryPeak(start, window, (double) most / sorted.length);
    }
}
