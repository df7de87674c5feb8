package dev.seawall;

import dev.seawall.internal.filter.FilterSettings;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Describes a filter that answers "no such row" for keys that do not exist, with no query and no network. Pass it to
 * {@link SeawallCache.Builder#keyFilter}. One node builds it in the background from its source, and rebuilds it when it is
 * lost, too old or too full. Until it is built, every key passes.
 *
 * <p>Every write adds its keys, so make inserts inside {@code write}. The source must list <em>every</em> key that has a
 * row, and read the primary. It is called on a thread of Seawall's, and its stream is closed afterwards.
 *
 * @param <K> the type of the keys
 */
public final class KeyFilter<K> {
    private static final Duration DEFAULT_MAX_AGE = Duration.ofHours(1);

    final FilterSettings<K> settings;

    private KeyFilter(
            boolean exact, long size, double rate, Duration maxAge, Supplier<? extends Stream<? extends K>> source) {
        settings = new FilterSettings<>(exact, size, rate, maxAge, Checks.given("The key filter's source", source));
    }

    /**
     * Returns a Bloom filter, for keys of any type.
     *
     * @param expectedKeys how many rows there are; the filter grows if it finds more
     * @param falsePositiveRate the share of absent keys that pass all the same, from 1e-9 to 0.5
     */
    public static <K> KeyFilter<K> bloom(
            long expectedKeys, double falsePositiveRate, Supplier<? extends Stream<? extends K>> source) {
        return new KeyFilter<>(false, expectedKeys, falsePositiveRate, DEFAULT_MAX_AGE, source);
    }

    /**
     * Returns an exact filter for integer ids, with one bit for each id from 0 up.
     *
     * @param highestId the highest id to make room for, up to 2<sup>31</sup> − 1; others still work, and the filter grows
     */
    public static <K extends Number> KeyFilter<K> bitmap(
            long highestId, Supplier<? extends Stream<? extends K>> source) {
        return new KeyFilter<>(true, highestId, 1e-6, DEFAULT_MAX_AGE, source);
    }

    /**
     * Returns this filter with another maximum age, which is the longest that it can hide a row that no write announced.
     * It is rebuilt at three quarters of that, or sooner if that is under a minute. The default is 1 hour.
     */
    public KeyFilter<K> maxAge(Duration age) {
        Checks.atLeast("The key filter's maxAge", age, Duration.ofSeconds(10));
        return new KeyFilter<>(settings.exact(), settings.size(), settings.falsePositiveRate(), age, settings.source());
    }
}
