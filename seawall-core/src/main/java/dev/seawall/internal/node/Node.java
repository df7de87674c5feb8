package dev.seawall.internal.node;

import dev.seawall.LoadContext;
import dev.seawall.NodeStats;
import dev.seawall.Outbox;
import dev.seawall.SeawallException;
import dev.seawall.internal.atomic.Atomics;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.codec.value.ValueFormat;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.filter.FilterSettings;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.filter.FilteredCache;
import dev.seawall.internal.gate.Gate;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Modes;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.lock.Locks;
import dev.seawall.internal.read.LoadObserver;
import dev.seawall.internal.read.RunningLoads;
import dev.seawall.internal.recovery.Backend;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.write.Deliveries;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.Scope;
import dev.seawall.internal.write.Writes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Seawall instance. */
public final class Node {
    private static final Logger log = LoggerFactory.getLogger(Node.class);
    private static final Duration CONNECT_MARGIN = Duration.ofSeconds(2);
    private static final Duration CLOSE_STEP = Duration.ofSeconds(2);

    private final NodeSettings settings;
    private final Backend backend;
    private final Membership membership;
    private final Gate gate;
    private final OpenWrites openWrites;
    private final Writes writes;
    private final Deliveries deliveries;
    private final Locks locks;
    private final Atomics atomics;
    private final RunningLoads runningLoads = new RunningLoads();
    private final CacheWiring wiring;
    private final LockCounters lockCounters;
    private final Suspension suspension;
    private final Map<String, NamedCache> caches = new ConcurrentHashMap<>();

    /** Guarded by the lock of {@link #caches}. */
    private final List<Consumer<NamedCache>> cacheListeners = new ArrayList<>();

    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private Node(NodeSettings settings) {
        this.settings = settings;
        Clock clock = settings.clock();
        Threads threads = new Threads(clock);
        Timer timer = threads.timer();
        Tokens tokens = new Tokens();
        Redis redis = new Redis(settings.redis(), settings.keyspace().probePrefix(), clock, threads);
        Generations generations = new Generations(redis, settings.keyspace(), clock, tokens, timer);
        Journal journal = new Journal(redis, generations, settings.journal());
        Leases leases = new Leases(redis, clock, tokens, timer);
        Marks marks = new Marks(redis, clock, settings.markTerm());
        Tags tags = new Tags(redis, settings.keyspace(), clock, tokens, threads.sweeper());
        backend = new Backend(clock, threads, tokens, redis, generations, tags, leases, marks, journal);
        WriteWiring writePath = WriteWiring.of(backend, settings);
        openWrites = writePath.open();
        membership = new Membership(
                redis,
                journal,
                generations,
                clock,
                timer,
                tokens,
                settings.keyspace(),
                settings.replayWait(),
                openWrites::oldest);
        gate = new Gate(settings.gate(), timer.asScheduler(), clock::now, membership::liveNodes);
        threads.sizeLoadersFor(gate.ceiling());
        writes = writePath.writes();
        deliveries = new Deliveries(
                redis, journal, generations, tags, threads, tokens, clock, settings.keyspace(), this::targetOf);
        locks = new Locks(redis, threads, clock, tokens, settings.transactions(), settings.lockExceptions());
        atomics = new Atomics(redis, threads, clock, tokens, settings.keyspace(), locks, settings.outcomeUnknown());
        wiring = new CacheWiring(
                settings.keyspace(),
                clock,
                threads,
                redis,
                tags,
                leases,
                journal,
                membership,
                openWrites,
                runningLoads);
        lockCounters = new LockCounters(clock);
        suspension = new Suspension(redis, journal, generations, leases, threads, clock, membership, openWrites, () -> {
            caches.values().forEach(cache -> cache.group.forgetAll());
            atomics.forgetSessions();
        });
        modes().onChange(() -> caches.values().forEach(cache -> cache.follow(modes())));
    }

    /** Returns once Redis is in use or has failed to answer, and throws if the settings are to blame for that. */
    public static Node start(NodeSettings settings) {
        Node node = new Node(settings);
        Redis redis = node.backend.redis();
        redis.start(node.membership::followLinks);
        // So that not even the first read goes past a kill switch.
        CompletableFuture<Void> knowsModes = node.membership
                .firstServing()
                .thenCompose(
                        serving -> Futures.quietly(node.backend.generations().catchUp()));
        CompletableFuture<Object> verdict = CompletableFuture.anyOf(knowsModes, redis.firstFailure());
        Futures.waitFor(verdict, settings.replayWait().plus(CONNECT_MARGIN));
        if (verdict.isCompletedExceptionally()) {
            node.close();
            Futures.join(verdict.exceptionally(failure -> {
                throw new SeawallException(
                        String.valueOf(Futures.causeOf(failure).getMessage()));
            }));
        }
        return node;
    }

    public <K, V> CacheParts<K, V> register(
            CacheSettings<K, V> cache,
            KeyFormat<K> keys,
            ValueFormat<V> values,
            @Nullable FilterSettings<K> keyFilter) {
        backend.threads().ensureOpen();
        CacheParts<K, V> parts;
        List<Consumer<NamedCache>> toTell = List.of();
        synchronized (caches) {
            NamedCache known = caches.get(cache.name());
            NamedCache named = known != null ? known : newName(cache);
            parts = wiring.wire(named, cache, keys, values);
            named.add(parts);
            membership.keepUpWith(cache.maxStaleness());
            if (keyFilter != null && named.filter() == null) {
                named.setFilter(new Filter(
                        new FilteredCache<>(
                                cache.name(),
                                parts.target().keys(),
                                named.group.generation(),
                                named.filterStore,
                                named.group.counters()),
                        keyFilter,
                        backend.redis(),
                        membership,
                        backend.threads(),
                        backend.clock(),
                        backend.tokens(),
                        settings.markTerm()));
            }
            if (known == null) {
                caches.put(cache.name(), named);
                backend.threads().timer().every(StateLog.PERIOD, new StateLog(named, backend.clock()));
                toTell = List.copyOf(cacheListeners);
            }
            named.follow(modes());
        }
        toTell.forEach(listener -> listener.accept(parts.named()));
        return parts;
    }

