package dev.seawall.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.seawall.CacheStats;
import dev.seawall.internal.key.KeyFormat;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.protocol.CacheGeneration;
import dev.seawall.internal.protocol.Lifetimes;
import dev.seawall.internal.protocol.Window;
import dev.seawall.internal.value.ValueFormat;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** One cache on one node. */
public final class CacheState<K, V> {
    private final CacheSettings<K, V> settings;
    private final Lifetimes lifetimes;
    private final String prefix;
    private final int shape;
    private final KeyFormat<K> keys;
    private final Contents<V> contents;
    private final CacheGeneration generation;
    private final LocalCopies<V> local;
    private final Map<Counter, LongAdder> counters = new EnumMap<>(Counter.class);
    private final AtomicInteger openWrites = new AtomicInteger();

    public CacheState(
            CacheSettings<K, V> settings, String prefix, KeyFormat<K> keys, ValueFormat<V> values, Backend backend) {
        this.settings = settings;
        this.prefix = prefix;
        this.keys = keys;
        Stream.of(Counter.values()).forEach(counter -> counters.put(counter, new LongAdder()));
        shape = 31 * keys.shape() + values.shape();
        lifetimes = settings.lifetimes();
        contents = new Contents<>(values, settings.shareValues());
        generation =
                backend.generations().register(new Window(settings.name(), settings.maxStaleness(), settings.strong()));
        local = new LocalCopies<>(
                settings.maxLocalBytes(),
                settings.maxStaleness(),
                generation,
                backend.clock(),
                backend.threads().sweeper());
    }

    /** Returns what stands for the key in this process, or throws {@link IllegalArgumentException}. */
    public Object identityOf(K key) {
        return keys.identity(key);
    }

    /** Returns both names of a key, or throws {@link IllegalArgumentException}. */
    public Address addressOf(K key) {
        return new Address(keys.identity(key), prefix + keys.text(key));
    }

    public String name() {
        return settings.name();
    }

    public CacheSettings<K, V> settings() {
        return settings;
    }

    /** Returns the fingerprint of the key and value types. An entry that carries another is a miss. */
    public int shape() {
        return shape;
    }

    public Lifetimes lifetimes() {
        return lifetimes;
    }

    public Contents<V> contents() {
        return contents;
    }

    public CacheGeneration generation() {
        return generation;
    }

    public LocalCopies<V> local() {
        return local;
    }

    /** Counts the unfinished writes on this node that name the cache. While there is none, a hit asks no thread-local. */
    public AtomicInteger openWrites() {
        return openWrites;
    }

    public void count(Counter counter) {
        requireNonNull(counters.get(counter)).increment();
    }

    public CacheStats stats() {
        return new CacheStats(
                sum(Counter.LOCAL_HITS),
                sum(Counter.REDIS_HITS),
                sum(Counter.MISSES),
                sum(Counter.LOADS),
                sum(Counter.LOAD_FAILURES),
                sum(Counter.SHED_LOADS),
                sum(Counter.REFUSED_FILLS),
                sum(Counter.UNDECODABLE_ENTRIES),
                sum(Counter.UNCACHEABLE_VALUES),
                sum(Counter.STALE_ANSWERS),
                sum(Counter.FALLBACK_ANSWERS),
                sum(Counter.WRITES),
                local.size(),
                local.bytes());
    }

    private long sum(Counter counter) {
        return requireNonNull(counters.get(counter)).sum();
    }
}
