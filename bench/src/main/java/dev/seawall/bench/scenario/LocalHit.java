package dev.seawall.bench.scenario;

import static java.util.Objects.requireNonNull;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Spread;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs {@link LocalHitBenchmark} under JMH, each contender in JVMs of its own. */
final class LocalHit {
    private static final int KEYS = 1024;
    private static final int LISTS = 8;
    private static final List<Integer> LIST_SIZES = List.of(20, 200, 2_000);
    private static final int WARM_UP_ITERATIONS = 6;

    /** After a context has started, the compiler needs some seconds to reach Spring's proxy. */
    private static final int WARM_UP_ITERATIONS_IN_SPRING = 25;

    private static final Set<Contender> FLOOR = Set.of(Contender.CAFFEINE);

    /** Each peer at the setting that is faster for an immutable value. */
    private static final Set<Contender> FASTER_SETTINGS =
            Set.of(Contender.SEAWALL, Contender.CAFFEINE, Contender.JETCACHE, Contender.REDISSON_LOCAL_TUNED);

    /** JMH counts the whole process, so a heartbeat now and then adds a small fraction of a byte. */
    private static final double NO_ALLOCATION = 0.1;

    private LocalHit() {}

    static Result immutable(Plan plan) {
        return besideCaffeine(measure(plan, Contender.withLocalTier(), LocalHitBenchmark.Kind.IMMUTABLE, KEYS, 1));
    }

    static Result oneKey(Plan plan) {
        int cores = Runtime.getRuntime().availableProcessors();
        return besideCaffeine(measure(plan, FASTER_SETTINGS, LocalHitBenchmark.Kind.IMMUTABLE, 1, cores));
    }

    static Result mutable(Plan plan) {
        Table table = measure(plan, FASTER_SETTINGS, LocalHitBenchmark.Kind.MUTABLE, KEYS, 1);
        return new Result(
                table, Target.atMost(1, "Time ÷ the best peer's", table.overBest(Metric.NANOS, Contender.peers())));
    }

    static Result cacheable(Plan plan) {
        return besideSpring(plan, LocalHitBenchmark.Kind.CACHEABLE, 1.2);
    }

    static Result threeArguments(Plan plan) {
        return besideSpring(plan, LocalHitBenchmark.Kind.THREE_ARGUMENTS, 1.3);
    }

    /** Seawall alone, since the peers hand out the list that they hold. */
    static Result beanLists(Plan plan) {
        Table table = new Table();
        List<Target> targets = new ArrayList<>();
        for (Contender seawall : plan.among(Set.of(Contender.SEAWALL))) {
            for (int size : LIST_SIZES) {
                String row = Spread.format(size) + " beans";
                for (IterationResult iteration : run(plan, seawall, LocalHitBenchmark.Kind.BEAN_LIST, LISTS, size, 1)) {
                    table.add(
                            row,
                            Map.of(Metric.BEAN_NANOS, nanos(iteration) / size, Metric.ALLOCATED, bytes(iteration)));
                }
                targets.add(Target.atMost(50, "ns a bean, of " + row, table.median(row, Metric.BEAN_NANOS)));
            }
        }
        return new Result(table, targets, "");
    }

    private static Result besideSpring(Plan plan, LocalHitBenchmark.Kind kind, double bound) {
        Table table = measure(plan, Set.of(Contender.SEAWALL, Contender.CAFFEINE), kind, KEYS, 1);
        return new Result(
                table, Target.atMost(bound, "Time ÷ Spring's Caffeine cache's", table.overBest(Metric.NANOS, FLOOR)));
    }

    private static Result besideCaffeine(Table table) {
        return new Result(
                table,
                Target.atMost(1.1, "Time ÷ Caffeine's", table.overBest(Metric.NANOS, FLOOR)),
                Target.atMost(NO_ALLOCATION, "Bytes allocated", table.median(Contender.SEAWALL, Metric.ALLOCATED)));
    }

    /** Seawall and its floor are close, and JVMs differ by as much, so these two take turns in several. */
    private static Table measure(Plan plan, Set<Contender> able, LocalHitBenchmark.Kind kind, int keys, int threads) {
        Table table = new Table();
        for (int fork = 0; fork < Math.max(1, plan.forks()); fork++) {
            for (Contender contender : plan.among(able)) {
                if (fork == 0 || !Contender.peers().contains(contender)) {
                    for (IterationResult iteration : run(plan, contender, kind, keys, 1, threads)) {
                        table.add(
                                contender.label(),
                                Map.of(Metric.NANOS, nanos(iteration), Metric.ALLOCATED, bytes(iteration)));
                    }
                }
            }
        }
        return table;
    }

    private static int warmUpIterations(LocalHitBenchmark.Kind kind) {
        return switch (kind) {
            case CACHEABLE, THREE_ARGUMENTS -> WARM_UP_ITERATIONS_IN_SPRING;
            default -> WARM_UP_ITERATIONS;
        };
    }

    private static double nanos(IterationResult iteration) {
        return iteration.getPrimaryResult().getScore();
    }

    private static double bytes(IterationResult iteration) {
        return requireNonNull(iteration.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
    }

    private static Collection<IterationResult> run(
            Plan plan, Contender contender, LocalHitBenchmark.Kind kind, int keys, int listSize, int threads) {
        TimeValue iteration = TimeValue.milliseconds(plan.round().toMillis() / 2);
        try (RedisServer redis = RedisServer.start()) {
            Options options = new OptionsBuilder()
                    .include(LocalHitBenchmark.class.getName())
                    .param("contender", contender.name())
                    .param("kind", kind.name())
                    .param("keyCount", String.valueOf(Integer.highestOneBit(plan.scaled(keys))))
                    .param("listSize", String.valueOf(listSize))
                    .param("redis", redis.uri())
                    .threads(threads)
                    .forks(Math.min(1, plan.forks()))
                    .jvmArgsAppend("-Xms1g", "-Xmx1g")
                    .warmupIterations(plan.warmUp().isZero() ? 0 : warmUpIterations(kind))
                    .warmupTime(iteration)
                    .measurementIterations(plan.rounds())
                    .measurementTime(iteration)
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build();
            return new Runner(options).runSingle().getAggregatedResult().getIterationResults();
        } catch (RunnerException e) {
            throw new IllegalStateException(contender.label() + " failed under JMH", e);
        }
    }
}
