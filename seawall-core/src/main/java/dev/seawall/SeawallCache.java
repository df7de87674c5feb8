package dev.seawall;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.cache.Audit;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Degradation;
import dev.seawall.internal.cache.Expiry;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.codec.value.UncacheableValueException;
import dev.seawall.internal.codec.value.ValueFormat;
import dev.seawall.internal.codec.value.ValueSettings;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.filter.FilterSettings;
import dev.seawall.internal.gate.GateChoice;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.node.CacheParts;
import dev.seawall.internal.node.Node;
import dev.seawall.internal.read.LocalReader;
import dev.seawall.internal.read.Reads;
import dev.seawall.internal.read.Source;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.write.WriteTarget;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A read-through cache, in this process and in Redis. It is thread-safe.
 *
 * <p>A missing key is loaded once across all nodes, through the node's gate, and a load that a write overtook is not
 * stored. A blocking read runs its loader on the caller's thread; an asynchronous one, on a thread of Seawall's.
 *
 * <p>A read throws {@link OverloadedException} if its load is shed, and otherwise what the loader threw, with a checked
 * exception inside a {@link LoadException}. A null or ill-formed key is an {@link IllegalArgumentException}, which the
 * asynchronous forms throw too rather than return.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class SeawallCache<K, V> {
    private final Node node;
    private final CacheParts<K, V> parts;
    private final LocalReader<K, V> local;
    private final WriteTarget<K, V> target;
    private final Reads<K, V> reads;
    private final @Nullable Source<K, V> single;
    private final @Nullable Source<K, V> bulk;

    private SeawallCache(
            Node node, CacheParts<K, V> parts, @Nullable Source<K, V> single, @Nullable Source<K, V> bulk) {
        this.node = node;
        this.single = single;
        this.bulk = bulk;
        this.parts = parts;
        local = parts.local();
        target = parts.target();
        reads = parts.reads();
    }

    /** Returns the cache's name. */
    public String name() {
        return target.settings().name();
    }

    /** Returns how soon other nodes see a write. */
    public Consistency consistency() {
        return target.settings().strong() ? Consistency.STRONG : Consistency.BOUNDED;
    }

    /** Returns whether a blocking read may run its loader on another thread, as with {@link Builder#fallbackAfter}. */
    public boolean loadsElsewhere() {
        return target.settings().degradation().fallbackAfter() != null;
    }

    /** Returns the key's value, or null if there is no such row. */
    public @Nullable V get(K key) {
        Source<K, V> source = required(single);
        Copy<V> copy = hit(key, source);
        return copy != null ? copy.value() : reads.get(key, source).value();
    }

    /**
     * Like {@link #get(Object)}, with this loader in place of the cache's. Callers who miss together share one load. If
     * the cache refreshes or is audited, the loader may also run after this call, unless that is inside a transaction or a write.
     */
    public @Nullable V get(K key, Loader<? super K, ? extends V> loader) {
        requireNonNull(loader, "The loader is null");
        Copy<V> copy = local.<Loader<? super K, ? extends V>>hit(key, loader, Source::of);
        return copy != null ? copy.value() : reads.get(key, Source.of(loader)).value();
    }

    /** Like {@link #get(Object)}, and also tells whether the value is stale or a fallback. */
    public Answer<V> lookup(K key) {
        Source<K, V> source = required(single);
        Copy<V> copy = hit(key, source);
        return copy != null ? local.answerWith(copy) : reads.get(key, source);
    }

    /** Returns the key's value if this process or Redis has it, and otherwise null. It never loads or waits for a load. */
    public @Nullable V getIfPresent(K key) {
        Copy<V> copy = local.hit(key, key, noLoader -> null);
        return copy != null ? copy.value() : valueIn(reads.getIfPresent(key));
    }

    /** Like {@link #getIfPresent}, and tells a cached "no such row" from a miss, for which it returns null. */
    public @Nullable Answer<V> lookupIfPresent(K key) {
        Copy<V> copy = local.hit(key, key, noLoader -> null);
        return copy != null ? local.answerWith(copy) : reads.getIfPresent(key);
    }

    /**
     * Like {@link #lookupIfPresent(Object)}, for a caller that does not want a missing key loaded here. The loader only
     * reloads, now and then, an entry that may have missed the write of a node that has died.
     */
    public @Nullable Answer<V> lookupIfPresent(K key, Loader<? super K, ? extends V> reloader) {
        requireNonNull(reloader, "The loader is null");
        Copy<V> copy = local.hitUnlessChosen(key);
        return copy != null ? local.answerWith(copy) : reads.getIfPresent(key, Source.of(reloader));
    }

    /** Like {@link #lookupIfPresent(Object)}, and asks Redis whatever this process knows, so it sees every write that has returned. */
    public @Nullable Answer<V> lookupLatest(K key) {
        return reads.getLatest(key);
    }

    /** Lets this node read entries that hold the classes of a value, as if its own loader had returned that. */
    public void allowTypesOf(V value) {
        try {
            var unused = target.contents().encode(Checks.given("The value", value));
        } catch (UncacheableValueException neverStored) {
            // No node has left such a value to be read.
        }
    }

    /**
     * Returns the key's version, for a {@linkplain WriteScope#reserve(SeawallCache, Object, KeyVersion) put} that must not
     * undo a later write. It costs a round trip, and is good for five minutes, or for {@link Builder#maxLoadTime} if that
     * is longer. A loader needs none.
     */
    public KeyVersion version(K key) {
        return new KeyVersion(Futures.join(node.writes().version(target, key)));
    }

    /** The asynchronous form of {@link #version}. */
    public CompletableFuture<KeyVersion> versionAsync(K key) {
        return Futures.forUser(node.writes().version(target, key).thenApply(KeyVersion::new), node.workers());
    }

    /**
     * Returns the values of the keys that have a row, in the keys' order, as an unmodifiable map. Redis is read in one
     * pipeline. The missing keys go to the bulk loader together, or else to the loader one by one.
     */
    public Map<K, V> getAll(Iterable<? extends K> keys) {
        return rows(lookupAll(keys));
    }

    /** Like {@link #getAll(Iterable)}, with this bulk loader in place of the cache's. */
    public Map<K, V> getAll(Iterable<? extends K> keys, BulkLoader<K, V> loader) {
        return rows(reads.getAll(keys, sourceOf(loader)));
    }

    /** Like {@link #getAll(Iterable)}, with an {@link Answer} for every key, whether it has a row or not. */
    public Map<K, Answer<V>> lookupAll(Iterable<? extends K> keys) {
        return reads.getAll(keys, required(bulk));
    }

    /** The asynchronous form of {@link #get(Object)}. Cancelling the future does not stop the load. */
    public CompletableFuture<@Nullable V> getAsync(K key) {
        return valueOf(lookupAsync(key, required(single)));
    }

    /** The asynchronous form of {@link #get(Object, Loader)}. */
    public CompletableFuture<@Nullable V> getAsync(K key, AsyncLoader<? super K, ? extends V> loader) {
        return valueOf(lookupAsync(key, Source.ofAsync(requireNonNull(loader, "The loader is null"))));
    }

    /** The asynchronous form of {@link #lookup}. */
    public CompletableFuture<Answer<V>> lookupAsync(K key) {
        return lookupAsync(key, required(single));
    }

    /** The asynchronous form of {@link #getIfPresent}. */
    public CompletableFuture<@Nullable V> getIfPresentAsync(K key) {
        return Futures.from(lookupIfPresentAsync(key).thenApply(SeawallCache::valueIn));
    }

    /** The asynchronous form of {@link #lookupIfPresent(Object)}. */
    public CompletableFuture<@Nullable Answer<V>> lookupIfPresentAsync(K key) {
        Copy<V> copy = local.hit(key, key, noLoader -> null);
        return copy != null ? completedFuture(local.answerWith(copy)) : reads.getIfPresentAsync(key);
    }

    /** The asynchronous form of {@link #lookupIfPresent(Object, Loader)}. */
    public CompletableFuture<@Nullable Answer<V>> lookupIfPresentAsync(
            K key, AsyncLoader<? super K, ? extends V> reloader) {
        requireNonNull(reloader, "The loader is null");
        Copy<V> copy = local.hitUnlessChosen(key);
        return copy != null
                ? completedFuture(local.answerWith(copy))
                : reads.getIfPresentAsync(key, Source.ofAsync(reloader));
    }

    /** The asynchronous form of {@link #getAll(Iterable)}. */
    public CompletableFuture<Map<K, V>> getAllAsync(Iterable<? extends K> keys) {
        return rowsOf(lookupAllAsync(keys));
    }

    /** The asynchronous form of {@link #getAll(Iterable, BulkLoader)}. The loader runs on a thread of Seawall's. */
    public CompletableFuture<Map<K, V>> getAllAsync(Iterable<? extends K> keys, BulkLoader<K, V> loader) {
        return rowsOf(reads.getAllAsync(keys, sourceOf(loader)));
    }

    /**
     * Like {@link #getAllAsync(Iterable, BulkLoader)}, with a bulk loader that does not block. It has a name of its own because
     * a lambda would fit both overloads.
     */
    public CompletableFuture<Map<K, V>> getAllAsyncWith(Iterable<? extends K> keys, AsyncBulkLoader<K, V> loader) {
        requireNonNull(loader, "The loader is null");
        return rowsOf(reads.getAllAsync(keys, Source.ofAsyncBulk(loader, target.keys()::identityOf)));
    }

    /** The asynchronous form of {@link #lookupAll}. */
    public CompletableFuture<Map<K, Answer<V>>> lookupAllAsync(Iterable<? extends K> keys) {
        return reads.getAllAsync(keys, required(bulk));
    }

    /**
     * Changes a row. The key is evicted, kept out of the cache while the action runs, and evicted again afterwards, also
     * if the action throws. Inside a {@link Transaction} or a {@link WriteScope}, the write ends when that does.
     *
     * @throws RedisUnavailableException if the cache is STRONG and Redis cannot be reached; the action has not run
     * @throws WriteNotConfirmedException if the cache is STRONG and Redis was lost after the action had run
     */
    public <E extends Exception> void write(K key, Action<E> action) throws E {
        requireNonNull(action, "The action is null");
        node.writes().<K, Boolean, E>write(target, key, () -> {
            action.run();
            return true;
        });
    }

    /**
     * Like {@link #write(Object, Action)}, and returns the work's result. If that is a {@link CompletionStage} or a
     * {@link java.util.concurrent.Future}, the write ends when it completes; a {@link CompletableFuture} is replaced by one
     * that completes after that.
     *
     * @throws IllegalArgumentException if the result is a {@code Mono} or the like, whose work would come after the write.
     *     Turn it into a stage, and use {@link #writeAsync}.
     */
    public <T extends @Nullable Object, E extends Exception> T write(K key, Work<T, E> work) throws E {
        requireNonNull(work, "The work is null");
        return node.writes().<K, T, E>write(target, key, work::call);
    }

    /** The form of {@link #write(Object, Work)} that never blocks. The work is started on a thread of Seawall's. */
    public <T> CompletableFuture<T> writeAsync(K key, Supplier<? extends CompletionStage<T>> work) {
        return node.writes().writeAsync(target, key, requireNonNull(work, "The work is null"));
    }

    /**
     * Evicts a key whose change is committed already. Prefer {@link #write(Object, Action)}, which also covers a crash
     * between the commit and this call.
     *
     * @throws WriteNotConfirmedException if the cache is STRONG and Redis cannot be reached
     * @throws RedisUnavailableException instead, inside a transaction or a write that has yet to commit
     */
    public void invalidate(K key) {
        invalidateAll(Collections.singletonList(key));
    }

    /** Does what {@link #invalidate} does for many keys, in one pipeline. */
    public void invalidateAll(Collection<? extends K> keys) {
        Futures.join(node.writes().invalidate(target, keys));
    }

    /** The asynchronous form of {@link #invalidate}. */
    public CompletableFuture<Void> invalidateAsync(K key) {
        return invalidateAllAsync(Collections.singletonList(key));
    }

    /** The asynchronous form of {@link #invalidateAll}. */
    public CompletableFuture<Void> invalidateAllAsync(Collection<? extends K> keys) {
        return Futures.forUser(node.writes().invalidate(target, keys), node.workers());
    }

    /** Names a key for {@link Seawall#deliver}, on this node or another. It evicts nothing itself. */
    public Invalidation invalidationOf(K key) {
        return Invalidation.ofKey(name(), target.keys().textOf(key));
    }

    /**
     * Tells all nodes that some of this cache's keys have a prefix, such as a tenant's, for integrations that evict by
     * pattern. Call it before such a key is used. Beyond 1,024 prefixes on a node, or 256 characters, it declares the empty
     * prefix, which stands for any.
     *
     * @see Seawall#keyPrefixesOf
     */
    public void declareKeyPrefix(String prefix) {
        target.keys().declarePrefix(Checks.given("The prefix", prefix));
    }

    /**
     * Evicts every key, in constant time. The old entries stay in Redis, unused, until they are replaced or expire.
     *
     * @throws WriteNotConfirmedException if the cache is STRONG and Redis cannot be reached
     * @throws RedisUnavailableException instead, inside a transaction or a write that has yet to commit
     */
    public void clear() {
        Futures.join(node.writes().clear(target));
    }

    /** The asynchronous form of {@link #clear}. */
    public CompletableFuture<Void> clearAsync() {
        return Futures.forUser(node.writes().clear(target), node.workers());
    }

    /** Like {@link #warmUp(Stream, LongConsumer)}, with progress only in the log. */
    public long warmUp(Stream<? extends K> keys) {
        return warmUp(keys, done -> {});
    }

    /**
     * Loads into Redis those of the keys that it lacks, in bulk if the cache has a bulk loader, and behind callers at the
     * gate. Nodes that warm up together share the work. The entries' TTLs are spread over their second half.
     *
     * @param keys is read on the calling thread, and not closed
     * @param progress is told, on the calling thread, how many keys are done
     * @return how many keys this node stored
     * @throws SeawallException if Redis is away or the gate sheds a batch for a whole minute
     */
    public long warmUp(Stream<? extends K> keys, LongConsumer progress) {
        return parts.warmUps()
                .apply(required(bulk), requireNonNull(progress, "progress is null"))
                .run(keys);
    }

    /**
     * Keeps a key loaded with no reader, until it is unpinned or this node closes. It is loaded in the background now, before
     * each expiry, and after Redis loses it or a write evicts it. A node can pin 10,000 keys of a cache.
     */
    public void pin(K key) {
        parts.pins().add(key, required(single));
    }

    /** Ends {@link #pin}. The entry stays until it expires. */
    public void unpin(K key) {
        parts.pins().remove(key);
    }

    /**
     * Returns the keys that this node has read most in the last half minute, each with its share of the reads, the largest first.
     * The shares are estimates from a sample, in which later reads weigh more.
     */
    public Map<K, Double> hotKeys(int limit) {
        Checks.that(limit >= 0, "The limit is " + limit + ". Set it to 0 or more.");
        return local.hotKeys(limit);
    }

    /**
     * Builds the key filter anew, in the background. The old one stays in use meanwhile. The future completes when the new
     * one is in use, and fails if the key source does.
     */
    public CompletableFuture<Void> rebuildKeyFilter() {
        Filter filter = parts.named().filter();
        if (filter == null) {
            throw new IllegalStateException("Cache '" + name() + "' has no key filter. Set one with keyFilter().");
        }
        return Futures.forUser(filter.rebuild(), node.workers());
    }

    /** Returns the counts, on this node, of this cache and of any other that has its name. */
    public CacheStats stats() {
        return parts.named().stats();
    }

    @Override
    public String toString() {
        return "SeawallCache[" + name() + "]";
    }

    WriteTarget<K, V> targetOn(Node expected) {
        Checks.that(
                node == expected,
                "Cache '" + name() + "' belongs to another Seawall instance. Begin the write on that one.");
        return target;
    }

    private CompletableFuture<Answer<V>> lookupAsync(K key, Source<K, V> source) {
        Copy<V> copy = hit(key, source);
        return copy != null ? completedFuture(local.answerWith(copy)) : reads.getAsync(key, source);
    }

    private CompletableFuture<@Nullable V> valueOf(CompletableFuture<Answer<V>> answer) {
        return Futures.from(answer.thenApply(Answer::value));
    }

    private CompletableFuture<Map<K, V>> rowsOf(CompletableFuture<Map<K, Answer<V>>> answers) {
        return Futures.from(answers.thenApply(SeawallCache::rows));
    }

    private static <V> @Nullable V valueIn(@Nullable Answer<V> answer) {
        return answer == null ? null : answer.value();
    }

    private @Nullable Copy<V> hit(K key, Source<K, V> source) {
        return local.hit(key, source, same -> same);
    }

    private Source<K, V> sourceOf(BulkLoader<K, V> loader) {
        return Source.ofBulk(requireNonNull(loader, "The loader is null"), target.keys()::identityOf);
    }

    private static <K, V> Map<K, V> rows(Map<K, Answer<V>> answers) {
        Map<K, V> rows = new LinkedHashMap<>();
        answers.forEach((key, answer) -> {
            V value = answer.value();
            if (value != null) {
                rows.put(key, value);
            }
        });
        return Collections.unmodifiableMap(rows);
    }

    private Source<K, V> required(@Nullable Source<K, V> source) {
        if (source == null) {
            throw new IllegalStateException(
                    "Cache '" + name() + "' has no loader. Pass one to this call, or to the builder's build().");
        }
        return source;
    }

    /**
     * A change to the database.
     *
     * @param <E> the checked exception that it may throw
     */
    @FunctionalInterface
    public interface Action<E extends Exception> {
        /** Makes the change. */
        void run() throws E;
    }

    /**
     * A change to the database that has a result.
     *
     * @param <T> the type of the result
     * @param <E> the checked exception that it may throw
     */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object, E extends Exception> {
        /** Makes the change. */
        T call() throws E;
    }

    /**
     * The settings of a cache. A bad one is refused at once, and a conflict at {@code build}, with an
     * {@link IllegalArgumentException}.
     *
     * @param <K> the type of the keys
     * @param <V> the type of the values
     */
    public static final class Builder<K, V> {
        private static final Duration MILLISECOND = Duration.ofMillis(1);

        private final Node node;
        private final String name;
        private final KeyFormat<K> keys;
        private final Type valueType;

        private Duration ttl = Duration.ofMinutes(10);
        private @Nullable Duration absentTtl;
        private double ttlJitter = 0.1;
        private Consistency consistency = Consistency.BOUNDED;
        private @Nullable Duration maxStaleness;
        private Duration replicaLag = Duration.ZERO;
        private Duration maxLoadTime = Duration.ofSeconds(30);
        private long maxLocalBytes = Long.MAX_VALUE;
        private @Nullable Source<K, V> bulk;

        private UnaryOperator<K> unwrap = UnaryOperator.identity();
        private Predicate<? super K> validKeys = key -> true;
        private @Nullable FilterSettings<K> keyFilter;
        private @Nullable Function<? super K, ? extends Collection<String>> tags;
        private boolean requiresValueTags;

        private @Nullable BiFunction<? super K, ? super V, @Nullable Duration> ttlOf;
        private double refreshShare;
        private Duration expiryGrace = Duration.ZERO;
        private UnaryOperator<Runnable> refreshContext = UnaryOperator.identity();
        private boolean mergeMisses;
        private boolean trackSql;
        private boolean singleThreadedLoads;

        private @Nullable Codec<V> codec;
        private int maxValueBytes = ValueSettings.defaults().maxBytes();
        private int compressAbove = ValueSettings.defaults().compressAbove();
        private final Set<Class<?>> allowedTypes = new HashSet<>();
        private final Set<String> allowedPackages = new HashSet<>();
        private boolean shareValues;
        private @Nullable Consumer<UncacheableValue> onUncacheable;

        private @Nullable Function<? super K, ? extends @Nullable V> fallback;
        private Duration serveStaleFor = Duration.ZERO;
        private @Nullable Duration fallbackAfter;
        private boolean waitersTakeFallback;
        private boolean refuseLoadsInOutage;
        private GateChoice gate = new GateChoice.Shared();
        private final List<Class<? extends Throwable>> breakOn = new ArrayList<>();

        private double auditsPerSecond;
        private @Nullable BiPredicate<? super V, ? super V> same;
        private boolean startInShadow;

        Builder(Node node, String name, Type keyType, Type valueType) {
            var unused = node.keyspace().prefixOf(name);
            this.node = node;
            this.name = name;
            this.valueType = Checks.given("The value type", valueType);
            keys = KeyFormat.of(Checks.given("The key type", keyType));
        }

        /** Sets how long a value is served after it was stored, at most. The default is 10 minutes. */
        public Builder<K, V> ttl(Duration ttl) {
            this.ttl = Checks.atLeast("ttl", ttl, MILLISECOND);
            return this;
        }

        /** Sets how long "no such row" is served. The default is 30 seconds, or half the TTL if that is less. */
        public Builder<K, V> absentTtl(Duration ttl) {
            absentTtl = Checks.atLeast("absentTtl", ttl, MILLISECOND);
            return this;
        }

        /** Sets the largest share by which an entry's TTL is shortened at random. The default is 0.1. */
        public Builder<K, V> ttlJitter(double share) {
            Checks.that(share >= 0 && share < 1, "ttlJitter is " + share + ". Set it from 0 to below 1, such as 0.1.");
            ttlJitter = share;
            return this;
        }

        /** Sets how soon other nodes see a write. The default is {@link Consistency#BOUNDED}. */
        public Builder<K, V> consistency(Consistency consistency) {
            this.consistency = Checks.given("consistency", consistency);
            return this;
        }

        /**
         * Sets for how long a value is trusted without word from Redis. That bounds staleness, and is what a STRONG write
         * waits. The default is 1 second, or 100 ms when STRONG.
         */
        public Builder<K, V> maxStaleness(Duration window) {
            maxStaleness = Checks.between("maxStaleness", window, MILLISECOND, Duration.ofDays(1));
            return this;
        }

        /** States how far behind the database that the loader reads may be. No load is stored that soon after a write. */
        public Builder<K, V> replicaLag(Duration lag) {
            replicaLag = Checks.between("replicaLag", lag, Duration.ZERO, Duration.ofDays(1));
            return this;
        }

        /**
         * Sets for how long others wait for a load. A slower one still answers its own caller, and is stored unless a write or
         * another load came first. The default is 30 seconds.
         */
        public Builder<K, V> maxLoadTime(Duration time) {
            maxLoadTime = Checks.between("maxLoadTime", time, Duration.ofMillis(100), Duration.ofDays(1));
            return this;
        }

        /**
         * Caps the estimated heap of this cache's local copies; 0 keeps none. By default only the node's {@link
         * Seawall.Builder#localBudget} bounds them.
         */
        public Builder<K, V> maxLocalBytes(long bytes) {
            Checks.that(bytes >= 0, "maxLocalBytes is " + bytes + ". Set it to 0 or more.");
            maxLocalBytes = bytes;
            return this;
        }

        /** Sets the loader for {@code getAll}, which also serves {@code get} if the cache has no other. */
        public Builder<K, V> bulkLoader(BulkLoader<K, V> loader) {
            bulk = Source.ofBulk(Checks.given("bulkLoader", loader), keys::identity)
                    .asCachesOwn();
            return this;
        }

        /** Like {@link #bulkLoader}, for a loader that does not block. A cache has one bulk loader: the last that was set. */
        public Builder<K, V> asyncBulkLoader(AsyncBulkLoader<K, V> loader) {
            bulk = Source.ofAsyncBulk(Checks.given("asyncBulkLoader", loader), keys::identity)
                    .asCachesOwn();
            return this;
        }

        /**
         * Lets concurrent misses of single keys go to the bulk loader together. A lone caller is not delayed. One caller's
         * thread then loads the keys of others, except inside a transaction, a write or a loader.
         */
        public Builder<K, V> mergeMisses() {
            mergeMisses = true;
            return this;
        }

        /**
         * Is for a framework that wraps the application's keys, as with a tenant. The functions of {@link #validKeys},
         * {@link #tags}, {@link #ttlPerEntry} and {@link #fallback} then get the inner key. Loaders and a key filter do not.
         */
        public Builder<K, V> unwrapKeys(UnaryOperator<K> inner) {
            unwrap = Checks.given("unwrapKeys", inner);
            return this;
        }

        /** Makes a read of any other key an {@link IllegalArgumentException}, before any I/O. */
        public Builder<K, V> validKeys(Predicate<? super K> isPossible) {
            validKeys = Checks.given("validKeys", isPossible);
            return this;
        }

        /**
         * Answers "no such row" for the keys that the filter rejects, without Redis or the loader. The caches of one name on
         * a node all use the first filter that any of them is given, so its source must list the keys of them all.
         */
        public Builder<K, V> keyFilter(KeyFilter<K> filter) {
            keyFilter = Checks.given("keyFilter", filter).settings;
            return this;
        }

        /** Takes back the {@link #keyFilter}, and returns whether one was set. */
        public boolean removeKeyFilter() {
            boolean wasSet = keyFilter != null;
            keyFilter = null;
            return wasSet;
        }

        /**
         * Gives each key up to 32 tags, for {@link Seawall#invalidateTag}. The function must be quick, and give the same
         * tags for the same key.
         */
        public Builder<K, V> tags(Function<? super K, ? extends Collection<String>> tagsOfKey) {
            tags = Checks.given("tags", tagsOfKey);
            return this;
        }

        /**
         * Makes each entry depend on the rows that its loader read, so that any write of them invalidates it. Every node needs
         * {@code seawall-sql} around its data source. A load whose SQL is not seen or not understood is returned and not cached,
         * and a put only evicts. An asynchronous loader must use {@link LoadContext#propagateTo}.
         */
        public Builder<K, V> trackSql() {
            trackSql = true;
            return this;
        }

        /**
         * States that the loaders of a {@linkplain #trackSql tracked} cache hand no reads to a thread pool that Seawall does not
         * follow. Otherwise an entry also depends on all that such pools read during its load, which costs hits.
         */
        public Builder<K, V> singleThreadedLoads() {
            singleThreadedLoads = true;
            return this;
        }

        /**
         * Accepts only values from caches that have this setting too. Set it in the release whose loaders begin to
         * {@linkplain LoadContext#addTags(Collection) add tags}, since no tag would end what the release before it stored.
         */
        public Builder<K, V> requireValueTags() {
            requiresValueTags = true;
            return this;
        }

        /**
         * Gives each value its own TTL, which is jittered too. The function returns null for the cache's TTL, and zero not
         * to cache the value. It is also called for values read from Redis, and must be quick.
         */
        public Builder<K, V> ttlPerEntry(BiFunction<? super K, ? super V, @Nullable Duration> ttlOfEntry) {
            ttlOf = Checks.given("ttlPerEntry", ttlOfEntry);
            return this;
        }

        /** Like {@link #refreshAhead(double)}, in the last third of the TTL. */
        public Builder<K, V> refreshAhead() {
            return refreshAhead(Expiry.DEFAULT_REFRESH_SHARE);
        }

        /**
         * Reloads a key in the background, on one node, if it is read in this last share of its TTL. The loader then runs on
         * a thread of Seawall's: see {@link #refreshContext}.
         */
        public Builder<K, V> refreshAhead(double lastShareOfTtl) {
            Checks.that(
                    lastShareOfTtl > 0 && lastShareOfTtl < 1,
                    "refreshAhead is " + lastShareOfTtl + ". Set it above 0 and below 1, such as 0.25.");
            refreshShare = lastShareOfTtl;
            return this;
        }

        /**
         * Serves a value for this long past its TTL, at once, while one node reloads it in the background. A key that was
         * written is never served this way.
         */
        public Builder<K, V> expiryGrace(Duration grace) {
            expiryGrace = Checks.atLeast("expiryGrace", grace, MILLISECOND);
            return this;
        }

        /**
         * Carries context, such as a tenant, to background reloads and audits. The function is called on the thread of the read or the
         * pin, with the reload, and returns what is run in its place on a thread of Seawall's.
         */
        public Builder<K, V> refreshContext(UnaryOperator<Runnable> decorator) {
            refreshContext = Checks.given("refreshContext", decorator);
            return this;
        }

        /** Replaces the default binary format, for example with {@link Codec#json(Class)}. */
        public Builder<K, V> codec(Codec<V> codec) {
            this.codec = Checks.given("codec", codec);
            return this;
        }

        /** Lets this node read entries that hold these classes before its own loader has returned one. */
        public Builder<K, V> allowTypes(Class<?>... types) {
            Stream.of(types).forEach(type -> allowedTypes.add(Checks.given("A class of allowTypes", type)));
            return this;
        }

        /** Does what {@link #allowTypes} does, for the classes of these packages and their subpackages. */
        public Builder<K, V> allowPackages(String... packages) {
            Stream.of(packages).forEach(name -> allowedPackages.add(Checks.given("A name of allowPackages", name)));
            return this;
        }

        /**
         * Tells a listener of each value that is returned and not cached, in place of the log. A value type that can never be
         * stored is then no reason for {@code build} to fail. The listener must neither block nor throw.
         */
        public Builder<K, V> onUncacheableValue(Consumer<UncacheableValue> listener) {
            onUncacheable = Checks.given("onUncacheableValue", listener);
            return this;
        }

        /** Sets the largest encoded value that is cached. A larger one is only returned. The default is 8 MiB. */
        public Builder<K, V> maxValueBytes(int bytes) {
            maxValueBytes = bytes;
            return this;
        }

        /** Sets the size above which a value is compressed in Redis. The default is 1,024 bytes. */
        public Builder<K, V> compressAbove(int bytes) {
            compressAbove = bytes;
            return this;
        }

        /** Gives all callers the same instance of a mutable value instead of a copy each. They must not change it. */
        public Builder<K, V> shareValues() {
            shareValues = true;
            return this;
        }

        /** Answers with this function's result when a load is shed, refused or fails. The result is never cached. */
        public Builder<K, V> fallback(Function<? super K, ? extends @Nullable V> fallback) {
            this.fallback = Checks.given("fallback", fallback);
            return this;
        }

        /**
         * Answers with the last known value when a load is shed, refused or fails, if that value has been out of date for
         * less than this. It comes before the {@link #fallback}. While Redis is away it answers at once, and only as many
         * reads reload as the database has room for.
         */
        public Builder<K, V> serveStaleFor(Duration age) {
            serveStaleFor = Checks.atLeast("serveStaleFor", age, MILLISECOND);
            return this;
        }

        /**
         * Also answers with the last known value or the fallback when a read takes longer than this. The load goes on, so
         * the loader runs on a thread of Seawall's. A read inside a transaction, a write or a loader still waits.
         */
        public Builder<K, V> fallbackAfter(Duration time) {
            fallbackAfter = Checks.atLeast("fallbackAfter", time, MILLISECOND);
            return this;
        }

        /** Answers with the last known value or the fallback, instead of waiting, while another caller loads the key. */
        public Builder<K, V> waitersTakeFallback() {
            waitersTakeFallback = true;
            return this;
        }

        /** Throws {@link RedisUnavailableException} instead of loading while Redis cannot be used. */
        public Builder<K, V> refuseLoadsInOutage() {
            refuseLoadsInOutage = true;
            return this;
        }

        /**
         * Gives this cache a gate of its own, for a loader that does not use the database, such as a call of another service.
         * Its loads then neither count against the node's limits nor wait behind other caches'. Its limit adapts, up to 2,048.
         */
        public Builder<K, V> ownGate() {
            gate = new GateChoice.Own(0);
            return this;
        }

        /** Like {@link #ownGate()}, with a cap on the loads that run at once on this node. */
        public Builder<K, V> ownGate(int maxConcurrentLoads) {
            Checks.that(maxConcurrentLoads > 0, "ownGate is " + maxConcurrentLoads + ". Set it to 1 or more.");
            gate = new GateChoice.Own(maxConcurrentLoads);
            return this;
        }

        /**
         * Lets every load of this cache run at once, with no limit, queue or breaker. It is for a loader that only computes,
         * or that has a bulkhead of its own. A key is still loaded once for all who want it.
         */
        public Builder<K, V> noGate() {
            gate = new GateChoice.None();
            return this;
        }

        /** Makes the loader's breaker count these failures, as causes too. By default it counts only time-outs. */
        @SafeVarargs
        public final Builder<K, V> breakOn(Class<? extends Throwable>... failures) {
            for (Class<? extends Throwable> failure : failures) {
                breakOn.add(Checks.given("breakOn", failure));
            }
            return this;
        }

        /** Like {@link #audit(double)}, with one sample a second. */
        public Builder<K, V> audit() {
            return audit(1);
        }

        /**
         * Reloads a sample of the hits in the background, and compares. An entry that differs with no write to explain it is
         * evicted, logged by key and {@linkplain CacheStats#consistency counted}. The loader then runs on a thread of
         * Seawall's: see {@link #refreshContext}.
         *
         * @param samplesPerSecond the most that this node takes; it never takes more than about one read in 16
         */
        public Builder<K, V> audit(double samplesPerSecond) {
            Checks.that(
                    samplesPerSecond >= 1e-6 && samplesPerSecond <= 10_000,
                    "audit is " + samplesPerSecond
                            + ". Set it between 0.000001 and 10000 samples a second, such as 1.");
            auditsPerSecond = samplesPerSecond;
            return this;
        }

        /**
         * Tells the auditor and shadow mode whether a cached value, which comes first, agrees with a loaded one. Neither is
         * null. By default they agree if all that the codec stores does, in any order of sets and maps; {@code equals} is not used.
         */
        public Builder<K, V> compareWith(BiPredicate<? super V, ? super V> agree) {
            same = Checks.given("compareWith", agree);
            return this;
        }

        /** Runs the cache in {@link Mode#SHADOW} on this node, for a first rollout, until {@linkplain Seawall#setCacheMode its mode is set}. */
        public Builder<K, V> startInShadow() {
            startInShadow = true;
            return this;
        }

        /** Builds the cache around a loader that blocks. */
        public SeawallCache<K, V> build(Loader<? super K, ? extends V> loader) {
            return buildWith(Source.<K, V>of(Checks.given("The loader", loader)).asCachesOwn());
        }

        /** Builds the cache around a loader that does not block. */
        public SeawallCache<K, V> buildAsync(AsyncLoader<? super K, ? extends V> loader) {
            return buildWith(
                    Source.<K, V>ofAsync(Checks.given("The loader", loader)).asCachesOwn());
        }

        /** Builds a cache that loads with its bulk loader or with each call's own, or that is only written. */
        public SeawallCache<K, V> build() {
            return buildWith(null);
        }

        private SeawallCache<K, V> buildWith(@Nullable Source<K, V> single) {
            Checks.that(
                    codec == null || (allowedTypes.isEmpty() && allowedPackages.isEmpty()),
                    "allowTypes and allowPackages are for the default codec, and another is set. Drop one or the other.");
            ValueFormat<V> values = ValueFormat.of(
                    valueType, codec, new ValueSettings(maxValueBytes, compressAbove, allowedTypes, allowedPackages));
            if (onUncacheable == null) {
                values.checkType();
            }
            Checks.that(
                    !mergeMisses || bulk != null, "mergeMisses has no loader to merge them for. Set bulkLoader too.");
            Checks.that(
                    breakOn.isEmpty() || !(gate instanceof GateChoice.None),
                    "breakOn is for the breaker, and noGate leaves that out. Drop one or the other.");
            Checks.that(
                    keyFilter == null || !trackSql,
                    "keyFilter must hear of each new key, and with trackSql no write names one, so it would hide new rows."
                            + " Drop one or the other.");
            if (keyFilter != null) {
                keyFilter.check();
            }
            Source<K, V> ofOne = single != null ? single : bulk;
            return new SeawallCache<>(
                    node,
                    node.caches().register(settings(), keys, values, keyFilter),
                    mergeMisses && ofOne != null && bulk != null ? ofOne.mergingInto(bulk) : ofOne,
                    bulk != null ? bulk : single);
        }

        private CacheSettings<K, V> settings() {
            boolean strong = consistency == Consistency.STRONG;
            List<Class<? extends Throwable>> counted = List.copyOf(breakOn);
            Predicate<? super K> isValid = validKeys;
            UnaryOperator<K> inner = unwrap;
            return new CacheSettings<>(
                    name,
                    expiry(),
                    strong,
                    maxStaleness != null ? maxStaleness : Duration.ofMillis(strong ? 100 : 1000),
                    replicaLag,
                    maxLoadTime,
                    maxLocalBytes,
                    shareValues,
                    onUncacheable,
                    key -> isValid.test(inner.apply(key)),
                    tags == null ? null : inner.andThen(tags),
                    requiresValueTags,
                    trackSql,
                    singleThreadedLoads,
                    refreshContext,
                    gate,
                    failure -> counted.stream().anyMatch(type -> type.isInstance(failure)),
                    degradation(),
                    new Audit<>(auditsPerSecond, same, startInShadow),
                    CacheSettings.lifetimesOf(serveStaleFor, expiryGrace, replicaLag, maxLoadTime));
        }

        private Expiry<K, V> expiry() {
            Checks.that(
                    absentTtl == null || absentTtl.compareTo(ttl) <= 0,
                    "absentTtl is longer than ttl, which is " + Checks.text(ttl) + ". Shorten it.");
            Checks.that(
                    refreshShare + ttlJitter < 1,
                    "refreshAhead and ttlJitter add up to the whole TTL, so a new value would be due at once. Lower one.");
            Duration absent =
                    absentTtl != null ? absentTtl : Collections.min(List.of(Duration.ofSeconds(30), ttl.dividedBy(2)));
            BiFunction<? super K, ? super V, @Nullable Duration> given = ttlOf;
            UnaryOperator<K> inner = unwrap;
            return new Expiry<>(
                    ttl,
                    absent,
                    ttlJitter,
                    given == null ? null : (key, value) -> given.apply(inner.apply(key), value),
                    refreshShare,
                    expiryGrace,
                    node::ttlLimit);
        }

        private Degradation<K, V> degradation() {
            Degradation<K, V> degradation = new Degradation<>(
                    fallback == null ? null : unwrap.andThen(fallback),
                    serveStaleFor,
                    fallbackAfter,
                    waitersTakeFallback,
                    refuseLoadsInOutage);
            Checks.that(
                    fallbackAfter == null || degradation.isOn(),
                    "fallbackAfter has nothing to answer with. Set fallback or serveStaleFor too.");
            Checks.that(
                    !waitersTakeFallback || fallback != null,
                    "waitersTakeFallback has nothing to answer with. Set fallback too.");
            return degradation;
        }
    }
}
