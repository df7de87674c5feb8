package dev.seawall.bench.scenario;

import dev.seawall.bench.contender.Product;
import dev.seawall.bench.contender.SeawallNode;
import dev.seawall.bench.contender.Setup;
import dev.seawall.bench.contender.Source;
import dev.seawall.bench.measure.Callers;
import dev.seawall.bench.measure.InvalidRound;
import dev.seawall.bench.measure.Jvm;
import dev.seawall.bench.measure.Plan;
import dev.seawall.bench.measure.RedisInfo;
import dev.seawall.bench.measure.Resources;
import dev.seawall.bench.measure.Wait;
import dev.seawall.bench.report.Metric;
import dev.seawall.bench.report.Result;
import dev.seawall.bench.report.Table;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prices what a node costs beyond its reads and writes. This is the one scenario that knows Seawall's keys. */
final class UnitCosts {
    static final String BEAT = "A heartbeat: Redis CPU, µs";
    static final String BEAT_ON_NODE = "A heartbeat: the node's CPU, µs";
    static final String BEAT_BYTES = "A heartbeat: bytes, both ways";
    static final String BEAT_IN_DEPLOY = "A heartbeat among 1,000 members, while nodes join: script time, µs";
    static final String PUSH = "A push: Redis CPU, µs";
    static final String PUSH_ON_NODE = "A push: the node's CPU, µs";
    static final String TRACKING = "Tracking: bytes for each further node that holds a key";

    private static final String MEMBERS = Setup.NAMESPACE + "::members";
    private static final String MEMBER = "n:";
    private static final String ABSENT_MEMBER = MEMBER + "_";
    private static final Duration HURRIED_WINDOW = Duration.ofMillis(32);
    private static final Duration JOIN_INTERVAL = Duration.ofMillis(200);
    private static final int KEYS = 500;
    private static final int MOST_ROUNDS = 3;

    /** A node also tracks a few keys of the protocol, which can change at any time. */
    private static final int OTHER_TRACKED_KEYS = 5;

    private final Plan plan;
    private final RedisServer redis;
    private final Setup<Product> setup;
    private final List<SeawallNode<Product>> nodes;
    private final Callers callers;
    private final RedisCommands<String, String> commands;
    private final Table table;

    private UnitCosts(Plan plan, Table table, Resources resources) {
        this.table = table;
        this.plan = plan;
        redis = resources.add(RedisServer.start());
        setup = new Setup<>(redis.uri(), Source.products());
        nodes = resources.add(Math.max(2, plan.scaled(NodeGrowth.MOST_NODES)), () -> new SeawallNode<>(setup));
        callers = resources.add(new Callers(nodes.size()));
        commands = resources.add(RedisClient.create(redis.uri())).connect().sync();
    }

    static Result run(Plan usual) {
        Plan plan = usual.withLongerRounds();
        int rounds = Math.min(MOST_ROUNDS, plan.rounds());
        Table table = new Table();
        try (Resources resources = new Resources()) {
            UnitCosts hurried = new UnitCosts(plan, table, resources);
            hurried.hurry();
            Wait.sleep(plan.round().multipliedBy(rounds));
            IntStream.range(0, rounds).forEach(round -> hurried.heartbeats());
        }
        try (Resources resources = new Resources()) {
            UnitCosts costs = new UnitCosts(plan, table, resources);
            IntStream.range(0, rounds).forEach(round -> costs.trackingAndPushes(round * KEYS));
            IntStream.range(0, rounds).forEach(round -> costs.heartbeatsInADeploy());
        }
        return new Result(table).withRemark(LargeFleet.estimate(row -> table.median(row, Metric.COST)));
    }

    /** A server that sleeps between beats pays for each waking, so these nodes beat as often as a large fleet would. */
    private void hurry() {
        nodes.forEach(node -> node.seawall()
                .cache("hurried", Long.class, Long.class)
                .maxStaleness(HURRIED_WINDOW)
                .build(id -> id)
                .get(0L));
    }

    /** An idle node runs no script but its heartbeat. */
    private void heartbeats() {
        double nodeCpu = nodeCpuMicros();
        RedisInfo before = RedisInfo.of(redis);
        Wait.until("a heartbeat", () -> {
            Wait.sleep(plan.round());
            return RedisInfo.of(redis).scriptCalls() > before.scriptCalls();
        });
        RedisInfo after = RedisInfo.of(redis);
        double beats = scripts(before, after);
        add(BEAT, (after.cpuMicros() - before.cpuMicros()) / beats);
        add(BEAT_ON_NODE, (nodeCpuMicros() - nodeCpu) / beats);
        add(BEAT_BYTES, (traffic(after) - traffic(before)) / beats);
    }

