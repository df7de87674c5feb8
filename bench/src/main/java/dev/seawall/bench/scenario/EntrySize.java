package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.RedisInfo;
import dev.seawall.bench.measure.Wait;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.TrackingArgs;
import java.util.Map;

/** Weighs Redis before and after a node stores products, and again once it has forgotten who read them. */
final class EntrySize {
    private static final int ENTRIES = 12_500;
    private static final int CALLERS = 32;

    /** The aim is about 110 bytes. */
    private static final double TRACKING_BOUND = 120;

    private EntrySize() {}

    static Result run(Plan plan) {
        Table table = new Table();
        try (Callers callers = new Callers(CALLERS)) {
            plan.among(Contender.withRedis())
                    .forEach(
                            contender -> table.add(contender.label(), weigh(contender, callers, plan.scaled(ENTRIES))));
        }
        return new Result(
                table,
                Target.atMost(300, "Bytes an entry", table.median(Contender.SEAWALL, Metric.ENTRY_BYTES)),
                Target.atMost(
                        TRACKING_BOUND,
                        "Tracking bytes a key",
                        table.median(Contender.SEAWALL, Metric.TRACKING_BYTES)));
    }

    private static Map<Metric, Double> weigh(Contender contender, Callers callers, int entries) {
        try (RedisServer redis = RedisServer.start()) {
            // Scripts, and Redis's statistics of each command, are paid for once.
            store(contender, redis, callers, entries, CALLERS);
            long empty = RedisInfo.of(redis).count("used_memory");

            store(contender, redis, callers, 0, entries);
            RedisInfo full = RedisInfo.of(redis);
            long untracked =
                    full.count("tracking_total_keys") == 0 ? full.count("used_memory") : bytesWithoutTracking(redis);
            return Map.of(
                    Metric.ENTRY_BYTES, (double) (untracked - empty) / entries,
                    Metric.TRACKING_BYTES, (double) (full.count("used_memory") - untracked) / entries);
        }
    }

    private static void store(Contender contender, RedisServer redis, Callers callers, int first, int count) {
        Source<Product> source = Source.products();
        try (Node<Product> node = contender.open(new Setup<>(redis.uri(), source))) {
            callers.runTimes(redis, count, (caller, index) -> Keys.read(node, first + index));
            node.finishBackgroundWork();
            InvalidRound.unlessEqual("Loads", source.loads(), count);
        }
        Keys.checkStored(contender, redis, first, count);
        awaitNoClients(redis);
    }

    private static void awaitNoClients(RedisServer redis) {
        Wait.until("the clients have gone", () -> RedisInfo.of(redis).count("connected_clients") <= 1);
    }

    private static long bytesWithoutTracking(RedisServer redis) {
        try (RedisClient client = RedisClient.create(redis.uri())) {
            // Redis trims the table only while some client tracks.
            client.connect().sync().clientTracking(TrackingArgs.Builder.enabled());
            redis.call("CONFIG", "SET", "tracking-table-max-keys", "1");
            Wait.until(
                    "Redis has dropped its tracking table",
                    () -> RedisInfo.of(redis).count("tracking_total_keys") <= 1);
        }
        awaitNoClients(redis);
        return RedisInfo.of(redis).count("used_memory");
    }
}
