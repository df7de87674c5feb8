package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Healthy traffic is not shed, and a database that slows down is protected. */
class GateSheddingTest {
    private final Simulation simulation = new Simulation();
    private final Gate gate = simulation.gate(0);

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.5, 1})
    void twoThousandCallersOfASteadyLoaderAreAllServed(double spread) {
        gate.lane("another", failure -> false);
        Traffic traffic = simulation
                .traffic(gate, simulation.varying(millis(200), spread))
                .threads(2_000);
        simulation.run(seconds(6));
        assertThat(traffic.shed).isZero();
        assertThat(traffic.longestWait).isLessThan(millis(2_500));
        assertThat(traffic.running).isGreaterThan(1_700);
    }

    @Test
    void callersWaitWhileTheLimitGrowsTowardsASteadyStream() {
        Traffic traffic = simulation.traffic(gate, () -> millis(100)).arrivals(15_000, seconds(3), () -> millis(1));
        traffic.burst(10_000);
        simulation.run(seconds(6));
        assertThat(traffic.longestWait).isGreaterThan(millis(1_050));
        assertThat(traffic.shed).isZero();
    }

    @Test
    void aBurstThatTheDatabaseWorksOffIsNotShed() {
        Database database = new Database(simulation, queries -> Math.max(1, queries / 10.0));
        Traffic traffic = simulation.traffic(gate, () -> millis(20)).on(database);
        traffic.burst(2_000).arrivals(200, seconds(10), () -> millis(5));
        simulation.run(seconds(11));
        assertThat(traffic.shed).isZero();
        assertThat(traffic.longestWait).isGreaterThan(seconds(3));
        assertThat(database.mostRunning).isLessThanOrEqualTo(64);
    }

    @Test
    void aBurstThatTakesSecondsToArriveIsNotShedOnceItDrains() {
        simulation.random.setSeed(7);
        Traffic traffic = simulation.traffic(gate, simulation.varying(millis(200), 0.5));
        Queue<Long> connectionsFreeAt = new PriorityQueue<>(Collections.nCopies(70, 0L));
        traffic.loader = done -> {
            long end = Math.max(simulation.now(), connectionsFreeAt.remove()) + traffic.loadTime.getAsLong();
            connectionsFreeAt.add(end);
            simulation.after(end - simulation.now(), done);
        };
        traffic.arrivals(840, millis(2_500), () -> millis(5));
        simulation.run(seconds(10));
        assertThat(traffic.longestWait).isGreaterThan(seconds(2));
        assertThat(traffic.shed).isZero();
    }

    @Test
    void nobodyWaitsOverThirtySecondsEvenInAQueueThatDrains() {
        Traffic traffic =
                simulation.traffic(simulation.gate(1), () -> millis(50)).burst(1_000);
        simulation.run(seconds(60));
        assertThat(traffic.longestWait).isBetween(seconds(30), millis(30_050));
        assertThat(traffic.shed).isBetween(390, 400);
    }

    @Test
    void aQueueThatStopsDrainingIsShed() {
        Traffic traffic =
                simulation.traffic(simulation.gate(1), () -> millis(50)).burst(1_000);
        simulation.run(seconds(3));
        assertThat(traffic.shed).isZero();
        traffic.loadTime = () -> Traffic.HUNG;
        simulation.run(seconds(1));
        assertThat(traffic.started + traffic.shed).isEqualTo(1_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 1_000})
    void loadsThatWaitForLoadsOnOtherThreadsAreAllAnswered(int loads) {
        Traffic outer = simulation.traffic(gate, () -> 0);
        Traffic inner = waitedForBy(outer);
        outer.burst(loads);
        simulation.run(millis(loads == 64 ? 200 : 1_000));
        assertThat(inner.started).isEqualTo(loads);
        assertThat(outer.running).isZero();
    }

    @Test
    void loadsThatWaitForOthersAreNotStarvedByNewArrivals() {
        Traffic outer = simulation.traffic(gate, () -> 0);
        Traffic inner = waitedForBy(outer);
        outer.burst(64).arrivals(3_000, seconds(5), () -> millis(1));
        simulation.run(seconds(6));
        assertThat(inner.started).isEqualTo(15_064);
        assertThat(outer.longestWait).isLessThan(seconds(1));
    }

    @Test
    void loadsThatWaitForOthersDoNotPassACap() {
        Gate capped = simulation.gate(40);
        Traffic outer = simulation.traffic(capped, () -> 0);
        waitedForBy(outer);
        outer.burst(64);
        for (int i = 0; i < 1_000; i++) {
            simulation.run(millis(1));
            assertThat(capped.running()).isLessThanOrEqualTo(40);
        }
    }

    static Stream<Named<IntToDoubleFunction>> slowdowns() {
        return Stream.of(
                Named.of("a pool of 10", queries -> Math.max(1, queries / 10.0)),
                Named.of("best at 8", queries -> 1 + Math.pow(queries / 8.0, 2)),
                Named.of("best at 16", queries -> 1 + Math.pow(queries / 16.0, 2)),
                Named.of("best at 100", queries -> 1 + Math.pow(queries / 100.0, 2)),
                Named.of("contended", queries -> 1 + (queries - 1) * (0.1 + 0.001 * queries)),
                Named.of("thrashing beyond 16", queries -> Math.pow(Math.max(1, queries / 16.0), 2)));
    }

    @ParameterizedTest
    @MethodSource("slowdowns")
    void aDatabaseKeepsNineTenthsOfItsBestThroughputUnderTenTimesTheLoad(IntToDoubleFunction slowdown) {
        Database database = new Database(simulation, slowdown);
        double best = database.bestThroughput(millis(50));
        Traffic traffic =
                simulation.traffic(gate, simulation.varying(millis(50), 0.5)).on(database);
        traffic.arrivals((int) (10 * best), seconds(30), () -> millis(5));
        simulation.run(seconds(10));
        database.answered = 0;
        simulation.run(seconds(15));
        traffic.longestWait = 0;
        simulation.run(seconds(5));

        assertThat(database.answered / 20.0 / best).isGreaterThan(0.9);
        assertThat(traffic.longestWait).isLessThan(seconds(2));
    }

    @Test
    void nodesThatOverloadADatabaseTogetherHoldBack() {
        Database database = new Database(simulation, queries -> Math.max(1, queries / 100.0));
        List<Traffic> nodes = Stream.generate(() -> simulation
                        .traffic(simulation.gate(0), simulation.varying(millis(100), 0.5))
                        .on(database))
                .limit(10)
                .toList();
        nodes.forEach(node -> node.arrivals(30, seconds(10), () -> millis(20)));
        simulation.run(seconds(10));
        nodes.forEach(node -> node.arrivals(200, seconds(60), () -> millis(20)));
        simulation.run(seconds(60));
        assertThat(database.mostRunning).isLessThan(10 * 100);
    }

    /** Each of the outer loads hands a load of the same cache to another thread, and ends when that does. */
    private Traffic waitedForBy(Traffic outer) {
        Traffic inner = new Traffic(simulation, outer.lane, simulation.varying(millis(5), 0.3));
        outer.loader = done -> simulation.after(millis(2 * simulation.random.nextDouble()), () -> inner.miss(done));
        return inner;
    }
}
