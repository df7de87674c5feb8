package dev.seawall.internal.node;

import dev.seawall.LoadContext;
import dev.seawall.NodeStats;
import dev.seawall.Outbox;
import dev.seawall.SeawallException;
import dev.seawall.internal.atomic.Atomics;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.gate.Gate;
import dev.seawall.internal.gate.Gates;
import dev.seawall.internal.gate.Peers;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Modes;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.local.LocalBudget;
import dev.seawall.internal.local.Touches;
import dev.seawall.internal.lock.Locks;
import dev.seawall.internal.outage.OutageSupport;
import dev.seawall.internal.read.LoadObserver;
import dev.seawall.internal.read.RunningLoads;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.recovery.Recording;
import dev.seawall.internal.recovery.WrittenCaches;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Refusals;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.tracking.Tracking;
import dev.seawall.internal.write.Deliveries;
import dev.seawall.internal.write.Invalidator;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.Scope;
import dev.seawall.internal.write.Writes;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Seawall instance. */
public final class Node {
    private static final Logger log = LoggerFactory.getLogger(Node.class);
    private static final Duration CONNECT_MARGIN = Duration.ofSeconds(2);
    private static final Duration CLOSE_STEP = Duration.ofSeconds(2);

    private final NodeSettings settings;
    private final Threads threads;
    private final Redis redis;
    private final Generations generations;
    private final Journal journal;
    private final Leases leases;
    private final Tags tags;
    private final Membership membership;
    private final OutageSupport outage;
    private final Gates gates;
    private final LocalBudget localBudget;
    private final OpenWrites openWrites;
    private final Writes writes;
    private final Deliveries deliveries;
    private final Tracking tracking;
    private final Locks locks;
    private final Atomics atomics;
    private final RunningLoads runningLoads = new RunningLoads();
    private final LockCounters lockCounters;
    private final Suspension suspension;
    private final Caches caches;

    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private Node(NodeSettings settings) {
        this.settings = settings;
        Clock clock = settings.clock();
        threads = new Threads(clock);
        Timer timer = threads.timer();
        Tokens tokens = new Tokens();
        redis = new Redis(settings.redis(), settings.keyspace().probePrefix(), clock, threads);
        generations = new Generations(redis, settings.keyspace(), clock, tokens, timer);
        journal = new Journal(redis, generations, new WrittenCaches(clock), settings.journal());
        leases = new Leases(redis, clock, tokens, timer);
        Marks marks = new Marks(redis, clock, settings.markTerm());
        tags = new Tags(redis, settings.keyspace(), clock, tokens, threads.sweeper());
        Invalidator invalidator = new Invalidator(redis, journal, generations, tags, clock, threads);
        openWrites =
                new OpenWrites(marks, invalidator, clock, threads, tokens, settings.transactions(), settings.outbox());
        Outbox.WriteLog writeLog =
                settings.outbox() == null ? null : settings.outbox().writeLog();
        membership = new Membership(
                redis,
                journal,
                generations,
                clock,
                timer,
                tokens,
                settings.keyspace(),
                settings.replayWait(),
                openWrites::oldest,
                settings.outbox() == null ? Recording.NONE : writeLog == null ? Recording.OUTBOX : Recording.ALL_WRITES,
                this::relayNow);
        outage = OutageSupport.of(writeLog, redis, membership, settings.keyspace(), clock, threads);
        gates = new Gates(
                settings.gate(), threads, clock, new Peers(membership::liveNodes, new FleetClock(redis, clock, timer)));
        writes = new Writes(openWrites, marks, journal, clock, tokens, threads);
        Touches touches = new Touches(redis, settings.keyspace(), membership::liveNodes, clock, threads);
        localBudget = new LocalBudget(settings.localBudget(), touches, threads.sweeper());
        tracking = new Tracking(
                redis,
                generations,
                membership,
                journal,
                tags,
                openWrites,
                runningLoads,
                clock,
                threads,
                settings.markTerm());
        CacheWiring wiring = new CacheWiring(
                settings,
                threads,
                tokens,
                redis,
                generations,
                tags,
                leases,
                journal,
                membership,
                outage,
                gates,
                localBudget,
                openWrites,
                tracking,
                runningLoads);
        caches = new Caches(wiring, generations.modes());
        deliveries = new Deliveries(
                redis, journal, generations, tags, threads, tokens, clock, settings.keyspace(), caches::targetOf);
        locks = new Locks(redis, threads, clock, tokens, settings.transactions(), settings.lockExceptions());
        atomics = new Atomics(redis, threads, clock, tokens, settings.keyspace(), locks, settings.outcomeUnknown());
        lockCounters = new LockCounters(clock);
        suspension = new Suspension(redis, journal, generations, leases, threads, clock, membership, openWrites, () -> {
            caches.forgetAll();
            atomics.forgetSessions();
        });
    }

