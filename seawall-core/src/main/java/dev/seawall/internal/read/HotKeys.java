package dev.seawall.internal.read;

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
    private static final int ONE_IN = 64;

    private final AtomicReferenceArray<@Nullable K> sample = new AtomicReferenceArray<>(SLOTS);

    /** Until the sample is full, it takes every read. A race only lets it take a few more. */
    private int filled;

    void sample(K key) {
        int next = filled;
        if (next < SLOTS) {
            filled = next + 1;
            sample.setRelease(next, key);
            return;
        }
        int random = ThreadLocalRandom.current().nextInt(SLOTS * ONE_IN);
        if (random < SLOTS) {
            sample.setRelease(random, key);
        }
    }

    /** Returns the most read keys with their shares of the reads, the largest first. */
    Map<K, Double> top(int limit, Function<K, Object> identity) {
        List<K> keys = IntStream.range(0, SLOTS)
                .mapToObj(sample::get)
                .filter(Objects::nonNull)
                .toList();
        Map<K, Double> top = new LinkedHashMap<>();
        keys.stream().collect(Collectors.groupingBy(identity)).values().stream()
                .sorted(Comparator.comparingInt(List<K>::size).reversed())
                .limit(limit)
                .forEach(same -> top.put(same.get(0), (double) same.size() / keys.size()));
        return Collections.unmodifiableMap(top);
    }
}
