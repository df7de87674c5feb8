package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Jvm;
import dev.seawall.bench.measure.Pass;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Rounds;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What one caller waits for a Redis hit, and for a write of a key that every node holds, as nodes are added. */
final class NodeGrowth implements Rounds.Trial {
    static final int MOST_NODES = 32;

    private static final int KEYS = 200;

    private final int keys;
    private final Callers caller;
    private final RedisServer redis;
    private final Source<Product> source = Source.products();
    private final Node<Product> writer;
    private final List<Node<Product>> nodes;
    private final double heap;
    private final double threads;
    private long nextKey;

    private NodeGrowth(Plan plan, int count, Callers caller, Resources resources) {
        this.keys = plan.scaled(KEYS);
        this.caller = caller;
        redis = resources.add(RedisServer.start());
        Setup<Product> setup = new Setup<>(redis.uri(), source);
        writer = resources.add(Contender.SEAWALL.open(setup));
        Keys.read(writer, -1);

        double heapBefore = Jvm.liveMegabytes();
        int threadsBefore = Jvm.threads();
        nodes = resources.add(count, () -> Contender.SEAWALL.open(setup));
        nodes.forEach(node -> Keys.read(node, -1));
        heap = (Jvm.liveMegabytes() - heapBefore) / count;
        threads = (double) (Jvm.threads() - threadsBefore) / count;
    }

    static Result run(Plan plan) {
        Jvm.shedEarlierWork(plan.round().multipliedBy(2));
        int most = Math.max(2, plan.scaled(MOST_NODES));
        try (Callers caller = new Callers(1);
                Resources resources = new Resources()) {
            Map<String, Rounds.Trial> trials = new LinkedHashMap<>();
            IntStream.of(1, Math.max(1, most / 8), most)
                    .distinct()
                    .forEach(count -> trials.put(label(count), new NodeGrowth(plan, count, caller, resources)));
            Table table = Rounds.measure(plan, trials);
            return new Result(
                    table,
                    Target.atMost(
                            DataGrowth.FLAT, "Rise in time a hit", table.ratio(Metric.HIT_TIME, label(most), label(1))),
                    Target.atMost(
                            DataGrowth.FLAT,
                            "Rise in time a write and node",
                            table.ratio(Metric.WRITE_TIME, label(most), label(1)) / most),
                    Target.atMost(
                            DataGrowth.FLAT,
                            "Rise in heap a node",
                            table.ratio(Metric.NODE_HEAP, label(most), label(1))));
        }
    }

    private static String label(int nodes) {
        return nodes + (nodes == 1 ? " node" : " nodes");
    }

    @Override
    public Map<Metric, Double> round() {
        long first = nextKey;
        nextKey += keys;
        caller.runTimes(redis, keys, (any, index) -> Keys.read(writer, first + index));
        writer.finishBackgroundWork();

        long loads = source.loads();
        Pass hits = caller.runTimes(
                redis,
                (long) keys * nodes.size(),
                (any, index) -> Keys.read(nodes.get((int) (index / keys)), first + index % keys));
        InvalidRound.unlessEqual("Loads", source.loads() - loads, 0);
        InvalidRound.unlessAtLeast("Hits in Redis", hits.redisHits(), hits.operations());

        Pass writes = caller.runTimes(
                redis,
                keys,
                (any, index) -> writer.write(Keys.at(first + index), () -> {}),
                writer::finishBackgroundWork);
        return Map.of(
                Metric.HIT_TIME,
                hits.microsEach(),
                Metric.WRITE_TIME,
                writes.microsEach(),
                Metric.NODE_HEAP,
                heap,
                Metric.NODE_THREADS,
                threads);
    }
}
