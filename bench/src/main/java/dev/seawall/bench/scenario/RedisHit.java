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

/** Reads keys that another node stored, each once, after the local tier was emptied. */
final class RedisHit implements Rounds.Trial {
    static final int CALLERS = 32;

    /** A round ends early if it runs out of keys, so there are this many times as many as it is likely to read. */
    private static final double HEADROOM = 1.1;

    private final Plan plan;
    private final Contender contender;
    private final Callers callers;
    private final Callers fillers;
    private final RedisServer redis;
    private final Source<Product> source = Source.products();
    private final Node<Product> reader;
    private final int untimed;
    private long stored;
    private long wanted;

    private RedisHit(Plan plan, Contender contender, Callers callers, Callers fillers, Resources resources) {
        this.plan = plan;
        this.contender = contender;
        this.callers = callers;
        this.fillers = fillers;
        this.redis = resources.add(RedisServer.start());
        this.reader = resources.add(contender.open(new Setup<>(redis.uri(), source)));
        this.untimed = plan.scaled(500);
        this.wanted = plan.scaled(5_000);
    }

    static Result many(Plan plan) {
        Table table = measure(plan.withLongerWarmUp(), CALLERS);
        return new Result(
                table, Target.atLeast(1.5, "Rate ÷ the best peer's", table.overBest(Metric.RATE, Contender.peers())));
    }

    static Result alone(Plan plan) {
        Table table = measure(plan.withShorterRounds(), 1);
        return new Result(
                table, Target.atLeast(1, "Rate ÷ the best peer's", table.overBest(Metric.RATE, Contender.peers())));
    }

    private static Table measure(Plan plan, int threads) {
        try (Callers callers = new Callers(threads);
                Callers fillers = new Callers(CALLERS)) {
            return Rounds.compare(
                    plan,
                    Contender.withRedis(),
                    (contender, resources) -> new RedisHit(plan, contender, callers, fillers, resources));
        }
    }

    @Override
    public Map<Metric, Double> round() {
        fill();
        reader.emptyLocalTier();
        callers.runTimes(redis, untimed, (caller, index) -> Keys.read(reader, index));

        long loads = source.loads();
        Pass pass = callers.run(
                redis, plan.round(), stored - untimed, (caller, index) -> Keys.read(reader, untimed + index));
        InvalidRound.unlessEqual("Loads", source.loads() - loads, 0);
        InvalidRound.unlessAtLeast("Hits in Redis", pass.redisHits(), pass.operations());

        long likely = untimed + (long) (pass.rate() * plan.round().toNanos() / 1e9);
        if (stored < likely * 0.8) {
            wanted = (long) (likely * HEADROOM);
        }
        return pass.figures();
    }

    private void fill() {
        if (stored < wanted) {
            long first = stored;
            try (Node<Product> filler = contender.open(new Setup<>(redis.uri(), source))) {
                fillers.runTimes(redis, wanted - first, (caller, index) -> Keys.read(filler, first + index));
                filler.finishBackgroundWork();
            }
            stored = wanted;
        }
    }
}
