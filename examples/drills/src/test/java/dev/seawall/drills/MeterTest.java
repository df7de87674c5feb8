package dev.seawall.drills;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class MeterTest {
    @Test
    void aReadIsStaleFromTheReturnOfTheFirstWriteThatItMissed() {
        Meter meter = new Meter();
        meter.wrote(7, 1, 100);
        meter.wrote(7, 2, 200);

        meter.read(7, 0L, 90, 300);
        meter.read(7, 2L, 250, 300);
        meter.read(8, 0L, 250, 300);
        meter.read(7, Node.REFUSED, 250, 300);
        assertThat(meter.result().staleReads()).isZero();

        meter.read(7, 0L, 250, 300);
        meter.read(7, null, 110, 300);
        assertThat(meter.result().staleReads()).isEqualTo(2);
        assertThat(meter.result().longestStale()).isEqualTo(Duration.ofNanos(150));
    }
}
