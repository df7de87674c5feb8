package dev.seawall.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.seawall.KeyVariant;
import dev.seawall.Mode;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.codec.value.UncacheableValueException;
import dev.seawall.internal.codec.value.ValueFormat;
import dev.seawall.internal.entry.Lifetimes;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.redis.Keyspace;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** One cache on one node. */
public final class CacheState<K, V> {
    private static final Logger log = LoggerFactory.getLogger(CacheState.class);
    private static final int MAX_TAGS = 32;

    private final CacheSettings<K, V> settings;
    private final Lifetimes lifetimes;
    private final String prefix;
    private final int shape;
    private final KeyFormat<K> keys;
    private final Contents<V> contents;
    private final CacheGroup group;
    private final Tags tags;
    private final EntryGenerations untagged;
    private final LocalCopies<V> local;
    private final Map<Counter, LongAdder> counters;
    private final LongAdder localHits;
    private final MissStreak missStreak;
    private final AtomicInteger openWrites;
    private final AtomicBoolean warnedOfUncacheable = new AtomicBoolean();

    public CacheState(
            CacheSettings<K, V> settings,
            Keyspace keyspace,
            KeyFormat<K> keys,
            ValueFormat<V> values,
            Backend backend,
            CacheGroup group) {
        this.group = group;
        this.settings = settings;
        prefix = keyspace.prefixOf(settings.name());
        tags = backend.tags();
        this.keys = keys;
        keys.reportShapesTo(group.generation.keyShapes()::declare);
        counters = group.counters;
        localHits = requireNonNull(counters.get(Counter.LOCAL_HITS));
        openWrites = group.openWrites;
        shape = 31 * keys.shape() + values.shape();
        lifetimes = settings.lifetimes();
        missStreak = new MissStreak(!lifetimes.stale().isZero());
        contents = new Contents<>(values, settings.shareValues());
        untagged = new EntryGenerations(group.generation, List.of());
        local = new LocalCopies<>(
                settings.maxLocalBytes(),
                settings.maxStaleness(),
                backend.clock(),
                backend.redis().invalidations(),
                backend.threads().sweeper());
    }

    /** Returns what stands for the key in this process, or throws {@link IllegalArgumentException}. */
    public Object identityOf(K key) {
        return keys.identity(key);
    }

    /** Returns the names of a key, or throws {@link IllegalArgumentException}. */
    public Address addressOf(K key) {
        String text = keys.text(key);
        return new Address(
                keys.identity(key),
                text,
                prefix + text,
                Character.BYTES * keys.length(key, text),
                key instanceof KeyVariant variant ? variant.digest() : "");
    }

    public String textOf(K key) {
        return keys.text(key);
    }

    public String textOfIdentity(Object identity) {
        return keys.textOfIdentity(identity);
    }

    /** Calls the application's function for the key's tags. */
    public EntryGenerations generationsOf(K key) {
        EntryGenerations tagged = tagsOf(key);
        return key instanceof KeyVariant variant
                ? tagged.ofVariant(variant.digest().hashCode(), group.writesOfVariants(identityOf(key)))
                : tagged;
    }

    private EntryGenerations tagsOf(K key) {
        if (settings.tags() == null) {
            return untagged;
        }
        Collection<String> names = settings.tags().apply(key);
        if (names == null || names.size() > MAX_TAGS) {
            throw new IllegalArgumentException("The tags function of cache '" + name() + "' returned "
                    + (names == null ? "null" : names.size() + " tags") + ". Return from 0 to " + MAX_TAGS + " tags.");
        }
        return new EntryGenerations(
                group.generation, names.stream().distinct().map(tags::named).toList());
    }

    public CacheGroup group() {
        return group;
    }

    public int keyShape() {
        return keys.shape();
    }

    boolean hasShapeOf(CacheState<?, ?> other) {
        return shape == other.shape;
    }

    boolean hasKeysOf(CacheState<?, ?> other) {
        return keys.shape() == other.keys.shape();
    }

    public FilterStore filterStore() {
        return group.filterStore;
    }

    public String name() {
        return settings.name();
    }

    public CacheSettings<K, V> settings() {
        return settings;
    }

    /** Returns the fingerprint of the key and value types, and of the key's tags. An entry that carries another is a miss. */
    public int shapeWith(EntryGenerations generations) {
        return shape + generations.fingerprint();
    }

    public Lifetimes lifetimes() {
        return lifetimes;
    }

    public Contents<V> contents() {
        return contents;
    }

    public CacheGeneration generation() {
        return group.generation;
    }

    public LocalCopies<V> local() {
        return local;
    }

    /** Counts the unfinished writes on this node that name the cache. While there is none, a hit asks no thread-local. */
    public AtomicInteger openWrites() {
        return openWrites;
    }

    public MissStreak missStreak() {
        return missStreak;
    }

    public void countLocalHit() {
        localHits.increment();
    }

    public void count(Counter counter) {
        requireNonNull(counters.get(counter)).increment();
    }

    /** Counts a value that cannot be stored, and tells the listener of it, or else warns of the first. */
    public void noteUncacheable(UncacheableValueException reason) {
        count(Counter.UNCACHEABLE_VALUES);
        if (settings.onUncacheable() != null) {
            settings.onUncacheable().accept(reason.report());
            return;
        }
        log.atLevel(warnedOfUncacheable.getAndSet(true) ? Level.DEBUG : Level.WARN)
                .log(
                        "A value of cache '{}' is returned and not cached, because of {}. {}",
                        name(),
                        reason.report().path(),
                        reason.getMessage());
    }

    public void add(Counter counter, long amount) {
        requireNonNull(counters.get(counter)).add(amount);
    }

    public Mode mode() {
        return group.mode();
    }

    public long sum(Counter counter) {
        return requireNonNull(counters.get(counter)).sum();
    }
}