    /** Returns once Redis is in use or has failed to answer, and throws if the settings are to blame for that. */
    public static Node start(NodeSettings settings) {
        Node node = new Node(settings);
        Redis redis = node.redis;
        redis.start(node.membership::followLinks);
        // So that not even the first read goes past a kill switch, or lacks the log that vouches for its tags.
        CompletableFuture<Void> knowsModes = node.membership
                .firstServing()
                .thenCompose(serving ->
                        CompletableFuture.allOf(Futures.quietly(node.generations.catchUp()), node.tags.openLog()));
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

    /** A local copy on a link that never broke would not wait for the relay. */
    private CompletableFuture<Void> relayNow() {
        caches.forgetAll();
        return settings.outbox() == null ? Futures.done() : settings.outbox().catchUp();
    }

    public Caches caches() {
        return caches;
    }

    /** Runs an action at the end of {@link #close}, or now if that is over. */
    public void onClose(Runnable action) {
        Futures.detach(ended.thenRun(action));
    }

    public void observeLoads(LoadObserver observer) {
        runningLoads.observeWith(observer);
    }

    public NavigableSet<String> cacheNames() {
        return generations.cacheNames();
    }

    public Set<String> keyClassesOf(String cache) {
        return generations.keyClassesOf(cache);
    }

    public CompletableFuture<Void> refreshCacheNames() {
        threads.ensureOpen();
        return generations.catchUp();
    }

    private Modes modes() {
        return generations.modes();
    }

    /** Runs an operation of the kill switch and waits for it, within Redis's time-outs. */
    public <T> T askModes(Function<Modes, CompletableFuture<T>> question) {
        threads.ensureOpen();
        return Futures.join(question.apply(modes()));
    }

    /** Like {@link #askModes}, once Redis has the names of the caches that this node has just built. */
    public <T> T askModesOfCaches(Function<Modes, CompletableFuture<T>> question) {
        // If this fails, so does the question, which says why.
        Futures.join(Futures.quietly(refreshCacheNames()));
        return askModes(question);
    }

    public LockCounters lockCounters() {
        return lockCounters;
    }

    public Tag tag(String name) {
        return tags.named(name);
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

    public Tracking tracking() {
        return tracking;
    }

    public Locks locks() {
        return locks;
    }

    public boolean isLocal() {
        return settings.redis().address().isInProcess();
    }

    public Atomics atomics() {
        if (isLocal()) {
            throw new UnsupportedOperationException(
                    "A local node has no atomic values or counters. Redis holds their only copy, so without it they"
                            + " would be lost when this process ends. Connect to a Redis to use them.");
        }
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
        return threads.workers();
    }

    public NodeStats stats() {
        Outbox outbox = settings.outbox();
        boolean usingRedis = !closed.get() && redis.trustsEveryPrimary() && !journal.awaitsRelay();
        Gate gate = gates.shared();
        Refusals.Refusal refusal = redis.refusals().latest().orElse(null);
        boolean covered = outage.isCovered();
        return new NodeStats(
                usingRedis,
                membership.liveNodes(),
                gate.limit(),
                gate.running(),
                gate.queued(),
                leases.held(),
                openWrites.count(),
                journal.undeliveredByCache().values().stream()
                        .mapToInt(Long::intValue)
                        .sum(),
                locks.active(),
                outbox == null ? 0 : outbox.backlog(),
                outbox == null ? Duration.ZERO : outbox.backlogAge(),
                covered,
                usingRedis ? null : (closed.get() ? Threads.closed() : redis.unavailable()).getMessage(),
                membership.age(),
                modes().ofFleet(),
                lockCounters.acquired(),
                lockCounters.notAcquired(),
                Duration.ofNanos(lockCounters.waitNanos()),
                lockCounters.lost(),
                localBudget.bytes(),
                localBudget.maxBytes(),
                refusal == null ? null : refusal.reason(),
                refusal != null && refusal.isFull(),
                usingRedis || covered ? null : outage.whyNotCovered());
    }

    /** Returns how long an entry may live on this Redis, whatever its cache's TTL. */
    public Duration ttlLimit() {
        return redis.ttlLimit();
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
        threads.refuseNewCalls();
        suspension.reconnectIfPending();
        gates.close();
        Futures.waitFor(CompletableFuture.allOf(leases.releaseAll(), openWrites.allEnded(), locks.drain()), CLOSE_STEP);
        locks.abandon();
        Futures.waitFor(openWrites.abandon().thenCompose(sent -> journal.drain(threads.timer())), CLOSE_STEP);
        if (openWrites.isIdle()) {
            Futures.waitFor(membership.leave(), CLOSE_STEP);
        } else if (openWrites.count() > 0) {
            log.error("Closing with {} writes still open. End every write before close().", openWrites.count());
        }
        if (journal.undelivered() > 0) {
            log.error(
                    "Closing with invalidations that Redis never got, by cache: {}. {}",
                    journal.undeliveredByCache(),
                    settings.outbox() == null
                            ? "Other nodes will clear those caches, or reload their entries at a slow pace."
                                    + " To be rid of old values at once, clear the caches when Redis is back."
                            : "Another node's relay will deliver those that the outbox has stored.");
        }
        if (settings.outbox() != null) {
            settings.outbox().close();
        }
        redis.close();
        threads.close();
        caches.forgetAll();
        ended.complete(null);
    }
}
