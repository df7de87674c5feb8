package dev.seawall.internal.read;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.gate.Priority;
import dev.seawall.internal.recovery.Backend;

/** The parts that all reads of one cache share. */
record ReadPath<K, V>(
        CacheState<K, V> cache,
        Backend backend,
        LoadExecutor<K, V> loads,
        Fills<K, V> fills,
        Comparisons<K, V> comparisons,
        RunningLoads running) {
    /** Returns the source itself, unless the node's loads are observed. */
    Source<K, V> observed(Source<K, V> source, Priority priority) {
        LoadObserver observer = running.observer();
        return observer == null ? source : source.wrappedBy(rows -> observer.around(rows, cache.name(), priority));
    }
}
