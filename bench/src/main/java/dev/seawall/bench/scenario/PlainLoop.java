package dev.seawall.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Node;
import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.RedisInfo;
import dev.seawall.bench.measure.Wait;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.bench.report.Target;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Times local hits as an application makes them: with no help from JMH for the compiler, no collection beforehand,
 * keys that are boxed for each call, and a field read from each value.
 */
public final class PlainLoop {
    private static final int KEYS = 1_000;
    private static final int WARM_UP_ROUNDS = 6;

    /** Filling the cache takes a few lookups a key. Reads that missed the local tier would make one each. */
    private static final int LOOKUPS_A_KEY = 10;

    private static final int IDLE_LOOKUPS = 1_000;

    private PlainLoop() {}

    static Result run(Plan plan) {
        Table table = new Table();
        int keys = plan.scaled(KEYS);
        for (int fork = 0; fork < Math.max(1, plan.forks()); fork++) {
            for (Contender contender : plan.among(Set.of(Contender.SEAWALL, Contender.CAFFEINE))) {
                try (RedisServer redis = RedisServer.start()) {
                    int untimed = plan.warmUp().isZero() ? 0 : WARM_UP_ROUNDS;
                    Loop loop = new Loop(
                            contender,
                            redis.uri(),
                            keys,
                            untimed + plan.rounds(),
                            plan.round().dividedBy(2));
                    (plan.forks() == 0 ? loop.measure() : loop.measureInANewJvm())
                            .stream()
                                    .skip(untimed)
                                    .forEach(nanos -> table.add(contender.label(), Map.of(Metric.NANOS, nanos)));
                    InvalidRound.unlessAtMost(
                            "Lookups in Redis",
                            RedisInfo.of(redis).lookups(),
                            IDLE_LOOKUPS + (long) LOOKUPS_A_KEY * keys);
                }
            }
        }
        return new Result(
                table,
                Target.atMost(1.1, "Time ÷ Caffeine's", table.overBest(Metric.NANOS, Set.of(Contender.CAFFEINE))));
    }

    /** Takes the fields of a {@link Loop}, and prints the nanoseconds a hit of each round. */
    public static void main(String[] args) {
        new Loop(
                        Contender.valueOf(args[0]),
                        args[1],
                        Integer.parseInt(args[2]),
                        Integer.parseInt(args[3]),
                        Duration.parse(args[4]))
                .measure()
                .forEach(System.out::println);
    }

    private record Loop(Contender contender, String redis, int keys, int rounds, Duration round) {
        List<Double> measure() {
            Source<Product> source = Source.products();
            try (Node<Product> node = contender.open(new Setup<>(redis, source))) {
                readAll(node);
                node.finishBackgroundWork();
                List<Double> nanos =
                        Stream.generate(() -> nanosAHit(node)).limit(rounds).toList();
                InvalidRound.unlessEqual("Loads", source.loads(), keys);
                return nanos;
            }
        }

        private double nanosAHit(Node<Product> node) {
            long start = System.nanoTime();
            long hits = 0;
            long elapsed;
            do {
                readAll(node);
                hits += keys;
                elapsed = System.nanoTime() - start;
            } while (elapsed < round.toNanos());
            return (double) elapsed / hits;
        }

        private void readAll(Node<Product> node) {
            for (int index = 0; index < keys; index++) {
                Keys.read(node, index);
            }
        }

        List<Double> measureInANewJvm() {
            ProcessBuilder command = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Xms1g",
                    "-Xmx1g",
                    "-cp",
                    System.getProperty("java.class.path"),
                    PlainLoop.class.getName(),
                    contender.name(),
                    redis,
                    String.valueOf(keys),
                    String.valueOf(rounds),
                    round.toString());
            try {
                Process jvm =
                        command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
                try {
                    Wait.sleep(round.multipliedBy(rounds));
                    InvalidRound.unlessEqual(
                            "The loop's exit code", Wait.on(jvm.onExit()).exitValue(), 0);
                    return jvm.inputReader(UTF_8).lines().map(Double::valueOf).toList();
                } finally {
                    jvm.destroy();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
