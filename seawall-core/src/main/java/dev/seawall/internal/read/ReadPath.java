package dev.seawall.internal.read;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.protocol.Backend;

/** The parts that all reads of one cache share. */
record ReadPath<K, V>(CacheState<K, V> cache, Backend backend, Loads<K, V> loads, Fills<K, V> fills) {}
