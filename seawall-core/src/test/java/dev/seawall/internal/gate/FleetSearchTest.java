package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Nodes that share a database find its best concurrency together, and a healthy one pays nothing for that. */
class FleetSearchTest {
    private final Simulation simulation = new Simulation();

    private static double bestAt16(int queries) {
        return 1 + Math.pow(queries / 16.0, 2);
    }

    static Stream<Arguments> databases() {
        IntToDoubleFunction bestAt16 = FleetSearchTest::bestAt16;
        IntToDoubleFunction contended = queries -> 1 + (queries - 1) * (0.1 + 0.001 * queries);
        IntToDoubleFunction thrashing = queries -> Math.pow(Math.max(1, queries / 16.0), 2);
        return Stream.of(
                Arguments.of(Named.of("best at 16", bestAt16), 4, 0.9),
                Arguments.of(Named.of("best at 16, and three nodes are idle", bestAt16), 1, 0.9),
                Arguments.of(Named.of("contended", contended), 4, 0.9),
                // Its peak is a point, and the limits swing around it.
                Arguments.of(Named.of("thrashing beyond 16", thrashing), 4, 0.8));
    }

    @ParameterizedTest
    @MethodSource("databases")
    void fourNodesKeepAnOverloadedDatabaseNearItsBest(IntToDoubleFunction slowdown, int busyNodes, double share) {
        simulation.liveNodes = 4;
        Database database = new Database(simulation, slowdown);
        double best = database.bestThroughput(millis(50));
        List<Traffic> nodes = Stream.generate(() -> simulation
                        .traffic(simulation.gate(0), simulation.varying(millis(50), 0.5))
                        .on(database))
                .limit(busyNodes)
                .toList();
        nodes.forEach(node -> node.arrivals((int) (0.3 * best / busyNodes), seconds(20), () -> millis(10)));
        simulation.run(seconds(20));

        nodes.forEach(node -> node.arrivals((int) (3 * best / busyNodes), seconds(60), () -> millis(10)));
        simulation.run(seconds(30));
        database.answered = 0;
        nodes.forEach(node -> node.started = 0);
        simulation.run(seconds(30));

        assertThat(database.answered / 30.0 / best).isGreaterThan(share);
        assertThat(nodes).allMatch(node -> node.started > database.answered / busyNodes / 3);
    }

    @ParameterizedTest
    @CsvSource({"4, 0", "10, 20"})
    void manyNodesAndNodesThatStartIntoTheOverloadFindTheBestToo(int nodes, int calmSeconds) {
        assertThat(shareOfBest(FleetSearchTest::bestAt16, nodes, calmSeconds, 45, 60))
                .isGreaterThan(0.85);
    }

    /** Returns the share of its best throughput that a database keeps between two instants of a tenfold overload. */
    static double shareOfBest(IntToDoubleFunction slowdown, int nodes, int calmSeconds, int from, int to) {
        Simulation simulation = new Simulation();
        simulation.liveNodes = nodes;
        Database database = new Database(simulation, slowdown);
        double best = database.bestThroughput(millis(50));
        List<Traffic> fleet = Stream.generate(() -> simulation
                        .traffic(simulation.gate(0), simulation.varying(millis(50), 0.5))
                        .on(database))
                .limit(nodes)
                .toList();
        fleet.forEach(node -> node.arrivals((int) (0.3 * best / nodes), seconds(calmSeconds), () -> millis(10)));
        simulation.run(seconds(calmSeconds));

        fleet.forEach(node -> node.arrivals((int) (10 * best / nodes), seconds(to), () -> millis(10)));
        simulation.run(seconds(from));
        database.answered = 0;
        simulation.run(seconds(to - from));
        return database.answered / best / (to - from);
    }

    /** The seeds are those of runs in which a limit overshoots the pool. */
    @ParameterizedTest
    @CsvSource({"4, 2", "4, 4", "1, 6"})
    void aBurstThatAPoolWorksOffIsNotShed(int busyNodes, int seed) {
        simulation.random.setSeed(seed);
        simulation.liveNodes = 4;
        Database database = new Database(simulation, queries -> Math.max(1, queries / 100.0));
        List<Traffic> nodes = Stream.generate(() -> simulation
                        .traffic(simulation.gate(0), simulation.varying(millis(50), 1))
                        .on(database))
                .limit(busyNodes)
                .toList();

        nodes.forEach(node -> node.burst(8_000 / busyNodes).arrivals(666 / busyNodes, seconds(8), () -> millis(10)));
        simulation.run(seconds(30));

        assertThat(nodes).allMatch(node -> node.shed == 0 && node.running == 0);
    }

    @Test
    void loadsThatAreSlowerAtAnyConcurrencyGetTheirLimitBackAndAreNotShed() {
        simulation.liveNodes = 50;
        Gate gate = simulation.gate(0);
        Traffic traffic = simulation.traffic(gate, () -> millis(1)).arrivals(100, seconds(5), () -> millis(10));
        simulation.run(seconds(5));

        traffic.loadTime = simulation.varying(millis(100), 0.5);
        traffic.threads(200);
        simulation.run(millis(300));
        assertThat(gate.limit()).as("cut").isLessThan(8);
        simulation.run(seconds(1));
        assertThat(gate.limit()).as("restored").isGreaterThan(16);

        simulation.run(seconds(5));
        assertThat(traffic.shed).isZero();
    }

    @Test
    void aNodeGoesBackToItsOwnSearchWhenTheOverloadEnds() {
        simulation.liveNodes = 4;
        Gate gate = simulation.gate(0);
        Database database = new Database(simulation, queries -> 1 + Math.pow(queries / 4.0, 2));
        Traffic traffic = simulation.traffic(gate, () -> millis(20)).on(database);
        traffic.arrivals(20, seconds(10), () -> millis(10));
        simulation.run(seconds(10));
        traffic.arrivals(300, seconds(20), () -> millis(10));
        simulation.run(seconds(20));
        assertThat(gate.limit()).isLessThan(8);

        simulation.run(seconds(10));

        assertThat(traffic.burst(100).running).isEqualTo(32);
    }
}
