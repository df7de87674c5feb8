package dev.seawall.internal.filter;

import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.generation.CacheGeneration;

/** The cache that a key filter belongs to. */
public record FilteredCache<K>(
        String name, CacheKeys<K> keys, CacheGeneration generation, FilterStore store, Counters counters) {}
