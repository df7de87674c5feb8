package dev.seawall.internal.node;

import dev.seawall.internal.audit.Auditor;
import dev.seawall.internal.audit.Comparisons;
import dev.seawall.internal.audit.Inspector;
import dev.seawall.internal.audit.ShadowReader;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.Counters;
import dev.seawall.internal.cache.UnfinishedLoads;
import dev.seawall.internal.cache.ValueTags;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.codec.value.ValueFormat;
import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.filter.FilterSettings;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.filter.FilteredCache;
import dev.seawall.internal.gate.Gates;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.local.CopyStore;
import dev.seawall.internal.local.LocalBudget;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.outage.CacheWitness;
import dev.seawall.internal.outage.OutageSupport;
import dev.seawall.internal.read.Calls;
import dev.seawall.internal.read.EntryReader;
import dev.seawall.internal.read.FallbackReader;
import dev.seawall.internal.read.Fills;
import dev.seawall.internal.read.FilterReader;
import dev.seawall.internal.read.KillSwitchReader;
import dev.seawall.internal.read.LoadExecutor;
import dev.seawall.internal.read.LocalReader;
import dev.seawall.internal.read.OutageReader;
import dev.seawall.internal.read.ReadListener;
import dev.seawall.internal.read.Reader;
import dev.seawall.internal.read.Reads;
import dev.seawall.internal.read.ReloadPace;
import dev.seawall.internal.read.Requests;
import dev.seawall.internal.read.RunningLoads;
import dev.seawall.internal.read.SingleFlight;
import dev.seawall.internal.read.Stages;
import dev.seawall.internal.read.SuspectReader;
import dev.seawall.internal.read.Suspects;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.refresh.Pins;
import dev.seawall.internal.refresh.Preloads;
import dev.seawall.internal.refresh.Refresher;
import dev.seawall.internal.refresh.WarmUp;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Tokens;
import dev.seawall.internal.tracking.TrackedCache;
import dev.seawall.internal.tracking.Tracking;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.WriteTarget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Puts the parts of a cache together. */
final class CacheWiring {
    private final Keyspace keyspace;
    private final Clock clock;
    private final Duration markTerm;
    private final Threads threads;
    private final Tokens tokens;
    private final Redis redis;
    private final Generations generations;
    private final Tags tags;
    private final Leases leases;
    private final Journal journal;
    private final Membership membership;
    private final OutageSupport outage;
    private final Gates gates;
    private final LocalBudget localBudget;
    private final OpenWrites writes;
    private final Tracking tracking;
    private final RunningLoads running;
    private final ReloadPace reloadPace;
    private final Queue<StateLog> stateLogs = new ConcurrentLinkedQueue<>();

    CacheWiring(
            NodeSettings node,
            Threads threads,
            Tokens tokens,
            Redis redis,
            Generations generations,
            Tags tags,
            Leases leases,
            Journal journal,
            Membership membership,
            OutageSupport outage,
            Gates gates,
            LocalBudget localBudget,
            OpenWrites writes,
            Tracking tracking,
            RunningLoads running) {
        this.threads = threads;
        this.tokens = tokens;
        this.redis = redis;
        this.generations = generations;
        this.tags = tags;
        this.leases = leases;
        this.journal = journal;
        this.membership = membership;
        this.outage = outage;
        this.gates = gates;
        this.localBudget = localBudget;
        this.writes = writes;
        this.tracking = tracking;
        this.running = running;
        keyspace = node.keyspace();
        clock = node.clock();
        markTerm = node.markTerm();
        reloadPace = new ReloadPace(clock, membership::liveNodes);
        // One task for all, since a node may have thousands of caches.
        threads.timer().every(StateLog.PERIOD, () -> stateLogs.forEach(StateLog::run));
    }

    /** Makes what the caches of one name share. */
    NamedCache newName(CacheSettings<?, ?> first) {
        threads.ensureOpen();
        CacheGroup group = new CacheGroup(first, generations, journal, redis.invalidations());
        if (first.tags() != null) {
            journal.written().noteTagged(first.name());
        }
        if (first.tracksSql()) {
            group.endedEntries().groupBy(tracking::tableOf);
        }
        FilterStore filterStore = new FilterStore(group.generation(), keyspace, redis, journal, clock);
        Lane lane = gates.lane(first.name(), first.gate(), first.breakOn());
        NamedCache named = new NamedCache(first, group, filterStore, lane, new UnfinishedLoads(clock));
        stateLogs.add(new StateLog(named, clock));
        return named;
    }

