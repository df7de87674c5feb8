package dev.seawall.internal.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HotKeysTest {
    private final HotKeys<String> keys = new HotKeys<>();
    private final Random random = new Random(1);
    private long now;

    @ParameterizedTest
    @ValueSource(ints = {20, 200, 20_000})
    void afterMinutesOfTrafficANewKeyWithHalfOfTheReadsLeadsWithin15Seconds(int perSecond) {
        Supplier<String> usual = () -> random.nextInt(3) == 0 ? "old" : "key" + random.nextInt(100);
        read(180, perSecond, usual);
        assertThat(keys.top(1, now, key -> key)).containsOnlyKeys("old");

        read(15, perSecond, () -> random.nextBoolean() ? "new" : usual.get());

        assertThat(keys.top(2, now, key -> key).keySet()).containsExactly("new", "old");
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 1000, 100_000})
    void aRateIsInReadsASecondHoweverBusyTheCacheIs(int perSecond) {
        int[] count = {0};
        read(40, perSecond, () -> count[0]++ % 2 == 0 ? "hot" : "key" + random.nextInt(100));

        assertThat(keys.rate(now)).isCloseTo(perSecond, withinPercentage(15));
        assertThat(keys.rates(now).get("hot")).isCloseTo(perSecond / 2.0, withinPercentage(20));
    }

    @Test
    void aKeyThatIsSampledByChanceInABusyCacheIsNotHot() {
        int[] count = {0};
        read(10, 50_000, () -> "key" + count[0]++);

        assertThat(keys.rates(now).values()).isNotEmpty().allMatch(rate -> rate < 1);
    }

    @Test
    void readsAreForgottenAfterHalfAMinuteAlsoWhenTheirPlaceIsReused() {
        read(10, 1000, () -> "old");
        now += 33_000_000_000L;
        assertThat(keys.rates(now)).isEmpty();

        read(40, 1, () -> "new");
        assertThat(keys.top(5, now, key -> key)).isEqualTo(Map.of("new", 1.0));
    }

    @Test
    void aClockThatStandsStillDoesNoHarm() {
        for (int i = 0; i < 100_000; i++) {
            keys.sample("key", "key", 0);
        }
        assertThat(keys.top(5, 0, key -> key)).isEqualTo(Map.of("key", 1.0));
    }

    @Test
    void samplingAllocatesNothingOnceTheSampleHasGrown() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Supplier<String> key = () -> "key";
        read(5, 5000, key);

        long before = threads.getCurrentThreadAllocatedBytes();
        read(100, 5000, key);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1000);
    }

    private void read(int seconds, int perSecond, Supplier<String> next) {
        long start = now;
        long gap = 1_000_000_000L / perSecond;
        for (int i = 0; i < seconds * perSecond; i++) {
            String key = next.get();
            keys.sample(key, key, start + i * gap + random.nextLong(gap));
        }
        now = start + seconds * 1_000_000_000L;
    }
}
