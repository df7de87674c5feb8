package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Pass;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Rounds;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Reads keys that nobody has read before, with a loader that takes no time. */
final class ColdMiss implements Rounds.Trial {
    private static final int CALLERS = 32;

    private final Plan plan;
    private final Callers callers;
    private final RedisServer redis;
    private final Source<Product> source = Source.products();
    private final Node<Product> node;
    private final Contender contender;
    private final AtomicLong nextKey = new AtomicLong();

    private ColdMiss(Plan plan, Contender contender, Callers callers, Resources resources) {
        this.plan = plan;
        this.contender = contender;
        this.callers = callers;
        this.redis = resources.add(RedisServer.start());
        this.node = resources.add(contender.open(new Setup<>(redis.uri(), source)));
    }

    static Result run(Plan plan) {
        try (Callers callers = new Callers(CALLERS)) {
            Table table = Rounds.compare(
                    plan,
                    Contender.withRedis(),
                    (contender, resources) -> new ColdMiss(plan, contender, callers, resources));
            return new Result(
                    table,
                    Target.atLeast(1.4, "Rate ÷ the best peer's", table.overBest(Metric.RATE, Contender.peers())));
        }
    }

    @Override
    public Map<Metric, Double> round() {
        long first = nextKey.get();
        long loads = source.loads();
        Pass pass = callers.runFor(
                redis,
                plan.round(),
                (caller, index) -> Keys.read(node, nextKey.getAndIncrement()),
                node::finishBackgroundWork);
        InvalidRound.unlessEqual("Loads", source.loads() - loads, pass.operations());
        Keys.checkStored(contender, redis, first, pass.operations());
        return pass.figures();
    }
}
