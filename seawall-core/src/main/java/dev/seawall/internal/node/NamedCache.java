package dev.seawall.internal.node;

import dev.seawall.CacheStats;
import dev.seawall.HotKey;
import dev.seawall.Mode;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.cache.UnfinishedLoads;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.gate.GateChoice;
import dev.seawall.internal.gate.Lane;
import dev.seawall.internal.generation.Modes;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The caches of one name on one node, as an operator sees them. Nothing here asks Redis. */
public final class NamedCache {
    final CacheGroup group;
    final FilterStore filterStore;
    final @Nullable Lane lane;
    final UnfinishedLoads unfinished;

    private final String name;
    private final Mode modeIfUnset;
    private final boolean hasOwnGate;
    private final List<CacheParts<?, ?>> members = new CopyOnWriteArrayList<>();
    private volatile @Nullable Filter filter;

    NamedCache(
            CacheSettings<?, ?> first,
            CacheGroup group,
            FilterStore filterStore,
            @Nullable Lane lane,
            UnfinishedLoads unfinished) {
        this.unfinished = unfinished;
        this.filterStore = filterStore;
        this.group = group;
        this.lane = lane;
        name = first.name();
        hasOwnGate = first.gate() instanceof GateChoice.Own;
        modeIfUnset = first.audit().startsInShadow() ? Mode.SHADOW : Mode.NORMAL;
    }

    void add(CacheParts<?, ?> member) {
        members.add(member);
    }

    /** Called once at most. From then on every member heeds the filter, also those that were built before it. */
    void setFilter(Filter filter) {
        this.filter = filter;
        members.forEach(member -> member.stages().use(filter));
    }

    void follow(Modes modes) {
        group.switchTo(() -> modes.of(name, modeIfUnset));
    }

    public String name() {
        return name;
    }

    public long sum(Counter counter) {
        return group.counters().sum(counter);
    }

    public SortedMap<String, Long> endedEntriesByTable() {
        return group.endedEntries().byTable();
    }

    public Mode mode() {
        return group.mode();
    }

    public @Nullable Filter filter() {
        return filter;
    }

    public boolean isBreakerOpen() {
        return lane != null && lane.isBreakerOpen();
    }

    public boolean hasOwnGate() {
        return hasOwnGate;
    }

    public Lane.Usage gateUsage() {
        return lane == null ? Lane.Usage.WITHOUT_GATE : lane.usage();
    }

    public long localEntries() {
        return members.stream().mapToLong(member -> member.copies().size()).sum();
    }

    public long localBytes() {
        return members.stream().mapToLong(member -> member.copies().bytes()).sum();
    }

    public int overdueLoads() {
        return unfinished.overdue();
    }

    double readsPerSecond() {
        return members.stream()
                .mapToDouble(member -> member.local().readsPerSecond())
                .sum();
    }

    Map<String, Double> readsPerSecondByKey() {
        Map<String, Double> rates = new HashMap<>();
        members.forEach(member ->
                member.local().readsPerSecondByKey().forEach((key, rate) -> rates.merge(key, rate, Double::sum)));
        return rates;
    }

    /** Returns the most read keys with their shares of the reads. */
    public Map<String, Double> hotKeys(int limit) {
        List<HotKey> hottest = HottestKeys.of(List.of(this), limit);
        double all = readsPerSecond();
        Map<String, Double> shares = new LinkedHashMap<>();
        hottest.forEach(hot -> shares.put(hot.key(), Math.min(1, hot.readsPerSecond() / all)));
        return Collections.unmodifiableMap(shares);
    }

    public CacheStats stats() {
        Filter keyFilter = filter;
        Lane.Usage gate = gateUsage();
        return new CacheStats(
                sum(Counter.LOCAL_HITS),
                sum(Counter.REDIS_HITS),
                sum(Counter.MISSES),
                sum(Counter.REJECTIONS),
                sum(Counter.HIDDEN_ROWS),
                sum(Counter.LOADS),
                sum(Counter.REFRESHES),
                sum(Counter.LOAD_FAILURES),
                sum(Counter.SHED_LOADS),
                sum(Counter.SHED_READS),
                sum(Counter.REFUSED_FILLS),
                sum(Counter.UNDECODABLE_ENTRIES),
                sum(Counter.UNCACHEABLE_VALUES),
                sum(Counter.STALE_ANSWERS),
                sum(Counter.FALLBACK_ANSWERS),
                sum(Counter.WRITES),
                localEntries(),
                localBytes(),
                keyFilter != null && keyFilter.isInUse(),
                keyFilter != null,
                keyFilter == null ? 0 : keyFilter.fill(),
                sum(Counter.COALESCED_WAITS),
                Duration.ofNanos(sum(Counter.LOAD_NANOS)),
                isBreakerOpen(),
                gate.limit(),
                gate.running(),
                gate.queued(),
                mode(),
                sum(Counter.AUDIT_MATCHES),
                sum(Counter.AUDIT_MISMATCHES),
                sum(Counter.AUDITS_UNDECIDED),
                sum(Counter.LOAD_SUCCESSES),
                overdueLoads(),
                unfinished.oldestAge());
    }
}
