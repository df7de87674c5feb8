package dev.seawall.internal.cache;

import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.protocol.CacheGeneration;
import dev.seawall.internal.protocol.FilterStore;
import dev.seawall.internal.protocol.Keyspace;
import dev.seawall.internal.protocol.Window;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** The caches of one name on one node. They differ in their value type, and a write to one is a write to all. */
public final class Family {
    final CacheGeneration generation;
    final FilterStore filterStore;
    final Map<Counter, LongAdder> counters = new EnumMap<>(Counter.class);
    final AtomicInteger openWrites = new AtomicInteger();
    final List<CacheState<?, ?>> members = new CopyOnWriteArrayList<>();

    public Family(CacheSettings<?, ?> first, Keyspace keyspace, Backend backend) {
        Stream.of(Counter.values()).forEach(counter -> counters.put(counter, new LongAdder()));
        Duration tombstone = first.lifetimes().tombstone();
        generation = backend.generations()
                .register(
                        new Window(first.name(), first.maxStaleness(), first.strong()),
                        first.tags() != null,
                        tombstone.equals(CacheSettings.SHORTEST_TOMBSTONE) ? null : tombstone);
        filterStore = new FilterStore(backend, generation, keyspace.filterPrefixOf(first.name()));
    }

    public CacheGeneration generation() {
        return generation;
    }

    public FilterStore filterStore() {
        return filterStore;
    }

    /** Adds a member, or throws {@link IllegalArgumentException}. The caller lets one in at a time. */
    public void admit(CacheState<?, ?> cache) {
        for (CacheState<?, ?> member : members) {
            if (member.hasShapeOf(cache) || !member.hasKeysOf(cache)) {
                throw new IllegalArgumentException("This Seawall instance has a cache named '" + cache.name()
                        + "' already. Build each cache once and share it, or choose another name. Only a cache with the"
                        + " same key type and another value type can share a name.");
            }
            if (!termsOfWrites(member.settings()).equals(termsOfWrites(cache.settings()))) {
                throw new IllegalArgumentException("The caches named '" + cache.name()
                        + "' differ in consistency, maxStaleness, replicaLag or having tags. Set these alike.");
            }
        }
        members.add(cache);
    }

    /** Applies a write of one key made on this node. */
    public void forget(Object identity) {
        members.forEach(member -> member.local().forget(identity));
    }

    /** Applies a clear made on this node, in constant time. */
    public void forgetAll() {
        generation.noteLocalClear();
        members.forEach(member -> member.local().sweep());
    }

    private static List<Object> termsOfWrites(CacheSettings<?, ?> settings) {
        return List.of(settings.strong(), settings.maxStaleness(), settings.replicaLag(), settings.tags() != null);
    }
}
