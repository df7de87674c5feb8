package dev.seawall.bench.scenario;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Shop;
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
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Misses new keys through annotated methods that take no time, and then puts and evicts those keys. */
final class Annotations implements Rounds.Trial {
    private static final int CALLERS = 32;
    private static final int SAMPLED = 10;
    private static final Set<Contender> SPRING = EnumSet.of(Contender.SPRING, Contender.SPRING_TUNED);
    private static final Set<Contender> SPRING4 = EnumSet.of(Contender.SPRING4_TUNED);

    /** The most that a call may take, as a share of the time of Spring Data Redis 3.5. */
    private record Aim(String call, Metric time, double bound) {}

    private static final List<Aim> AIMS = List.of(
            new Aim("Miss", Metric.MISS_TIME, 0.7),
            new Aim("Miss in a transaction", Metric.TRANSACTION_MISS_TIME, 0.9),
            new Aim("Evict", Metric.EVICT_TIME, 2),
            new Aim("Put", Metric.PUT_TIME, 2));

    /** Each step's check reads keys of its own, which the other node cannot hold from an earlier one. */
    private enum Check {
        STORED(0, 0),
        REPLACED(1, 0),
        EVICTED(0, SAMPLED);

        private final long version;
        private final int loads;

        Check(long version, int loads) {
            this.version = version;
            this.loads = loads;
        }
    }

    private final Plan plan;
    private final Callers callers;
    private final RedisServer redis;
    private final Source<Product> source = Source.products();
    private final Shop shop;
    private final Shop other;
    private final AtomicLong nextKey = new AtomicLong();

    private Annotations(Plan plan, Contender contender, Callers callers, DataSource pool, Resources resources) {
        this.plan = plan;
        this.callers = callers;
        redis = resources.add(RedisServer.start());
        shop = resources.add(contender.openShop(new Setup<>(redis.uri(), source), pool));
        other = resources.add(contender.openShop(new Setup<>(redis.uri(), source), null));
    }

    static Result run(Plan plan) {
        try (PostgresServer postgres = PostgresServer.start();
                HikariDataSource pool = ProductTable.pool(postgres, CALLERS);
                Callers callers = new Callers(CALLERS)) {
            Set<Contender> able = EnumSet.of(Contender.SEAWALL);
            able.addAll(SPRING);
            able.addAll(SPRING4);
            Table table = Rounds.compare(
                    plan.withLongerWarmUp(),
                    able,
                    (contender, resources) -> new Annotations(plan, contender, callers, pool, resources));
            return new Result(
                            table,
                            AIMS.stream()
                                    .map(aim -> Target.atMost(
                                            aim.bound(),
                                            aim.call() + ": time ÷ Spring 3.5's",
                                            table.overBest(aim.time(), SPRING)))
                                    .toArray(Target[]::new))
                    .withRemark(besideSpring4(table));
        }
    }

    private static String besideSpring4(Table table) {
        List<String> ratios = AIMS.stream()
                .filter(aim -> !Double.isNaN(
                        table.overBest(aim.time(), SPRING4).value().median()))
                .map(aim -> aim.call().toLowerCase(Locale.ROOT) + " "
                        + table.overBest(aim.time(), SPRING4).value())
                .toList();
        return ratios.isEmpty()
                ? ""
                : "Seawall's time ÷ that of the tuned Spring Data Redis 4: " + String.join("; ", ratios) + ".";
    }

    @Override
    public Map<Metric, Double> round() {
        Pass inTransactions = misses(shop::getInTransaction);
        long first = nextKey.get();
        Pass misses = misses(shop::get);
        Pass puts = writes(first, key -> shop.put(Product.of(key, Check.REPLACED.version)), Check.REPLACED);
        Pass evictions = writes(first, key -> shop.write(key, () -> {}), Check.EVICTED);
        return Map.of(
                Metric.MISS_TIME,
                misses.microsEach(),
                Metric.TRANSACTION_MISS_TIME,
                inTransactions.microsEach(),
                Metric.EVICT_TIME,
                evictions.microsEach(),
                Metric.PUT_TIME,
                puts.microsEach(),
                Metric.COMPILING,
                Stream.of(inTransactions, misses, puts, evictions)
                        .mapToDouble(Pass::compilingPercent)
                        .average()
                        .orElseThrow());
    }

    private Pass misses(LongConsumer read) {
        long loads = source.loads();
        Pass pass = callers.runFor(
                redis,
                plan.round().dividedBy(2),
                (caller, any) -> read.accept(Keys.at(nextKey.getAndIncrement())),
                shop::finishBackgroundWork);
        InvalidRound.unlessEqual("Loads", source.loads() - loads, pass.operations());
        check(Check.STORED);
        return pass;
    }

    private Pass writes(long first, LongConsumer write, Check check) {
        Pass pass = callers.runTimes(
                redis,
                nextKey.get() - first,
                (caller, index) -> write.accept(Keys.at(first + index)),
                shop::finishBackgroundWork);
        check(check);
        return pass;
    }

    /** Reads some of the last keys on the other node. Every caller has used one key at least. */
    @SuppressWarnings("EnumOrdinal") // It only has to differ between checks.
    private void check(Check check) {
        long loads = source.loads();
        for (int sample = 0; sample < SAMPLED; sample++) {
            long index = nextKey.get() - 1 - (long) sample * Check.values().length - check.ordinal();
            InvalidRound.unlessEqual(
                    "The version on another node", Keys.read(other, index).version(), check.version);
        }
        InvalidRound.unlessEqual("Loads on another node", source.loads() - loads, check.loads);
        other.finishBackgroundWork();
    }
}