    private NamedCache newName(CacheSettings<?, ?> first) {
        CacheGroup group = new CacheGroup(
                first, backend.generations(), backend.journal(), backend.redis().invalidations());
        FilterStore filterStore = new FilterStore(
                group.generation(), settings.keyspace(), backend.redis(), backend.journal(), backend.clock());
        return new NamedCache(first, group, filterStore, gate.lane(first.name(), first.breakOn()));
    }

    /** Returns the caches that have been built, by name. */
    public SortedMap<String, NamedCache> caches() {
        synchronized (caches) {
            return new TreeMap<>(caches);
        }
    }

    /** Calls a listener once for each cache name: now for those that exist, and later for those that are built. */
    public void forEveryCache(Consumer<NamedCache> listener) {
        Collection<NamedCache> earlier;
        synchronized (caches) {
            cacheListeners.add(listener);
            earlier = caches().values();
        }
        earlier.forEach(listener);
    }

    /** Runs an action at the end of {@link #close}, or now if that is over. */
    public void onClose(Runnable action) {
        Futures.detach(ended.thenRun(action));
    }

    public void observeLoads(LoadObserver observer) {
        runningLoads.observeWith(observer);
    }

    private Modes modes() {
        return backend.generations().modes();
    }

    /** Runs an operation of the kill switch and waits for it, within Redis's time-outs. */
    public <T> T askModes(Function<Modes, CompletableFuture<T>> question) {
        backend.threads().ensureOpen();
        return Futures.join(question.apply(modes()));
    }

    public LockCounters lockCounters() {
        return lockCounters;
    }

    public Tag tag(String name) {
        return backend.tags().named(name);
    }

    public Keyspace keyspace() {
        return settings.keyspace();
    }

    public Writes writes() {
        return writes;
    }

    public Deliveries deliveries() {
        return deliveries;
    }

    private Deliveries.@Nullable Target targetOf(String cache) {
        NamedCache named = caches.get(cache);
        return named == null
                ? null
                : new Deliveries.Target(named.group.generation(), named.filterStore, named.group::forgetAll);
    }

    public Locks locks() {
        return locks;
    }

    public Atomics atomics() {
        return atomics;
    }

    public Scope beginWrite() {
        return openWrites.enter();
    }

    public Scope beginAsyncWrite() {
        return openWrites.beginAsync();
    }

    public LoadContext currentLoad() {
        return runningLoads.context();
    }

    public Executor workers() {
        return backend.threads().workers();
    }

    public NodeStats stats() {
        Outbox outbox = settings.outbox();
        boolean usingRedis = !closed.get() && backend.redis().trustsEveryPrimary();
        return new NodeStats(
                usingRedis,
                membership.liveNodes(),
                gate.limit(),
                gate.running(),
                gate.queued(),
                backend.leases().held(),
                openWrites.count(),
                backend.journal().undeliveredByCache().values().stream()
                        .mapToInt(Long::intValue)
                        .sum(),
                locks.active(),
                outbox == null ? 0 : outbox.backlog(),
                outbox == null ? Duration.ZERO : outbox.backlogAge(),
                usingRedis
                        ? null
                        : (closed.get() ? Threads.closed() : backend.redis().unavailable()).getMessage(),
                membership.age(),
                modes().ofFleet(),
                lockCounters.acquired(),
                lockCounters.notAcquired(),
                Duration.ofNanos(lockCounters.waitNanos()),
                lockCounters.lost());
    }

    /** Returns how long an entry may live on this Redis, whatever its cache's TTL. */
    public Duration ttlLimit() {
        return backend.redis().ttlLimit();
    }

    public void suspend() {
        suspension.suspend();
    }

    public void resume() {
        suspension.resume(settings.replayWait().plus(CONNECT_MARGIN));
    }

    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        backend.threads().refuseNewCalls();
        suspension.reconnectIfPending();
        gate.close();
        Journal journal = backend.journal();
        Futures.waitFor(
                CompletableFuture.allOf(backend.leases().releaseAll(), openWrites.allEnded(), locks.drain()),
                CLOSE_STEP);
        locks.abandon();
        Futures.waitFor(
                openWrites
                        .abandon()
                        .thenCompose(sent -> journal.drain(backend.threads().timer())),
                CLOSE_STEP);
        if (openWrites.isIdle()) {
            Futures.waitFor(membership.leave(), CLOSE_STEP);
        } else if (openWrites.count() > 0) {
            log.error("Closing with {} writes still open. End every write before close().", openWrites.count());
        }
        if (journal.undelivered() > 0) {
            log.error(
                    "Closing with invalidations that Redis never got, by cache: {}. Those entries may be stale until"
                            + " their TTL. {}",
                    journal.undeliveredByCache(),
                    settings.outbox() == null
                            ? "Clear the caches once Redis is back."
                            : "Another node's relay will deliver those that the outbox has stored.");
        }
        if (settings.outbox() != null) {
            settings.outbox().close();
        }
        backend.redis().close();
        backend.threads().close();
        caches.values().forEach(cache -> cache.group.forgetAll());
        ended.complete(null);
    }
}
