package dev.seawall.internal.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Mode;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.filter.Filter;
import dev.seawall.internal.node.NamedCache;
import dev.seawall.internal.node.Node;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** One cache's meters. Each reads a counter that is kept anyway, when it is asked. */
public final class CacheMeters implements MeterBinder {
    private final Node node;
    private final NamedCache cache;
    private final Tags own;
    private final Tags standard;

    /** The extra tags go only on the meters that other cache libraries register too. */
    public CacheMeters(Node node, NamedCache cache, Iterable<Tag> tags, Iterable<Tag> extraOnStandard) {
        this.node = node;
        this.cache = cache;
        own = Tags.concat(tags, "cache", cache.name());
        standard = Tags.concat(extraOnStandard, own);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Binding binding = new Binding(node, registry);
        bindStandard(binding);

        String reads = "Keys read, by what answered";
        counter(binding, "seawall.reads", reads, Counter.LOCAL_HITS, "tier", "local");
        counter(binding, "seawall.reads", reads, Counter.REDIS_HITS, "tier", "redis");
        counter(binding, "seawall.reads", reads, Counter.REJECTIONS, "tier", "filter");
        counter(binding, "seawall.reads", reads, Counter.MISSES, "tier", "miss");
        counter(
                binding,
                "seawall.coalesced.waits",
                "Misses that another caller's load answered",
                Counter.COALESCED_WAITS);
        counter(binding, "seawall.shed.loads", "Loads that the gate refused", Counter.SHED_LOADS);
        counter(binding, "seawall.shed.reads", "Misses whose load was shed", Counter.SHED_READS);
        counter(binding, "seawall.refreshes", "Keys reloaded in the background", Counter.REFRESHES);
        counter(
                binding,
                "seawall.refused.fills",
                "Loaded values kept out of Redis, mostly by a write",
                Counter.REFUSED_FILLS);
        counter(binding, "seawall.writes", "Writes, invalidations and clears", Counter.WRITES);
        counter(
                binding,
                "seawall.undecodable.entries",
                "Entries in Redis that could not be decoded",
                Counter.UNDECODABLE_ENTRIES);
        counter(
                binding,
                "seawall.uncacheable.values",
                "Loaded values that could not be stored",
                Counter.UNCACHEABLE_VALUES);
        counter(
                binding,
                "seawall.filter.hidden.rows",
                "Rows that the key filter wrongly rejected",
                Counter.HIDDEN_ROWS);

        String degraded = "Answers that the guarantees do not cover";
        counter(binding, "seawall.degraded.answers", degraded, Counter.STALE_ANSWERS, "origin", "stale");
        counter(binding, "seawall.degraded.answers", degraded, Counter.FALLBACK_ANSWERS, "origin", "fallback");

        String audits = "Comparisons with the loader, by the auditor and in shadow";
        counter(binding, "seawall.audits", audits, Counter.AUDIT_MATCHES, "result", "match");
        counter(binding, "seawall.audits", audits, Counter.AUDIT_MISMATCHES, "result", "mismatch");
        counter(binding, "seawall.audits", audits, Counter.AUDITS_UNDECIDED, "result", "undecided");

        binding.add(gauge("seawall.local.size", "Estimated heap of the local copies", NamedCache::localBytes)
                .baseUnit(BaseUnits.BYTES)::register);
        binding.add(
                gauge("seawall.breaker.open", "1 while the loader's breaker is open", it -> it.isBreakerOpen() ? 1 : 0)
                        ::register);
        binding.add(gauge(
                "seawall.filter.in.use",
                "1 while the key filter is built and trusted",
                ofFilter(it -> it.isInUse() ? 1 : 0))::register);
        binding.add(gauge(
                "seawall.filter.fill",
                "Keys in the key filter, as a share of what it is sized for",
                ofFilter(Filter::fill))::register);
        binding.add(
                gauge(
                        "seawall.overdue.loads",
                        "Loads that have been running far longer than usual",
                        NamedCache::overdueLoads)::register);
        if (cache.hasOwnGate()) {
            bindOwnGate(binding);
        }
        for (Mode mode : Mode.values()) {
            binding.add(gauge("seawall.mode", "1 for the mode that the cache runs in", it -> it.mode() == mode ? 1 : 0)
                    .tag("mode", mode.name().toLowerCase(Locale.ROOT))::register);
        }
    }

    /** Not under the names of the node's gate, since Prometheus wants the same tags on all meters of a name. */
    private void bindOwnGate(Binding binding) {
        binding.add(gauge(
                "seawall.own.gate.limit",
                "Loads that may run at once",
                it -> it.gateUsage().limit())::register);
        binding.add(gauge(
                "seawall.own.gate.running",
                "Loads that hold a permit",
                it -> it.gateUsage().running())::register);
        binding.add(gauge(
                "seawall.own.gate.queued",
                "Loads that wait for a permit",
                it -> it.gateUsage().queued())::register);
    }

    /** With the types and tags that Micrometer gives a Caffeine cache, so that both can be in one registry. */
    private void bindStandard(Binding binding) {
        String gets = "The number of times cache lookup methods have returned a cached (hit) or uncached (miss) value";
        standard(
                binding,
                "cache.gets",
                gets,
                it -> it.sum(Counter.LOCAL_HITS) + it.sum(Counter.REDIS_HITS),
                "result",
                "hit");
        standard(binding, "cache.gets", gets, it -> it.sum(Counter.MISSES), "result", "miss");
        standard(
                binding,
                "cache.puts",
                "The number of loads that returned a result to cache",
                it -> it.sum(Counter.LOAD_SUCCESSES));
        String loads = "The number of times cache lookup methods have loaded a new value, or failed to";
        standard(binding, "cache.load", loads, it -> it.sum(Counter.LOAD_SUCCESSES), "result", "success");
        standard(binding, "cache.load", loads, it -> it.sum(Counter.LOAD_FAILURES), "result", "failure");
        binding.add(TimeGauge.builder("cache.load.duration", cache, NANOSECONDS, it -> it.sum(Counter.LOAD_NANOS))
                .description("The time the cache has spent loading new values")
                .tags(standard)::register);
        binding.add(Gauge.builder("cache.size", cache, NamedCache::localEntries)
                .description("The number of entries in this cache. This may be an approximation")
                .tags(standard)::register);
    }

    private void standard(
            Binding binding, String name, String description, ToDoubleFunction<NamedCache> count, String... tags) {
        binding.add(FunctionCounter.builder(name, cache, count)
                .description(description)
                .tags(standard.and(tags))::register);
    }

    private void counter(Binding binding, String name, String description, Counter counter, String... tags) {
        binding.add(FunctionCounter.builder(name, cache, it -> it.sum(counter))
                .description(description)
                .tags(own.and(tags))::register);
    }

    private Gauge.Builder<NamedCache> gauge(String name, String description, ToDoubleFunction<NamedCache> value) {
        return Gauge.builder(name, cache, value).description(description).tags(own);
    }

    /** A cache of the same name that is built later may bring the filter, so the gauge is there all along. */
    private static ToDoubleFunction<NamedCache> ofFilter(ToDoubleFunction<Filter> value) {
        return cache -> {
            Filter filter = cache.filter();
            return filter == null ? Double.NaN : value.applyAsDouble(filter);
        };
    }
}