    /** Each key is deleted by a command of its own, so that no two pushes share a packet. */
    private void trackingAndPushes(int first) {
        int keys = Math.max(50, plan.scaled(KEYS));
        IntConsumer readAll =
                node -> IntStream.range(first, first + keys).forEach(index -> Keys.read(nodes.get(node), index));
        readAll.accept(0);
        nodes.get(0).finishBackgroundWork();
        RedisInfo one = RedisInfo.of(redis);
        long bytes = RedisInfo.dataBytes(redis);
        callers.runTimes(redis, nodes.size(), (caller, node) -> readAll.accept((int) node));
        RedisInfo all = RedisInfo.of(redis);
        long further = all.count("tracking_total_items") - one.count("tracking_total_items");
        InvalidRound.unlessAtLeast(
                "Tracked keys of further nodes", further, (long) (keys - OTHER_TRACKED_KEYS) * (nodes.size() - 1));
        add(TRACKING, (double) (RedisInfo.dataBytes(redis) - bytes) / further);

        double nodeCpu = nodeCpuMicros();
        double withPushes = delete(first, keys);
        nodeCpu = nodeCpuMicros() - nodeCpu;
        long pushes = all.count("tracking_total_items") - RedisInfo.of(redis).count("tracking_total_items");
        InvalidRound.unlessAtLeast("Pushes", pushes, (long) (keys - OTHER_TRACKED_KEYS) * nodes.size());
        add(PUSH, (withPushes - delete(first, keys)) / pushes);
        add(PUSH_ON_NODE, nodeCpu / pushes);
    }

    private double delete(int first, int keys) {
        double before = RedisInfo.of(redis).cpuMicros();
        for (int index = first; index < first + keys; index++) {
            commands.del(Setup.NAMESPACE + ":" + Setup.CACHE + ":" + Keys.at(index));
        }
        return RedisInfo.of(redis).cpuMicros() - before;
    }

    private void heartbeatsInADeploy() {
        listAbsentMembers();
        RedisInfo before = RedisInfo.of(redis);
        long end = System.nanoTime() + plan.round().plus(JOIN_INTERVAL).toNanos();
        while (System.nanoTime() - end < 0) {
            long next = System.nanoTime() + JOIN_INTERVAL.toNanos();
            try (SeawallNode<Product> joining = new SeawallNode<>(setup)) {
                Wait.until(
                        "the new node has counted the members",
                        () -> joining.seawall().stats().liveNodes() >= LargeFleet.NODES);
            }
            Wait.sleep(Duration.ofNanos(next - System.nanoTime()));
        }
        RedisInfo after = RedisInfo.of(redis);
        add(BEAT_IN_DEPLOY, (after.scriptMicros() - before.scriptMicros()) / scripts(before, after));
    }

    /** Copies the entry of a live member under other names, since this machine cannot run a large fleet. */
    private void listAbsentMembers() {
        Map.Entry<String, String> live = commands.hgetall(MEMBERS).entrySet().stream()
                .filter(field ->
                        field.getKey().startsWith(MEMBER) && !field.getKey().startsWith(ABSENT_MEMBER))
                .filter(field -> !field.getValue().endsWith("left"))
                .findFirst()
                .orElseThrow();
        String name = ABSENT_MEMBER + "%0" + (live.getKey().length() - ABSENT_MEMBER.length()) + "d";
        commands.hset(
                MEMBERS,
                IntStream.range(nodes.size(), LargeFleet.NODES)
                        .boxed()
                        .collect(Collectors.toMap(name::formatted, any -> live.getValue())));
    }

    private static double scripts(RedisInfo before, RedisInfo after) {
        long calls = after.scriptCalls() - before.scriptCalls();
        InvalidRound.unlessAtLeast("Heartbeats", calls, 1);
        return calls;
    }

    private static long traffic(RedisInfo info) {
        return info.inputBytes() + info.count("total_net_output_bytes");
    }

    private static double nodeCpuMicros() {
        Thread harness = Thread.currentThread();
        return Jvm.threadCpuMicros(thread -> !thread.equals(harness));
    }

    private void add(String row, double cost) {
        table.add(row, Map.of(Metric.COST, cost));
    }
}
