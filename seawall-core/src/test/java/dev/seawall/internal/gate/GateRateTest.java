package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Priority.BACKGROUND;
import static dev.seawall.internal.gate.Priority.CALLER;
import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;
import static dev.seawall.internal.gate.Traffic.newKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.seawall.OverloadedException;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GateRateTest {
    private final Simulation simulation = new Simulation();

    private Traffic limitedTo(double perSecond, boolean forFleet) {
        return simulation.traffic(simulation.gate(new GateSettings(0, perSecond, forFleet)), () -> millis(2));
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 1_500, 2_300, 10_000})
    void aFloodOfAnyLengthGetsTheRateAndTheRestIsShedAtOnce(int floodMillis) {
        Traffic traffic = limitedTo(2_000, false).arrivals(5_000, millis(floodMillis), () -> millis(1));
        simulation.run(seconds(20));
        assertThat(traffic.started).isCloseTo(2 * floodMillis, withinPercentage(1));
        assertThat(traffic.shed).isEqualTo(5 * floodMillis - traffic.started);
        assertThat(traffic.longestWait).isZero();
        assertThat(traffic.lastRefusal)
                .isInstanceOf(OverloadedException.class)
                .hasMessageContaining("maxLoadsPerSecond(2000)");
    }

    @Test
    void pausesDoNotCostAFloodItsRate() {
        Random random = simulation.random;
        Traffic traffic = limitedTo(2_000, false)
                .arrivals(5_000, seconds(10), () -> millis(random.nextInt(20) == 0 ? random.nextInt(500) : 5));
        simulation.run(seconds(20));
        assertThat(traffic.started).isCloseTo(20_000, withinPercentage(5));
    }

    @Test
    void aSmallBurstIsNotShedEvenJustAfterAFloodEnded() {
        Traffic traffic = limitedTo(100, false).burst(20);
        assertThat(traffic.shed).isZero();

        traffic.arrivals(1_000, seconds(3), () -> millis(1));
        simulation.run(millis(3_300));
        int shedInFlood = traffic.shed;
        assertThat(traffic.burst(20).shed).isEqualTo(shedInFlood);
    }

    @Test
    void unevenTrafficUnderTheRateIsNotShed() {
        Traffic traffic = limitedTo(100, false).arrivals(80, seconds(60), () -> millis(simulation.random.nextInt(400)));
        simulation.run(seconds(60));
        assertThat(traffic.shed).isZero();
    }

    @Test
    void aQuietHourDoesNotBuyALargerBurst() {
        Traffic traffic = limitedTo(2_000, false);
        simulation.run(seconds(3_600));
        assertThat(traffic.burst(5_000).shed).isEqualTo(4_500);
    }

    @Test
    void aFleetRateFollowsTheNumberOfLiveNodes() {
        simulation.liveNodes = 4;
        Traffic traffic = limitedTo(2_000, true).arrivals(5_000, seconds(10), () -> millis(1));
        simulation.run(seconds(5));
        assertThat(traffic.started).isCloseTo(2_500, withinPercentage(1));
        assertThat(traffic.lastRefusal).hasMessageContainingAll("one of 4", "maxFleetLoadsPerSecond(2000)");

        simulation.liveNodes = 2;
        simulation.run(seconds(5));
        assertThat(traffic.started).isCloseTo(2_500 + 5_000, withinPercentage(1));
    }

    @Test
    void aShareBelowOneLoadASecondStillAdmitsLoads() {
        simulation.liveNodes = 10;
        Traffic traffic = limitedTo(1, true).arrivals(10, seconds(95), () -> millis(100));
        simulation.run(seconds(100));
        assertThat(traffic.started).isEqualTo(10);
    }

    @Test
    void nestedLoadsCountAgainstTheRate() {
        Lane lane = limitedTo(2, false).lane;
        lane.nested(newKey()).release(null);
        lane.nested(newKey()).release(null);
        assertThatThrownBy(() -> lane.nested(newKey())).isInstanceOf(OverloadedException.class);
    }

    @Test
    void aLoadThatNeverRanDoesNotCount() {
        Lane lane = limitedTo(1, false).lane;
        lane.enter(CALLER, newKey()).join().abandon();
        assertThat(lane.enter(CALLER, newKey())).isCompleted();
        assertThat(lane.enter(CALLER, newKey())).isCompletedExceptionally();
    }

    @Test
    void backgroundLoadsLeaveHalfOfTheBurstToCallers() {
        Traffic traffic = limitedTo(20, false);
        assertThat(Stream.generate(() -> traffic.lane.enter(BACKGROUND, newKey()))
                        .limit(100)
                        .filter(entry -> !entry.isCompletedExceptionally()))
                .hasSize(10);
        assertThat(traffic.burst(10).shed).isZero();
    }

    @ParameterizedTest
    @ValueSource(doubles = {-1, Double.NaN, Double.POSITIVE_INFINITY})
    void aNonsensicalRateIsRefused(double rate) {
        assertThatThrownBy(() -> new GateSettings(0, rate, false))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("maxLoadsPerSecond");
    }
}
