package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.Pass;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Rounds;
import dev.seawall.bench.measure.SlowLink;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Spread;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;

/** Several nodes in front of PostgreSQL, with popular and rare keys, some writes, and Redis across a network. */
final class Service implements Rounds.Trial {
    private static final int NODES = 4;
    private static final int CALLERS = 32;
    private static final int ROWS = 10_000;
    private static final int REQUESTS = 1_000_000;
    private static final double ZIPF_EXPONENT = 0.99;
    private static final Duration ROUND_TRIP = Duration.ofNanos(500_000);
    private static final long SEED = 1;

    private static final int STALE_PER_MILLION = 1_000;

    /** A share of writes, who is measured with it, and the targets against the fastest peer. */
    private record Mix(double writeShare, Set<Contender> contenders, double leastRate, double mostQueries) {}

    private record Request(int row, boolean isWrite) {}

    /** What all contenders share. */
    private record Stage(
            Plan plan, Mix mix, Callers callers, DataSource pool, int rows, List<Request> requests, Duration hold) {}

    private final Stage stage;
    private final RedisServer redis;
    private final SlowLink link;
    private final ProductTable products;
    private final Source<Product> source;
    private final List<Node<Product>> nodes;
    private final StaleReads staleReads;
    private final LongAdder writes = new LongAdder();
    private long served;

    private Service(Stage stage, Contender contender, Resources resources) {
        this.stage = stage;
        redis = resources.add(RedisServer.start());
        link = resources.add(new SlowLink(redis));
        products = new ProductTable(stage.pool(), contender, stage.rows());
        source = new Source<>(Product.class, products::find);
        nodes = resources.add(NODES, () -> contender.open(new Setup<>(link.uri(), source)));
        staleReads = new StaleReads(stage.rows());
        fillAsAfterALongRun();
        link.hold(stage.hold());
    }

    /** Of the untuned peers with no local tier, which are the slowest here, the most used stands for all. */
    static Result manyWrites(Plan plan) {
        Set<Contender> contenders = Contender.withRedis();
        contenders.removeAll(Set.of(Contender.RAW, Contender.SPRING4, Contender.REDISSON));
        return run(plan, new Mix(0.05, contenders, 1.2, 0.7));
    }

    /** Without a local tier, the round trip holds a cache to 64,000 reads a second. One such peer stands for all. */
    static Result fewWrites(Plan plan) {
        Set<Contender> contenders = Contender.withLocalTier();
        contenders.remove(Contender.CAFFEINE);
        contenders.add(Contender.SPRING4_TUNED);
        return run(plan, new Mix(0.002, contenders, 1.5, 1));
    }

    private static Result run(Plan plan, Mix mix) {
        try (Resources resources = new Resources()) {
            PostgresServer postgres = resources.add(PostgresServer.start());
            DataSource pool = resources.add(ProductTable.pool(postgres, CALLERS));

            SlowLink probe = resources.add(new SlowLink(resources.add(RedisServer.start())));
            Duration hold = holdForTheRoundTrip(probe);
            int rows = plan.scaled(ROWS);
            Stage stage = new Stage(
                    plan.withLongerRounds(),
                    mix,
                    resources.add(new Callers(CALLERS)),
                    pool,
                    rows,
                    requests(rows, plan.scaled(REQUESTS), mix.writeShare()),
                    hold);

            Map<String, Service> services = new LinkedHashMap<>();
            plan.among(mix.contenders())
                    .forEach(contender -> services.put(contender.label(), new Service(stage, contender, resources)));
            Table table = Rounds.measure(stage.plan(), services);
            // These are too rare for a median, so they are a total that includes the warm-up.
            services.forEach((row, service) ->
                    table.add(row, Map.of(Metric.LONG_STALE, (double) service.staleReads.longStaleSoFar())));
            return judge(table, mix)
                    .withRemark("A `PING` through the idle link took "
                            + Spread.format(probe.roundTrip().toNanos() / 1e6) + " ms.");
        }
    }

