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
    private static final int HORIZON = 64 * SLOTS;
    private static final int LONGEST_KEY = 1000;

    private final AtomicReferenceArray<@Nullable K> sample = new AtomicReferenceArray<>(SLOTS);

    /** Stops at the size of the horizon, so that hits on other cores do not keep writing it. A race only loses a count. */
    private int seen;

    void sample(K key) {
        int count = seen;
        if (count < HORIZON) {
            seen = count + 1;
        }
        int slot = count < SLOTS ? count : ThreadLocalRandom.current().nextInt(count);
        if (slot < SLOTS && !(key instanceof String text && text.length() > LONGEST_KEY)) {
            sample.setRelease(slot, key);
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
