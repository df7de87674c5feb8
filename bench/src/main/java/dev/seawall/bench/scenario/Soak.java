package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.SeawallNode;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.Jvm;
import dev.seawall.bench.measure.Pass;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Wait;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Spread;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Paced traffic on ever new keys, locks and nodes, so that anything that Seawall keeps for one of them piles up. */
final class Soak {
    private static final int NODES = 4;
    private static final int SAMPLES = 10;
    private static final Duration PAUSE = Duration.ofMillis(5);
    private static final int HOT_KEYS = 1_000;
    private static final double FLAT = 1.05;

    /** More than a node's local tier and its journal hold, so that both are full before the first sample. */
    private static final int FILL = 70_000;

    /** Enough to fill a local tier again after its entries have expired. */
    private static final int TOP_UP = 45_000;

    private final RedisServer redis;
    private final Setup<Product> setup;
    private final List<SeawallNode<Product>> nodes;
    private final AtomicLong newKeys = new AtomicLong(HOT_KEYS);

    private Soak(Resources resources) {
        redis = resources.add(RedisServer.start());
        setup = new Setup<>(redis.uri(), Source.products());
        nodes = resources.add(NODES, () -> SeawallNode.withSmallLocalTier(setup));
    }

    static Result run(Plan plan) {
        try (Resources resources = new Resources()) {
            Soak soak = new Soak(resources);
            soak.fill(plan.scaled(FILL));
            Table table = soak.watch(plan.soak(), plan.scaled(TOP_UP), resources.add(new Callers(NODES)));
            String first = table.rows().get(0);
            String last = table.rows().get(table.rows().size() - 1);
            double lowestHeap = table.rows().stream()
                    .mapToDouble(row -> table.median(row, Metric.HEAP))
                    .min()
                    .orElseThrow();
            return new Result(
                    table,
                    Target.atMost(FLAT, "Last heap ÷ the lowest", table.median(last, Metric.HEAP) / lowestHeap),
                    Target.atMost(FLAT, "Last thread count ÷ the first", table.ratio(Metric.THREADS, last, first)));
        }
    }

    private void fill(int keys) {
        try (Callers fillers = new Callers(32)) {
            long first = newKeys.getAndAdd(2L * keys);
            for (Node<Product> node : nodes) {
                fillers.runTimes(redis, keys, (caller, index) -> {
                    Keys.read(node, first + index);
                    node.write(Keys.at(first + keys + index), () -> {});
                });
            }
        }
    }

    /** The heap follows the number of local copies, so samples compare only if every tier is full. */
    private void topUp(int keys) {
        long first = newKeys.getAndAdd(keys);
        try (Callers fillers = new Callers(32)) {
            for (Node<Product> node : nodes) {
                fillers.runTimes(redis, keys, (caller, index) -> Keys.read(node, first + index));
            }
        }
    }

    private Table watch(Duration length, int topUp, Callers callers) {
        Table table = new Table();
        Duration stretch = length.dividedBy(SAMPLES);
        for (int sample = 1; sample <= SAMPLES; sample++) {
            try (Node<Product> visitor = new SeawallNode<>(setup)) {
                Keys.read(visitor, 0);
            }
            Pass pass = callers.runFor(redis, stretch, (caller, any) -> step(nodes.get(caller)));
            topUp(topUp);
            // What a node holds weakly goes in two steps: a collection, and the node's next reads.
            System.gc();
            callers.runFor(redis, stretch.dividedBy(50), (caller, any) -> step(nodes.get(caller)));
            table.add(
                    "After " + Spread.format(stretch.toMillis() * sample / 1e3) + " s",
                    Map.of(
                            Metric.RATE,
                            pass.rate(),
                            Metric.HEAP,
                            Jvm.liveMegabytes(),
                            Metric.LOCAL_COPIES,
                            nodes.stream().mapToDouble(SeawallNode::localCopies).sum(),
                            Metric.THREADS,
                            (double) Jvm.threads(),
                            Metric.CORES,
                            (pass.jvmMicros() + pass.redisMicros()) * 1e3 / pass.nanos()));
        }
        return table;
    }

    private void step(SeawallNode<Product> node) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int percentile = random.nextInt(100);
        if (percentile < 60) {
            Keys.read(node, random.nextInt(HOT_KEYS));
        } else if (percentile < 90) {
            Keys.read(node, newKeys.getAndIncrement());
        } else if (percentile < 95) {
            node.write(Keys.at(random.nextInt(HOT_KEYS)), () -> {});
        } else {
            node.seawall().lock("order:" + newKeys.getAndIncrement()).run(Duration.ofSeconds(10), held -> {});
        }
        Wait.sleep(PAUSE);
    }
}
