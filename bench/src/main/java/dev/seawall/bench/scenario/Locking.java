package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Locker;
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
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/** Takes one lock and releases it, with next to no work in between. */
final class Locking implements Rounds.Trial {
    private final Plan plan;
    private final Callers callers;
    private final RedisServer redis;
    private final List<Locker> nodes;
    private final AtomicInteger holders = new AtomicInteger();
    private final LongAdder holdsAlone = new LongAdder();

    private Locking(Plan plan, Contender contender, int nodeCount, Callers callers, Resources resources) {
        this.plan = plan;
        this.callers = callers;
        this.redis = resources.add(RedisServer.start());
        this.nodes = resources.add(nodeCount, () -> Locker.open(contender, redis.uri()));
    }

    static Result alone(Plan plan) {
        return measure(plan, 1, 1, 1);
    }

    static Result contended(Plan plan) {
        return measure(plan, 16, 4, 1.5);
    }

    private static Result measure(Plan plan, int threads, int nodes, double target) {
        try (Callers callers = new Callers(threads)) {
            Table table = Rounds.compare(
                    plan,
                    Locker.CONTENDERS,
                    (contender, resources) -> new Locking(plan, contender, nodes, callers, resources));
            return new Result(
                    table,
                    Target.atLeast(target, "Rate ÷ Redisson's best", table.overBest(Metric.RATE, Contender.peers())));
        }
    }

    @Override
    public Map<Metric, Double> round() {
        Pass pass = callers.runFor(
                redis,
                plan.round(),
                (caller, any) -> nodes.get(caller % nodes.size()).whileLocked(this::hold));
        InvalidRound.unlessEqual("Holds with no other holder", holdsAlone.sumThenReset(), pass.operations());
        Map<Metric, Double> figures = pass.figures();
        figures.put(Metric.LONGEST, pass.longestNanos() / 1e6);
        return figures;
    }

    private void hold() {
        holders.incrementAndGet();
        if (holders.decrementAndGet() == 0) {
            holdsAlone.increment();
        }
    }
}
