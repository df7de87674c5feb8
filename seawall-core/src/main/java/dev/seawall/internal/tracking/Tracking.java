package dev.seawall.internal.tracking;

import static java.util.Objects.requireNonNull;

import dev.seawall.SqlTracking;
import dev.seawall.Transaction;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.write.OpenWrites;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One node's SQL tracking. Until it is started, it sends Redis nothing. */
public final class Tracking implements SqlTracking {
    private final Redis redis;
    private final Generations generations;
    private final Membership membership;
    private final Journal journal;
    private final Tags tags;
    private final OpenWrites writes;
    private final ThreadLoads loads;
    private final Clock clock;
    private final Threads threads;
    private final Duration markTerm;
    private volatile @Nullable Started started;

    private record Started(
            TagScheme scheme, Registry registry, Reports reports, SlowCommits slowCommits, LateCommits lateCommits) {}

    public Tracking(
            Redis redis,
            Generations generations,
            Membership membership,
            Journal journal,
            Tags tags,
            OpenWrites writes,
            ThreadLoads loads,
            Clock clock,
            Threads threads,
            Duration markTerm) {
        this.redis = redis;
        this.generations = generations;
        this.membership = membership;
        this.journal = journal;
        this.tags = tags;
        this.writes = writes;
        this.loads = loads;
        this.clock = clock;
        this.threads = threads;
        this.markTerm = markTerm;
    }

    /** Only the first call has an effect. */
    public synchronized SqlTracking start(TagScheme scheme) {
        threads.ensureOpen();
        if (started == null) {
            Registry registry = new Registry(redis, generations, clock);
            Reports reports = new Reports(registry, membership, journal, tags, clock, threads.timer(), markTerm);
            LongMarks.Context marking = new LongMarks.Context(reports, tags, journal, clock, threads.timer());
            SlowCommits slowCommits = new SlowCommits(marking);
            LateCommits lateCommits = new LateCommits(marking, writes, threads);
            started = new Started(scheme, registry, reports, slowCommits, lateCommits);
            threads.timer().every(Reports.TICK, slowCommits::tick);
            threads.timer().every(LateCommits.TICK, lateCommits::tick);
            threads.timer().execute(reports::tick);
            threads.timer().every(Reports.TICK, reports::tick);
        }
        return this;
    }

    @Override
    public @Nullable Load currentLoad() {
        return loads.tracked();
    }

    @Override
    public boolean mayBeInLoad() {
        return loads.mayBeTracked();
    }

    @Override
    public Runnable decorate(Runnable task) {
        return loads.decorate(requireNonNull(task, "task"));
    }

    @Override
    public Write beginWrite(Function<Set<String>, ? extends Collection<String>> tagsFor) {
        Started parts = requireNonNull(started);
        return new SqlWrite(
                requireNonNull(tagsFor, "tagsFor"),
                parts.registry(),
                parts.reports(),
                parts.slowCommits(),
                parts.lateCommits(),
                tags,
                writes,
                threads);
    }

    @Override
    public Set<String> knownWatches() {
        return registry().list().names();
    }

    @Override
    public CompletableFuture<Set<String>> readWatches() {
        threads.ensureOpen();
        return Futures.forUser(registry().refresh().thenApply(read -> knownWatches()), threads.workers());
    }

    @Override
    public void publish(String watch) {
        Keyspace.checkName("tag", watch);
        var unused = registry().keep(List.of(watch), Duration.ofHours(1));
    }

    @Override
    public @Nullable Transaction currentTransaction() {
        return writes.transaction();
    }

    @Override
    public boolean isOutboxStatement(String sql) {
        return writes.isOutboxStatement(sql);
    }

    @Override
    public boolean isOpen() {
        return !threads.isClosing();
    }

    @Override
    public void every(Duration period, Runnable task) {
        threads.timer().everyInRealTime(period, task);
    }

    @Override
    public void startJob(Runnable job) {
        threads.startJob(job);
    }

    /** Returns the tag of the table that a tag belongs to, or null. */
    public @Nullable String tableOf(String tag) {
        Started parts = started;
        return parts == null || isBroad(tag) ? null : parts.scheme().tableOf(tag);
    }

    boolean isStarted() {
        return started != null;
    }

    boolean seesUncommitted() {
        return writes.uncommittedSql().isOnThisThread();
    }

    /** Adds the tags that a writer names when it may not know an entry's watches. */
    Set<String> withBroadTags(Set<String> names, long viewAt) {
        WatchList list = registry().list();
        long recentFrom = viewAt - Registry.RECENT_FOR.toNanos();
        if (watchesAmong(names).stream()
                .map(list.items()::get)
                .anyMatch(item -> item == null || item.addedAt() > recentFrom)) {
            names.add(Registry.RECENT);
        }
        names.add(Registry.ALL);
        return names;
    }

    boolean areWatched(Set<String> names, long viewAt, Duration life) {
        Reports reports = requireNonNull(started).reports();
        List<String> watches = watchesAmong(names);
        return registry().keep(watches, life)
                && watches.stream().allMatch(watch -> reports.isInUseSince(watch, viewAt));
    }

    private List<String> watchesAmong(Set<String> names) {
        TagScheme scheme = requireNonNull(started).scheme();
        return names.stream()
                .filter(tag -> !isBroad(tag) && scheme.isWatch(tag))
                .toList();
    }

    private static boolean isBroad(String tag) {
        return tag.equals(Registry.ALL) || tag.equals(Registry.RECENT) || tag.equals(Dependencies.BRIEF);
    }

    private Registry registry() {
        return requireNonNull(started).registry();
    }
}
