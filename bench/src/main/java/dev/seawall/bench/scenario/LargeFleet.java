package dev.seawall.bench.scenario;

import dev.seawall.bench.report.Markdown;
import dev.seawall.bench.report.Spread;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Multiplies the unit costs up to a fleet that no one machine can run. */
final class LargeFleet {
    static final int NODES = 1_000;

    private static final int SHARDS = 100;
    private static final int BEATS_A_SECOND = 4;
    private static final int STRONG_BEATS_A_SECOND = 40;
    private static final int WRITES_A_SECOND = 1_000;
    private static final int KEYS_A_NODE = 40_000;

    private LargeFleet() {}

    static String estimate(ToDoubleFunction<String> cost) {
        int beats = NODES * BEATS_A_SECOND;
        int pushes = WRITES_A_SECOND * NODES / SHARDS;
        int tracked = KEYS_A_NODE * NODES / SHARDS;
        return "On paper, for 1,000 nodes on 100 shards:\n\n"
                + Markdown.table(
                        List.of(
                                List.of("Load", "On", "Count", "Needs"),
                                cpu("Heartbeats", "a shard", beats, cost.applyAsDouble(UnitCosts.BEAT)),
                                cpu(
                                        "Heartbeats",
                                        "a node",
                                        SHARDS * BEATS_A_SECOND,
                                        cost.applyAsDouble(UnitCosts.BEAT_ON_NODE)),
                                List.of(
                                        "Heartbeats",
                                        "a shard's network",
                                        Spread.format(beats) + " a second",
                                        Spread.format(beats * cost.applyAsDouble(UnitCosts.BEAT_BYTES) / 1e6)
                                                + " MB a second"),
                                cpu(
                                        "Heartbeats with a STRONG cache",
                                        "a shard",
                                        NODES * STRONG_BEATS_A_SECOND,
                                        cost.applyAsDouble(UnitCosts.BEAT)),
                                cpu(
                                        "Heartbeats while five nodes join a second, at most",
                                        "a shard",
                                        beats,
                                        cost.applyAsDouble(UnitCosts.BEAT_IN_DEPLOY)),
                                cpu(
                                        "Pushes for 1,000 writes a second, of keys that all nodes hold",
                                        "a shard",
                                        pushes,
                                        cost.applyAsDouble(UnitCosts.PUSH)),
                                cpu(
                                        "The same pushes",
                                        "a node",
                                        WRITES_A_SECOND,
                                        cost.applyAsDouble(UnitCosts.PUSH_ON_NODE)),
                                List.of(
                                        "Tracking, if all nodes hold the same 40,000 keys",
                                        "a shard",
                                        Spread.format(tracked),
                                        Spread.format(tracked * cost.applyAsDouble(UnitCosts.TRACKING) / 1e6) + " MB")),
                        2);
    }

    private static List<String> cpu(String load, String on, int perSecond, double microsEach) {
        return List.of(
                load,
                on,
                Spread.format(perSecond) + " a second",
                Spread.format(perSecond * microsEach / 1e6) + " cores");
    }
}
