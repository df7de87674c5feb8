package dev.seawall.internal.node;

import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.read.Reads;
import dev.seawall.internal.write.WriteTarget;

/** One cache, as its node has wired it. */
public record CacheParts<K, V>(NamedCache named, CacheState<K, V> state, Reads<K, V> reads, WriteTarget<K, V> target) {}
