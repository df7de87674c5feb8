package dev.seawall.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.SeawallNode;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Jvm;
import dev.seawall.bench.measure.Pass;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.RedisInfo;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Rounds;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Spread;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Seawall's time for each operation, and its memory, with more keys and with larger values. */
final class DataGrowth<V> implements Rounds.Trial {
    /** A cost that should stay as it is may rise by this factor, for noise and for the processor's caches. */
    static final double FLAT = 1.25;

    private static final int CALLERS = 32;
    private static final List<Metric> TIMES = List.of(Metric.HIT_TIME, Metric.MISS_TIME, Metric.WRITE_TIME);

    /** One row of a table: Redis holds {@code keys} entries, and a round works on {@code batch} of them. */
    private record Size<V>(String label, Source<V> source, int keys, int batch) {}

    private final Size<V> size;
    private final Callers callers;
    private final RedisServer redis;
    private final Node<V> writer;
    private final Node<V> reader;
    private final double entryBytes;
    private final double heap;

    private DataGrowth(Size<V> size, Callers callers, Resources resources) {
        this.size = size;
        this.callers = callers;
        redis = resources.add(RedisServer.start());
        reader = resources.add(Contender.SEAWALL.open(new Setup<>(redis.uri(), size.source())));
        reader.get(Keys.at(-1));

        double heapBefore = Jvm.liveMegabytes();
        writer = resources.add(SeawallNode.withSmallLocalTier(new Setup<>(redis.uri(), size.source())));
        long empty = RedisInfo.dataBytes(redis);
        callers.runTimes(redis, size.keys(), (caller, index) -> writer.get(Keys.at(index)));
        writer.finishBackgroundWork();
        heap = Jvm.liveMegabytes() - heapBefore;

        entryBytes = (double) (RedisInfo.dataBytes(redis) - empty) / size.keys();
    }

    static Result keys(Plan plan) {
        Size<Product> few = products(plan, 100_000);
        Size<Product> many = products(plan, 1_000_000);
        Table table = measure(plan, List.of(few, many));
        return new Result(
                table,
                Target.atMost(FLAT, "Worst rise in time an operation", worstRise(table, many, few)),
                Target.atMost(
                        FLAT,
                        "Rise in Redis bytes an entry",
                        table.ratio(Metric.ENTRY_BYTES, many.label(), few.label())),
                Target.atMost(FLAT, "Rise in a node's heap", table.ratio(Metric.NODE_HEAP, many.label(), few.label())));
    }

    static Result values(Plan plan) {
        Size<String> small = texts(plan, "100 B", 100, 20_000, 10_000);
        Size<String> medium = texts(plan, "10 KB", 10_000, 5_000, 2_500);
        Size<String> large = texts(plan, "1 MB", 1_000_000, 128, 64);
        Table table = measure(plan, List.of(small, medium, large));
        double step = 100;
        double time = Math.max(worstRise(table, medium, small), worstRise(table, large, medium));
        double bytes = Math.max(
                table.ratio(Metric.ENTRY_BYTES, medium.label(), small.label()),
                table.ratio(Metric.ENTRY_BYTES, large.label(), medium.label()));
        return new Result(
                table,
                Target.atMost(FLAT, "Worst rise in time a byte", time / step),
                Target.atMost(FLAT, "Worst rise in Redis bytes a byte", bytes / step));
    }

    private static Size<Product> products(Plan plan, int keys) {
        return new Size<>(
                Spread.format(plan.scaled(keys)) + " keys", Source.products(), plan.scaled(keys), plan.scaled(10_000));
    }

    /** Random letters, which do not compress. */
    private static Size<String> texts(Plan plan, String label, int length, int keys, int batch) {
        byte[] letters = new byte[length];
        SplittableRandom random = new SplittableRandom(length);
        for (int i = 0; i < length; i++) {
            letters[i] = (byte) random.nextInt('!', '~');
        }
        return new Size<>(
                label,
                new Source<>(String.class, key -> new String(letters, UTF_8)),
                plan.scaled(keys),
                plan.scaled(batch));
    }

    private static Table measure(Plan plan, List<Size<?>> sizes) {
        Jvm.shedEarlierWork(plan.round().multipliedBy(2));
        try (Callers callers = new Callers(CALLERS);
                Resources resources = new Resources()) {
            Map<String, Rounds.Trial> trials = new LinkedHashMap<>();
            sizes.forEach(size -> trials.put(size.label(), new DataGrowth<>(size, callers, resources)));
            return Rounds.measure(plan, trials);
        }
    }

    private static double worstRise(Table table, Size<?> larger, Size<?> smaller) {
        return TIMES.stream()
                .mapToDouble(time -> table.ratio(time, larger.label(), smaller.label()))
                .max()
                .orElseThrow();
    }

    @Override
    public Map<Metric, Double> round() {
        reader.emptyLocalTier();
        Pass writes = overBatch(key -> writer.write(key, () -> {}), 0);
        Pass misses = overBatch(writer::get, size.batch());
        Pass hits = overBatch(reader::get, 0);
        InvalidRound.unlessAtLeast("Hits in Redis", hits.redisHits(), size.batch());
        return Map.of(
                Metric.HIT_TIME, hits.microsEach(),
                Metric.MISS_TIME, misses.microsEach(),
                Metric.WRITE_TIME, writes.microsEach(),
                Metric.ENTRY_BYTES, entryBytes,
                Metric.NODE_HEAP, heap);
    }

    /** The batch is spread evenly over all keys. */
    private Pass overBatch(Consumer<Long> operation, int expectedLoads) {
        long loads = size.source().loads();
        Pass pass = callers.runTimes(
                redis,
                size.batch(),
                (caller, index) -> operation.accept(Keys.at(index * size.keys() / size.batch())),
                writer::finishBackgroundWork);
        InvalidRound.unlessEqual("Loads", size.source().loads() - loads, expectedLoads);
        return pass;
    }
}
