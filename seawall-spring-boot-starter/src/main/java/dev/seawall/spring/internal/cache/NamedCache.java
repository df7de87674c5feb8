package dev.seawall.spring.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.Answer;
import dev.seawall.CodecException;
import dev.seawall.Consistency;
import dev.seawall.KeyVariant;
import dev.seawall.KeyVersion;
import dev.seawall.LoadContext;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.Transaction;
import dev.seawall.Transactions;
import dev.seawall.WriteScope;
import dev.seawall.spring.internal.transaction.MayEndEarly;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NullValue;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/**
 * Spring's {@link Cache} for one name. Behind it is a Seawall cache, called a view, for each type that its methods return,
 * and one for {@code Object}. The views share their keys, so an eviction reaches them all.
 */
public final class NamedCache implements Cache {
    private final String name;
    private final Seawall seawall;
    private final Transactions transactions;
    private final RollbackTracker rollbacks;
    private final RecentMisses misses;
    private final OtherKeyTexts otherKeyTexts;

    /** Lazy, because the application's options may depend on beans that ask for this cache. */
    private final SingletonSupplier<CacheDefinition> definition;

    private final Map<String, SeawallCache<Object, Object>> built;
    private final Map<String, UncacheableLog> logs;
    private final Map<String, View> declared;

    /** The declared views but that for {@code Object}. */
    private final CopyOnWriteArrayList<SeawallCache<Object, Object>> typedViews;

    /** The open transactions that have put or evicted here. */
    private final Set<Transaction> writers;

    private record View(ValueType type, SeawallCache<Object, Object> cache) {}

    private record EntryText(String text) {}

    public NamedCache(
            String name,
            Seawall seawall,
            Transactions transactions,
            RollbackTracker rollbacks,
            Supplier<CacheDefinition> definition) {
        this.name = name;
        this.seawall = seawall;
        this.transactions = transactions;
        this.rollbacks = rollbacks;
        misses = new RecentMisses(System::nanoTime);
        otherKeyTexts = new OtherKeyTexts(this::getNativeCache);
        built = new ConcurrentHashMap<>();
        logs = new ConcurrentHashMap<>();
        declared = new ConcurrentHashMap<>();
        typedViews = new CopyOnWriteArrayList<>();
        writers = ConcurrentHashMap.newKeySet();
        this.definition = once(definition);
    }

    /** Makes a cache with the entries of another and its own TTL, as {@code users#30m} is to {@code users}. */
    NamedCache(NamedCache same, Supplier<CacheDefinition> definition) {
        name = same.name;
        seawall = same.seawall;
        transactions = same.transactions;
        rollbacks = same.rollbacks;
        misses = same.misses;
        otherKeyTexts = same.otherKeyTexts;
        built = same.built;
        logs = same.logs;
        declared = same.declared;
        typedViews = same.typedViews;
        writers = same.writers;
        this.definition = once(definition);
    }