    /** Throws {@link IllegalArgumentException} if the cache cannot share its name with those that have it. */
    <K, V> CacheParts<K, V> wire(
            NamedCache named,
            CacheSettings<K, V> settings,
            KeyFormat<K> keyFormat,
            ValueFormat<V> values,
            @Nullable FilterSettings<K> keyFilter) {
        threads.ensureOpen();
        CacheGroup group = named.group;
        Counters counters = group.counters();
        CacheKeys<K> keys = new CacheKeys<>(settings, keyFormat, values.shape(), keyspace, tags, group);
        Contents<V> contents = new Contents<>(settings, values, counters);
        ValueTags valueTags =
                new ValueTags(settings.name(), tags, membership::hadNoOldMember, journal, counters, clock);
        CopyStore<V> store = localBudget.newStore(settings.name(), settings.maxLocalBytes(), keys::redisKeyOfIdentity);
        LocalCopies<V> copies = new LocalCopies<>(store, settings.maxStaleness(), clock, redis.invalidations());
        group.admit(settings, keys, copies);
        membership.keepUpWith(settings.maxStaleness());
        if (keyFilter != null && named.filter() == null) {
            FilteredCache<K> filtered =
                    new FilteredCache<>(settings.name(), keys, group.generation(), named.filterStore, counters);
            named.setFilter(new Filter(filtered, keyFilter, redis, membership, threads, clock, tokens, markTerm));
        }

        Requests<K> requests = new Requests<>(settings, keys, group, writes, running, threads);
        Lane lane = named.lane;
        Suspects suspects =
                new Suspects(settings.expiry(), reloadPace, () -> lane == null || lane.hasSpareRoom(), clock);
        EntryReader<K, V> entries = new EntryReader<>(
                settings, keys, contents, valueTags, group, copies, suspects, redis, leases, journal, clock);
        TrackedCache tracked = settings.tracksSql() ? new TrackedCache(settings.name(), tracking) : null;
        LoadExecutor<K, V> loads = new LoadExecutor<>(
                settings,
                requests,
                counters,
                named.unfinished,
                named.lane,
                tracked,
                running,
                writes::doubts,
                clock,
                threads);
        Fills<K, V> fills = new Fills<>(settings, contents, valueTags, counters, copies, leases, journal, clock);
        Reader<K, V> singleFlight =
                new SingleFlight<>(settings, counters, copies, entries, fills, redis, clock, threads.timer());

        Inspector<K, V> inspector = new Inspector<>(settings, keys, contents, valueTags, copies, redis, journal, clock);
        Comparisons<K, V> comparisons =
                new Comparisons<>(settings, contents, group, inspector, membership, journal, clock, threads);
        Stages<K, V> stages = new Stages<>(named.filter(), filter -> {
            Reader<K, V> reader = filter == null
                    ? singleFlight
                    : new FilterReader<>(filter, settings.maxStaleness(), group, singleFlight);
            reader = new KillSwitchReader<>(
                    group, new ShadowReader<>(settings, counters, filter, entries, fills, comparisons), reader);
            if (settings.degradation().servesStale()) {
                reader = new OutageReader<>(settings, group, copies, outage.outages(), reloadPace, named.lane, reader);
            }
            reader = settings.degradation().isOn()
                    ? new FallbackReader<>(settings, group, copies, clock, threads.timer(), reader)
                    : reader;
            return new SuspectReader<>(
                    settings, group, suspects, entries, fills, redis, clock, threads.timer(), reader);
        });

        Preloads<K, V> preloads = new Preloads<>(settings, group, requests, entries, loads, fills);
        Refresher<K, V> refresher = new Refresher<>(settings, counters, requests, preloads, writes, clock, threads);
        List<ReadListener<K, V>> listeners = new ArrayList<>();
        if (settings.audit().samplesHits()) {
            listeners.add(new Auditor<>(settings, group, requests, loads, comparisons, writes, clock, threads));
        }
        if (settings.expiry().readsRefresh()) {
            listeners.add(refresher);
        }

        CacheWitness<V> witness = outage.witnessOf(settings, keys, group, copies);
        if (witness != null || settings.degradation().servesStale()) {
            tags.rereadKeptTags();
        }
        LocalReader<K, V> local =
                new LocalReader<>(settings, keys, group, copies, suspects, witness, writes, running, clock, listeners);
        Calls calls = new Calls(settings.degradation(), writes, running, clock, threads.workers());
        CacheParts<K, V> parts = new CacheParts<>(
                named,
                copies,
                local,
                stages,
                new Reads<>(settings, local, requests, calls, stages, loads, fills, counters),
                new WriteTarget<>(settings, keys, contents, valueTags, group, named.filterStore),
                new Pins<>(settings, requests, copies, refresher, stages, clock, threads),
                (source, progress) ->
                        new WarmUp<>(settings, requests, preloads, redis, clock, threads, source, progress));
        named.add(parts);
        return parts;
    }
}
