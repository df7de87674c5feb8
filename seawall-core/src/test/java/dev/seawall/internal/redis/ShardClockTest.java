package dev.seawall.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ShardClockTest {
    private static final long SECOND = SECONDS.toNanos(1);

    private final ShardClock clock = new ShardClock();

    @Test
    void anInstantIsDatedByAReadingFromBeforeItEvenIfTheClockHasSteppedSince() {
        clock.note(new ClockReading(10 * SECOND, 50_000));
        clock.note(new ClockReading(12 * SECOND, 990_000));

        assertThat(clock.before(10 * SECOND)).isNull();
        assertThat(clock.before(11 * SECOND).reachedBy(11 * SECOND)).isEqualTo(50_999);
    }

    @Test
    void driftIsAllowedForInBothDirections() {
        ClockReading reading = new ClockReading(100 * SECOND, 500_000);

        assertThat(reading.reachedBy(110 * SECOND)).isEqualTo(509_990);
        assertThat(reading.reachedBy(90 * SECOND)).isEqualTo(489_990);
    }

    @Test
    void onlyTheLatestReadingsAreKept() {
        for (long second = 0; second < 1000; second++) {
            clock.note(new ClockReading(second * SECOND, second * 1000));
        }

        assertThat(clock.before(400 * SECOND)).isNull();
        assertThat(clock.before(401 * SECOND)).isNotNull();
    }
}
