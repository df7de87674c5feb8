package dev.seawall.support;

import dev.seawall.Answer;
import dev.seawall.SeawallCache;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs one scenario through the blocking and the asynchronous API. */
public enum Style {
    BLOCKING,
    ASYNC;

    public <K, V> V get(SeawallCache<K, V> cache, K key) {
        return this == BLOCKING ? cache.get(key) : unwrap(cache.getAsync(key));
    }

    public <K, V> Answer<V> lookup(SeawallCache<K, V> cache, K key) {
        return this == BLOCKING ? cache.lookup(key) : unwrap(cache.lookupAsync(key));
    }

    public <K, V> V getIfPresent(SeawallCache<K, V> cache, K key) {
        return this == BLOCKING ? cache.getIfPresent(key) : unwrap(cache.getIfPresentAsync(key));
    }

    public <K, V> Map<K, V> getAll(SeawallCache<K, V> cache, List<K> keys) {
        return this == BLOCKING ? cache.getAll(keys) : unwrap(cache.getAllAsync(keys));
    }

    private static <T> T unwrap(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        }
    }
}