    private static Result judge(Table table, Mix mix) {
        Set<Contender> fastest =
                table.best(Metric.RATE, Contender.peers()).map(Set::of).orElse(Set.of());
        return new Result(
                table,
                Target.atLeast(
                        mix.leastRate(), "Rate ÷ the best peer's", table.overBest(Metric.RATE, Contender.peers())),
                Target.atMost(mix.mostQueries(), "Queries ÷ that peer's", table.overBest(Metric.QUERIES, fastest)),
                Target.atMost(
                        STALE_PER_MILLION, "Stale reads a million", table.median(Contender.SEAWALL, Metric.STALE)),
                Target.atMost(0, "Reads stale by over 1 s", table.median(Contender.SEAWALL, Metric.LONG_STALE)));
    }

    /** Loopback, the proxy and a late timer make up part of the round trip. */
    private static Duration holdForTheRoundTrip(SlowLink link) {
        link.hold(ROUND_TRIP);
        Duration hold = ROUND_TRIP;
        for (int step = 0; step < 3; step++) {
            hold = hold.plus(ROUND_TRIP).minus(link.roundTrip());
            link.hold(hold);
        }
        return hold;
    }

    private static List<Request> requests(int rows, int count, double writeShare) {
        Well19937c random = new Well19937c(SEED);
        ZipfDistribution ranks = new ZipfDistribution(random, rows, ZIPF_EXPONENT);
        return Stream.generate(() -> new Request(ranks.sample() - 1, random.nextDouble() < writeShare))
                .limit(count)
                .toList();
    }

    /**
     * After a long run, a key is held by the nodes that have read it since its last write. Rare keys would take minutes
     * to get there, and a fast contender would get there first, so those reads are drawn and made now.
     */
    private void fillAsAfterALongRun() {
        stage.callers().runTimes(redis, stage.rows(), (caller, row) -> {
            SplittableRandom random = new SplittableRandom(SEED + row);
            BitSet readers = new BitSet();
            while (random.nextDouble() >= stage.mix().writeShare()) {
                readers.set(random.nextInt(NODES));
            }
            readers.stream().forEach(node -> Keys.read(nodes.get(node), row));
        });
        nodes.forEach(Node::finishBackgroundWork);
    }

    @Override
    public Map<Metric, Double> round() {
        // A round that failed its check has left its counts.
        writes.reset();
        staleReads.takeStale();

        long first = served;
        long loads = source.loads();
        double proxyCpu = link.cpuMicros();
        Pass pass = stage.callers()
                .runFor(
                        redis,
                        stage.plan().round(),
                        (caller, index) -> serve(
                                nodes.get(caller % NODES), stage.requests().get((int)
                                        ((first + index) % stage.requests().size()))),
                        () -> nodes.forEach(Node::finishBackgroundWork));
        proxyCpu = link.cpuMicros() - proxyCpu;
        served += pass.operations();

        double reads = pass.operations() - writes.sum();
        Map<Metric, Double> figures = pass.figures();
        figures.put(Metric.QUERIES, 1e3 * (source.loads() - loads) / reads);
        figures.put(Metric.STALE, 1e6 * staleReads.takeStale() / reads);
        figures.put(Metric.JVM_CPU, (pass.jvmMicros() - proxyCpu) / pass.operations());
        figures.put(Metric.PROXY_CPU, proxyCpu / pass.operations());
        return figures;
    }

    private void serve(Node<Product> node, Request request) {
        if (request.isWrite()) {
            long id = Keys.at(request.row());
            AtomicLong version = new AtomicLong();
            node.write(id, () -> version.set(products.change(id)));
            staleReads.written(request.row(), version.get());
            writes.increment();
        } else {
            staleReads.read(request.row(), () -> Keys.read(node, request.row()).version());
        }
    }
}