    private SingletonSupplier<CacheDefinition> once(Supplier<CacheDefinition> given) {
        return SingletonSupplier.of(() -> given.get()
                .notingDifferencesIn(otherKeyTexts, prefix -> getNativeCache().declareKeyPrefix(prefix)));
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean sharesEntriesWith(NamedCache other) {
        return built == other.built;
    }

    /** Passes on the TTL that the application's manager gives a value, if the cache is adopted. */
    public void passTtl(Object key, @Nullable Object value, Consumer<Duration> expireAfter) {
        Duration ttl = accepts(value) ? ttlOf(key, value) : null;
        if (ttl != null) {
            expireAfter.accept(ttl);
        }
    }

    private @Nullable Duration ttlOf(Object key, @Nullable Object value) {
        return definition().ttl().apply(key, value);
    }

    public Seawall seawall() {
        return seawall;
    }

    public CacheDefinition definition() {
        return definition.obtain();
    }

    /** Returns the view for methods that return the type. From now on it also gets the values that are put. */
    public SeawallCache<Object, Object> view(ValueType type) {
        View view = declared.get(type.name());
        if (view == null) {
            view = new View(type, build(type));
            if (!type.equals(ValueType.ANY)) {
                typedViews.addIfAbsent(view.cache());
            }
            declared.put(type.name(), view);
        }
        return view.cache();
    }

    private SeawallCache<Object, Object> build(ValueType type) {
        SeawallCache<Object, Object> cache = built.get(type.name());
        if (cache != null) {
            return cache;
        }
        CacheDefinition known = definition();
        return built.computeIfAbsent(type.name(), first -> known.build().apply(type, logOf(type)));
    }

    private UncacheableLog logOf(ValueType type) {
        return logs.computeIfAbsent(type.name(), first -> new UncacheableLog(name));
    }

    /** Notes which method a value comes from, for the log in case it cannot be stored. */
    public void noteReturnOf(Method method, ValueType type) {
        logOf(type).noteReturnOf(method);
    }

    public boolean isStrong() {
        return built.values().stream().anyMatch(view -> view.consistency() == Consistency.STRONG);
    }

    /** Returns the key as the views take it. */
    public Object keyOf(Object key) {
        return Keys.toViewKey(
                definition().prefix().get(), key, null, definition().keyText());
    }

    public boolean accepts(@Nullable Object value) {
        return value != null || definition().cachesNulls();
    }

    /** Notes that the calling thread's transaction, if it has one, changes rows of this cache. */
    public void noteWriter() {
        Transaction transaction = transactions.current();
        if (transaction != null && writers.add(transaction)) {
            transaction.afterCompletion(committed -> writers.remove(transaction));
        }
    }

    public boolean isWrittenByCaller() {
        Transaction transaction = writers.isEmpty() ? null : transactions.current();
        return transaction != null && writers.contains(transaction);
    }

    /** Puts a value into each view that can hold it. No tag would end an untagged one, so methods with tags do not get that. */
    public void put(WriteScope write, Object viewKey, @Nullable Object value, boolean isTagged) {
        if (!accepts(value)) {
            write.add(getNativeCache(), viewKey);
            return;
        }
        boolean stored = false;
        for (View view : declared.values()) {
            if ((isTagged || !view.type().isTagged())
                    && (value == null || view.type().raw().isInstance(value))) {
                stored |= tryPut(write, view.cache(), viewKey, value);
            }
        }
        if (!stored) {
            putInto(write, getNativeCache(), viewKey, value);
        }
    }

    /** Returns false if the view refuses the value. Only its codec can tell a {@code List<A>} from a {@code List<B>}. */
    private static boolean tryPut(
            WriteScope write, SeawallCache<Object, Object> view, Object key, @Nullable Object value) {
        try {
            putInto(write, view, key, value);
            return true;
        } catch (CodecException ofAnotherType) {
            return false;
        }
    }

    private static void putInto(
            WriteScope write, SeawallCache<Object, Object> view, Object key, @Nullable Object value) {
        BooleanSupplier isSaved = PersistenceContexts.savesChangesTo(value);
        var unused = isSaved == null ? write.put(view, key, value) : write.put(view, key, value, isSaved);
    }

    /** Evicts a key, or all if it is null, without waiting for the end of the caller's transaction or write. */
    public CompletableFuture<Void> evictAtOnce(@Nullable Object viewKey) {
        SeawallCache<Object, Object> any = getNativeCache();
        WriteScope write = seawall.beginAsyncWrite();
        try {
            var unused = viewKey == null ? write.clear(any) : write.add(any, viewKey);
        } catch (RuntimeException refused) {
            return write.closeAsync().thenCompose(closed -> failedFuture(refused));
        }
        return write.closeAsync().thenCompose(closed -> write.marked());
    }

    @Override
    public String getName() {
        return name;
    }

    /** Returns the view for {@code Object}. */
    @Override
    public SeawallCache<Object, Object> getNativeCache() {
        return build(ValueType.ANY);
    }

    @Override
    public @Nullable ValueWrapper get(Object key) {
        Object viewKey = keyOf(key);
        ValueWrapper typed = find(typedViews, view -> view.lookupIfPresent(viewKey));
        ValueWrapper found = typed != null ? typed : wrap(getNativeCache().lookupIfPresent(viewKey));
        if (found == null) {
            misses.add(entryOf(viewKey), getNativeCache().version(viewKey), rollbacks.watch(), Caller.current());
        } else {
            misses.noteHit(entryOf(viewKey));
        }
        return found;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
        ValueWrapper found = get(key);
        Object value = found == null ? null : found.get();
        if (value != null && type != null && !type.isInstance(value)) {
            throw new IllegalStateException("A value of cache '" + name + "' is a "
                    + value.getClass().getName() + ", and not the required " + type.getName());
        }
        return (T) value;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> @Nullable T get(Object key, Callable<T> loader) {
        Object viewKey = keyOf(key);
        Supplier<@Nullable Object> load = () -> {
            try {
                RollbackTracker.Watch watch = rollbacks.watch();
                return decideStorage(key, loader.call(), seawall.currentLoad(), watch);
            } catch (Exception failure) {
                throw new ValueRetrievalException(key, loader, failure);
            }
        };
        Supplier<@Nullable Object> withContext = withContext(
                getNativeCache().loadsElsewhere() ? definition().context().capture() : Runnable::run, load);
        try (CallerThread callerThread = new CallerThread()) {
            Supplier<@Nullable Object> anywhere = () -> (callerThread.isCurrent() ? load : withContext).get();
            ValueWrapper found = find(typedViews, view -> view.lookupIfPresent(viewKey, same -> unstored(anywhere)));
            return (T) (found != null ? found.get() : getNativeCache().get(viewKey, same -> anywhere.get()));
        }
    }

    @Override
    public CompletableFuture<@Nullable ValueWrapper> retrieve(Object key) {
        Object viewKey = keyOf(key);
        return findAsync(views(), view -> view.lookupIfPresentAsync(viewKey))
                .thenCompose(found -> found != null
                        ? completedFuture(found)
                        : getNativeCache().versionAsync(viewKey).thenApply(version -> {
                            misses.add(entryOf(viewKey), version, rollbacks.watch(), Caller.ASYNC);
                            return null;
                        }));
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        Object viewKey = keyOf(key);
        if (isWrittenByCaller()) {
            return Futures.attempt(loader);
        }
        Supplier<CompletableFuture<T>> withContext =
                withContext(definition().context().capture(), loader);
        Supplier<CompletableFuture<@Nullable Object>> load = () -> {
            LoadContext context = seawall.currentLoad();
            RollbackTracker.Watch watch = rollbacks.watch();
            return withContext.get().thenApply(value -> decideStorage(key, value, context, watch));
        };
        return (CompletableFuture<T>) findAsync(
                        typedViews, view -> view.lookupIfPresentAsync(viewKey, same -> unstored(load)))
                .thenCompose(found -> found != null
                        ? completedFuture(found.get())
                        : getNativeCache().getAsync(viewKey, same -> load.get()));
    }

    /** Reloads a method's suspect entry with a loader whose value may not suit that method, so the entry is only evicted. */
    private <T extends @Nullable Object> T unstored(Supplier<T> loader) {
        seawall.currentLoad().doNotCache();
        return loader.get();
    }

    /** Stores the value unless the key was written after the miss that led to this put. */
    @Override
    public void put(Object key, @Nullable Object value) {
        Assert.isTrue(
                accepts(value),
                () -> "Cache '" + name + "' does not allow 'null' values. Evict the key, or set cache-null-values.");
        Object viewKey = keyOf(key);
        Object plain = withoutPlaceholder(value);
        Object entry = entryOf(viewKey);
        Caller caller = Caller.current();
        RecentMisses.Miss miss = misses.take(entry, caller);
        if (misses.mayHaveForgotten(entry, caller, miss)) {
            KeyVersion version = miss != null ? miss.version : getNativeCache().version(viewKey);
            if (!misses.forgotOnly(entry, version)) {
                evict(key);
                return;
            }
            miss = miss != null ? miss : new RecentMisses.Miss(version, rollbacks.watch(), entry, caller, 0);
        }
        store(viewKey, plain, ttlOf(key, plain), miss);
    }

    void store(Object viewKey, @Nullable Object value, @Nullable Duration ttl, RecentMisses.@Nullable Miss miss) {
        Transaction transaction = transactions.current();
        // In a read-only transaction the put ends at once. It has no commit to wait for, and if it held its mark until
        // then, concurrent puts of the same value would evict one another.
        boolean outsideTransaction = miss != null && transaction != null && transaction.isReadOnly();
        if (!outsideTransaction) {
            noteWriter();
        }
        try (WriteScope write = outsideTransaction ? seawall.beginAsyncWrite() : seawall.beginWrite()) {
            // Applications keep codes, counters and claims in a cache, which another node must find at once.
            write.awaitEnd();
            if (ttl != null) {
                write.expireAfter(ttl);
            }
            if (outsideTransaction && transaction != null) {
                write.readsFromSnapshot(transaction.viewAge());
            }
            if (miss == null) {
                put(write.reserve(getNativeCache(), viewKey), viewKey, value, false);
            } else if (miss.rollbacks.sawAny()) {
                write.add(getNativeCache(), viewKey);
            } else {
                put(write.reserve(getNativeCache(), viewKey, miss.version), viewKey, value, false);
            }
        }
    }

    private static @Nullable Object withoutPlaceholder(@Nullable Object value) {
        return value instanceof NullValue ? null : value;
    }

    /** Returns an immutable name for a key's entry, which its variants share. */
    private Object entryOf(Object viewKey) {
        Object key = viewKey instanceof KeyVariant variant ? variant.key() : viewKey;
        return key instanceof String ? key : new EntryText(textOf(key));
    }

    boolean hasKeysOfOtherText() {
        return otherKeyTexts.isDeclaredHere();
    }

    String textOf(Object viewKey) {
        return String.valueOf(getNativeCache().invalidationOf(viewKey).keyText());
    }

    @Override
    public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
        Object viewKey = keyOf(key);
        RecentMisses.Miss miss = misses.takeJustMade(entryOf(viewKey), Caller.current());
        Object plain = withoutPlaceholder(value);
        return new PutIfAbsent(this, viewKey, plain, accepts(plain) ? ttlOf(key, plain) : null, miss).run();
    }

    /** Returns the view of the methods that return exactly the value's class, or else that for {@code Object}. */
    SeawallCache<Object, Object> viewFor(@Nullable Object value) {
        return declared.values().stream()
                .filter(each -> value != null
                        && each.type().raw() == value.getClass()
                        && !each.type().isTagged())
                .map(View::cache)
                .findFirst()
                .orElseGet(this::getNativeCache);
    }

    @Override
    public void evict(Object key) {
        Object viewKey = keyOf(key);
        write(() -> getNativeCache().invalidate(viewKey));
    }

    void evictAll(Collection<Object> viewKeys) {
        write(() -> getNativeCache().invalidateAll(viewKeys));
    }

    @Override
    public void clear() {
        write(getNativeCache()::clear);
    }

    private void write(Runnable eviction) {
        noteWriter();
        eviction.run();
        if (transactions.current() instanceof MayEndEarly transaction) {
            transaction.repeatAtLateChange(() -> write(eviction));
        }
    }

    /** Unlike {@link #clear}, this must show at once, also inside a transaction. */
    @Override
    public boolean invalidate() {
        clear();
        if (transactions.current() != null) {
            Futures.join(evictAtOnce(null));
        }
        return false;
    }

    /** Wraps a loader to run on another thread, in its caller's context. It fails if the key prefix differs there. */
    private <T extends @Nullable Object> Supplier<T> withContext(Executor context, Supplier<T> loader) {
        String prefix = definition().prefix().get();
        return () -> ContextPropagator.inContext(context, () -> {
            Assert.state(
                    Objects.equals(prefix, definition().prefix().get()),
                    () -> "Cache '" + name + "' was to load on another thread, where it has another key prefix."
                            + " Define a TaskDecorator bean that carries the thread-locals.");
            return loader.get();
        });
    }

    private @Nullable Object decideStorage(
            Object key, @Nullable Object value, LoadContext load, RollbackTracker.Watch watch) {
        if (!accepts(value) || watch.sawReactiveOne()) {
            load.doNotCache();
        } else {
            passTtl(key, value, load::expireAfter);
        }
        return value;
    }

    List<SeawallCache<Object, Object>> views() {
        List<SeawallCache<Object, Object>> views = new ArrayList<>(typedViews);
        views.add(getNativeCache());
        return views;
    }

    private static @Nullable ValueWrapper find(
            List<SeawallCache<Object, Object>> views,
            Function<SeawallCache<Object, Object>, @Nullable Answer<Object>> lookup) {
        for (SeawallCache<Object, Object> view : views) {
            ValueWrapper found = wrap(lookup.apply(view));
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    private static CompletableFuture<@Nullable ValueWrapper> findAsync(
            List<SeawallCache<Object, Object>> views,
            Function<SeawallCache<Object, Object>, CompletableFuture<@Nullable Answer<Object>>> lookup) {
        CompletableFuture<@Nullable ValueWrapper> search = completedFuture(null);
        for (SeawallCache<Object, Object> view : views) {
            search = search.thenCompose(found ->
                    found != null ? completedFuture(found) : lookup.apply(view).thenApply(NamedCache::wrap));
        }
        return search;
    }

    public static @Nullable ValueWrapper wrap(@Nullable Answer<Object> answer) {
        return answer == null ? null : new SimpleValueWrapper(answer.value());
    }

    @Override
    public String toString() {
        return "Seawall cache '" + name + "'";
    }
}
