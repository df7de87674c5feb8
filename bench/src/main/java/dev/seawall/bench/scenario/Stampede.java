package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Rounds;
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
import java.util.concurrent.Phaser;

/** Lets many callers on several nodes ask for one cold key at once, and times the last answer. */
final class Stampede implements Rounds.Trial {
    private static final int CALLERS = 200;
    private static final int NODES = 4;
    private static final Duration LOAD_TIME = Duration.ofMillis(50);

    private final Callers callers;
    private final Source<Product> source = new Source<>(Product.class, this::load);
    private final List<Node<Product>> nodes;
    private volatile Duration loadTime = Duration.ofMillis(1);
    private long nextKey;

    private Stampede(Plan plan, Contender contender, Callers callers, Resources resources) {
        this.callers = callers;
        RedisServer redis = resources.add(RedisServer.start());
        nodes = resources.add(NODES, () -> contender.open(new Setup<>(redis.uri(), source, true)));

        // The warm-up has a short load, so that the waiting paths run often enough to be compiled.
        long end = System.nanoTime()
                + (plan.warmUp().isZero() ? 0 : 2 * plan.round().toNanos());
        while (System.nanoTime() - end < 0) {
            nanosToLastAnswer();
        }
        loadTime = LOAD_TIME;
    }

    static Result run(Plan plan) {
        try (Callers callers = new Callers(Math.max(2 * NODES, plan.scaled(CALLERS)))) {
            Table table = Rounds.compare(
                    plan.withoutWarmUp(),
                    Contender.withRedis(),
                    (contender, resources) -> new Stampede(plan, contender, callers, resources));
            double mostLoads = table.cell(Contender.SEAWALL.label(), Metric.LOADS)
                    .map(Spread::max)
                    .orElse(Double.NaN);
            return new Result(
                    table,
                    Target.atMost(1.3, "Time ÷ the load's", table.median(Contender.SEAWALL, Metric.SLOWDOWN)),
                    Target.atMost(1, "Loads, in the worst round", mostLoads));
        }
    }

    @Override
    public Map<Metric, Double> round() {
        long before = source.loads();
        long nanos = nanosToLastAnswer();
        long loads = source.loads() - before;
        InvalidRound.unlessAtLeast("Loads", loads, 1);
        return Map.of(Metric.SLOWDOWN, (double) nanos / LOAD_TIME.toNanos(), Metric.LOADS, (double) loads);
    }

    private long nanosToLastAnswer() {
        long key = nextKey++;
        Phaser ready = new Phaser(callers.count());
        List<Call> calls = callers.each(loadTime, caller -> {
            ready.arriveAndAwaitAdvance();
            long start = System.nanoTime();
            Keys.read(nodes.get(caller % NODES), key);
            return new Call(start, System.nanoTime());
        });
        return calls.stream().mapToLong(Call::end).max().orElseThrow()
                - calls.stream().mapToLong(Call::start).min().orElseThrow();
    }

    private Product load(long id) {
        Wait.sleep(loadTime);
        return Product.of(id);
    }

    private record Call(long start, long end) {}
}
