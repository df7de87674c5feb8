package dev.seawall.spring;

import dev.seawall.Codec;
import dev.seawall.KeyFilter;
import dev.seawall.SeawallCache;
import dev.seawall.TypeToken;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.config.WarmUp;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A bean that gives an annotated cache what a property cannot express.
 *
 * <pre>{@code
 * CacheOptions.of("products")
 *         .bloomFilter(1_000_000, 0.01, () -> repository.allIds().stream())
 *         .warmUp(() -> repository.bestSellerIds().stream(), catalog::product);
 * }</pre>
 *
 * <p>Functions of the key get it as Seawall does: numbers, UUIDs, enums, and lists of these arrive as text.
 */
public final class CacheOptions {
    private final String cacheName;
    final List<Consumer<SeawallCache.Builder<Object, Object>>> steps = new ArrayList<>();
    final List<WarmUp<?>> warmUps = new ArrayList<>();

    @Nullable
    Function<TypeToken<Object>, Codec<Object>> codecs;

    private CacheOptions(String cacheName) {
        Assert.hasText(cacheName, "CacheOptions need the name of a cache");
        this.cacheName = cacheName;
    }

    /** Begins the options of a cache. Several beans may name the same one. */
    public static CacheOptions of(String cacheName) {
        return new CacheOptions(cacheName);
    }

    String cacheName() {
        return cacheName;
    }

    /**
     * Sets a {@linkplain KeyFilter#bloom Bloom filter}. The source must list every key that has a row, as the annotations
     * compute it, and each insert needs a {@code @CachePut} or {@code @CacheEvict} of its key.
     */
    public CacheOptions bloomFilter(long expectedKeys, double falsePositiveRate, Supplier<? extends Stream<?>> keys) {
        return configure(cache -> cache.keyFilter(KeyFilter.bloom(
                expectedKeys, falsePositiveRate, () -> keys.get().map(Keys::normalize))));
    }

    /** Like {@link #bloomFilter}, with an {@linkplain KeyFilter#bitmap exact filter} for integer ids. */
    @SuppressWarnings("unchecked") // A filter sees only a key's text.
    public CacheOptions bitmapFilter(long highestId, Supplier<? extends Stream<? extends Number>> ids) {
        Supplier<Stream<?>> texts = () -> ids.get().map(Keys::normalize);
        KeyFilter<?> filter = KeyFilter.bitmap(highestId, () -> (Stream<Number>) texts.get());
        return configure(cache -> cache.keyFilter((KeyFilter<Object>) filter));
    }

    /** Sets the {@linkplain SeawallCache.Builder#fallback fallback}. Its result must suit every method that reads the key. */
    public CacheOptions fallback(Function<Object, ? extends @Nullable Object> fallback) {
        return configure(cache -> cache.fallback(fallback));
    }

    /**
     * Calls a {@code @Cacheable} method for each key, before the application reports that it is ready. A failure is logged,
     * and ends the warm-up but not the application.
     *
     * @param keys is closed afterwards
     * @param read must go through the bean's proxy, and wait for an asynchronous result
     */
    public <K> CacheOptions warmUp(Supplier<? extends Stream<? extends K>> keys, Consumer<K> read) {
        warmUps.add(new WarmUp<>(cacheName, keys, read));
        return this;
    }

    /** Replaces the binary format. The function is called with each type that the cache's methods return, and with {@code Object}. */
    public CacheOptions codec(Function<TypeToken<Object>, Codec<Object>> codecOfType) {
        codecs = codecOfType;
        return this;
    }

    /** Sets any other option, after the properties. It is called once for each type that the cache's methods return. */
    public CacheOptions configure(Consumer<SeawallCache.Builder<Object, Object>> step) {
        steps.add(step);
        return this;
    }
}
