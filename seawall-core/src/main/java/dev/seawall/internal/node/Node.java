package dev.seawall.internal.node;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.LoadContext;
import dev.seawall.NodeStats;
import dev.seawall.Outbox;
import dev.seawall.SeawallException;
import dev.seawall.internal.atomic.Atomics;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.CacheState;
import dev.seawall.internal.cache.Family;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.filter.FilterSettings;
import dev.seawall.internal.gate.Gate;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.key.KeyFormat;
import dev.seawall.internal.lock.Locks;
import dev.seawall.internal.protocol.Backend;
import dev.seawall.internal.protocol.Generations;
import dev.seawall.internal.protocol.Heartbeats;
import dev.seawall.internal.protocol.Journal;
import dev.seawall.internal.protocol.Keyspace;
import dev.seawall.internal.protocol.Leases;
import dev.seawall.internal.protocol.Marks;
import dev.seawall.internal.protocol.Tag;
import dev.seawall.internal.protocol.Tags;
import dev.seawall.internal.read.Reads;
import dev.seawall.internal.read.RunningLoads;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.value.ValueFormat;
import dev.seawall.internal.write.Deliveries;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.Scope;
import dev.seawall.internal.write.Writes;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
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
    private final Heartbeats heartbeats;
    private final Gate gate;
    private final OpenWrites openWrites;
    private final Writes writes;
    private final Deliveries deliveries;
    private final Locks locks;
    private final Atomics atomics;
    private final RunningLoads runningLoads = new RunningLoads();
    private final Map<String, Name> caches = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    /** What the caches of one name share. */
    private record Name(Family family, Lane lane, @Nullable Filter filter) {}

    private Node(NodeSettings settings) {
        this.settings = settings;
        Clock clock = new Clock(settings.ticker());
        Threads threads = new Threads();
        Timer timer = threads.timer();
        Tokens tokens = new Tokens();
        Redis redis = new Redis(settings.redis(), clock, threads);
        Generations generations = new Generations(redis, settings.keyspace(), clock, tokens, timer);
        Journal journal = new Journal(redis, generations, settings.journal());
        Leases leases = new Leases(redis, clock, tokens, timer);
        Marks marks = new Marks(redis, clock, settings.markTerm());
        Tags tags = new Tags(redis, settings.keyspace(), clock, tokens, threads.sweeper());
        backend = new Backend(clock, threads, tokens, redis, generations, tags, leases, marks, journal);
        openWrites = new OpenWrites(backend, settings.transactions(), settings.outbox());
        heartbeats = new Heartbeats(backend, settings.keyspace(), settings.replayWait(), openWrites::oldest);
        gate = new Gate(settings.gate(), timer.asScheduler(), clock::now, heartbeats::liveNodes);
        threads.sizeLoadersFor(gate.ceiling());
        writes = new Writes(openWrites, threads.workers());
        deliveries = new Deliveries(backend, settings.keyspace(), this::familyOf);
        locks = new Locks(backend, settings.transactions());
        atomics = new Atomics(backend, settings.keyspace(), locks);
    }

    /** Returns once Redis is in use or has failed to answer, and throws if the settings are to blame for that. */
    public static Node start(NodeSettings settings) {
        Node node = new Node(settings);
        Redis redis = node.backend.redis();
        redis.start(node.heartbeats::followLinks);
        CompletableFuture<Object> verdict =
                CompletableFuture.anyOf(node.heartbeats.firstServing(), redis.firstFailure());
        waitFor(verdict, settings.replayWait().plus(CONNECT_MARGIN));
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
        synchronized (caches) {
            Name name = caches.computeIfAbsent(
                    cache.name(),
                    first -> new Name(
                            new Family(cache, settings.keyspace(), backend), gate.lane(first, cache.breakOn()), null));
            CacheState<K, V> state = new CacheState<>(cache, settings.keyspace(), keys, values, backend, name.family());
            name.family().admit(state);
            heartbeats.keepUpWith(cache.maxStaleness());
            if (keyFilter != null && name.filter() == null) {
                name = new Name(name.family(), name.lane(), new Filter(state, keyFilter, backend, heartbeats));
                caches.put(cache.name(), name);
            }
            Filter filter = keyFilter == null ? null : name.filter();
            return new CacheParts<>(
                    state, new Reads<>(state, backend, name.lane(), openWrites, runningLoads, filter), filter);
        }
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

    private @Nullable Family familyOf(String cache) {
        Name name = caches.get(cache);
        return name == null ? null : name.family();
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
        return new NodeStats(
                !closed.get() && backend.redis().trustsEveryPrimary(),
                heartbeats.liveNodes(),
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
                outbox == null ? Duration.ZERO : outbox.backlogAge());
    }

    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        backend.threads().refuseNewCalls();
        gate.close();
        Journal journal = backend.journal();
        waitFor(
                CompletableFuture.allOf(backend.leases().releaseAll(), openWrites.allEnded(), locks.drain()),
                CLOSE_STEP);
        locks.abandon();
        waitFor(
                openWrites
                        .abandon()
                        .thenCompose(sent -> journal.drain(backend.threads().timer())),
                CLOSE_STEP);
        if (openWrites.count() == 0) {
            waitFor(heartbeats.leave(), CLOSE_STEP);
        } else {
            log.error("Closing with {} writes still open. End every write before close().", openWrites.count());
        }
        if (journal.undelivered() > 0) {
            log.error(
                    "Closing with invalidations that Redis never got, by cache: {}. Those entries may be stale until"
                            + " their TTL. Clear the caches once Redis is back.",
                    journal.undeliveredByCache());
        }
        if (settings.outbox() != null) {
            settings.outbox().close();
        }
        backend.redis().close();
        backend.threads().close();
        caches.values().forEach(name -> name.family().forgetAll());
    }

    /** Returns when the future has ended in any way, or the time is up. An interrupt is kept for later. */
    private static void waitFor(CompletableFuture<?> future, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        while (!future.isDone() && deadline - System.nanoTime() > 0) {
            try {
                future.get(deadline - System.nanoTime(), NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            } catch (ExecutionException | TimeoutException e) {
                log.trace("Stopped waiting", e);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
