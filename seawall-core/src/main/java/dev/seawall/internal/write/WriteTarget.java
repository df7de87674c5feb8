package dev.seawall.internal.write;

import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.entry.Lifetimes;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.generation.CacheGeneration;

/** The cache that a write names. */
public record WriteTarget<K, V>(
        CacheSettings<K, V> settings,
        CacheKeys<K> keys,
        Contents<V> contents,
        CacheGroup group,
        FilterStore filterStore) {
    String name() {
        return settings.name();
    }

    Lifetimes lifetimes() {
        return settings.lifetimes();
    }

    CacheGeneration generation() {
        return group.generation();
    }
}
