package dev.seawall.internal.cache;

import dev.seawall.Mode;
import dev.seawall.internal.entry.Lifetimes;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.local.LocalCopies;

/** One cache on one node. */
public record CacheState<K, V>(
        CacheSettings<K, V> settings,
        CacheKeys<K> keys,
        Contents<V> contents,
        LocalCopies<V> local,
        CacheGroup group,
        MissStreak missStreak) {
    public String name() {
        return settings.name();
    }

    public Lifetimes lifetimes() {
        return settings.lifetimes();
    }

    public CacheGeneration generation() {
        return group.generation();
    }

    public Mode mode() {
        return group.mode();
    }

    public void count(Counter counter) {
        group.counters().count(counter);
    }
}
