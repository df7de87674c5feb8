package dev.seawall.internal.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.NodeStats;
import dev.seawall.internal.node.LockCounters;
import dev.seawall.internal.node.Node;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The meters of a node: Redis, the gate, the local budget, the journal, the outbox and the locks. */
public final class NodeMeters implements MeterBinder {
    private final Node node;
    private final Iterable<Tag> tags;

    public NodeMeters(Node node, Iterable<Tag> tags) {
        this.node = node;
        this.tags = tags;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Binding binding = new Binding(node, registry);
        gauge(
                binding,
                "seawall.redis.in.use",
                "1 while every Redis primary is reached and trusted",
                it -> it.usingRedis() ? 1 : 0);
        gauge(
                binding,
                "seawall.redis.refusing",
                "1 while a Redis primary answers and will not store",
                it -> it.redisRefusal() != null ? 1 : 0);
        age(
                binding,
                "seawall.heartbeat.age",
                "Time since every primary had last answered a heartbeat",
                NodeStats::heartbeatAge);
        gauge(
                binding,
                "seawall.live.nodes",
                "Nodes in the namespace, when Redis was last heard from",
                NodeStats::liveNodes);
        gauge(binding, "seawall.gate.limit", "Loads that may run at once", NodeStats::loadLimit);
        gauge(binding, "seawall.gate.running", "Loads that hold a permit", NodeStats::runningLoads);
        gauge(binding, "seawall.gate.queued", "Loads that wait for a permit", NodeStats::queuedLoads);
        gauge(binding, "seawall.open.writes", "Writes that have begun and not ended", NodeStats::openWrites);
        gauge(
                binding,
                "seawall.journal.backlog",
                "Invalidations that wait for Redis",
                NodeStats::undeliveredInvalidations);
        gauge(
                binding,
                "seawall.outbox.covering",
                "1 while Redis is out and the outbox keeps local entries current",
                it -> it.coveringOutage() ? 1 : 0);
        gauge(binding, "seawall.outbox.backlog", "Overdue invalidations in the outbox", NodeStats::outboxBacklog);
        age(
                binding,
                "seawall.outbox.age",
                "Age of the oldest overdue invalidation in the outbox",
                NodeStats::outboxAge);
        gauge(binding, "seawall.lock.active", "Locks that are held or waited for", NodeStats::activeLocks);
        binding.add(Gauge.builder("seawall.local.budget", node, it -> it.stats().localBudget())
                .description("Heap that the local copies of all caches may take")
                .baseUnit(BaseUnits.BYTES)
                .tags(tags)::register);

        LockCounters locks = node.lockCounters();
        binding.add(FunctionTimer.builder(
                        "seawall.lock.wait",
                        locks,
                        it -> it.acquired() + it.notAcquired(),
                        LockCounters::waitNanos,
                        NANOSECONDS)
                .description("Waits for a lock, however they ended")
                .tags(tags)::register);
        binding.add(FunctionCounter.builder("seawall.lock.not.acquired", locks, LockCounters::notAcquired)
                .description("Waits that ended without the lock")
                .tags(tags)::register);
        binding.add(FunctionCounter.builder("seawall.lock.lost", locks, LockCounters::lost)
                .description("Locks that were lost while they were held")
                .tags(tags)::register);
    }

    private void gauge(Binding binding, String name, String description, ToDoubleFunction<NodeStats> value) {
        binding.add(Gauge.builder(name, node, it -> value.applyAsDouble(it.stats()))
                .description(description)
                .tags(tags)::register);
    }

    private void age(Binding binding, String name, String description, Function<NodeStats, Duration> age) {
        binding.add(TimeGauge.builder(
                        name, node, NANOSECONDS, it -> age.apply(it.stats()).toNanos())
                .description(description)
                .tags(tags)::register);
    }
}
