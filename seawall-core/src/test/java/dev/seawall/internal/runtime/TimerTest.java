package dev.seawall.internal.runtime;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Ticker;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The timer goes by the node's clock. */
class TimerTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs log = new Logs();

    private final Ticker ticker = new Ticker();
    private final List<String> ran = new CopyOnWriteArrayList<>();

    @Test
    void aJumpRunsWhatCameDueInOrderBeforeItReturns() {
        Timer timer = timer();
        Futures.detach(timer.delay(ofMinutes(3).toNanos()).thenRunAsync(() -> ran.add("handed on"), timer));
        Futures.detach(timer.delay(ofMinutes(1).toNanos()).thenRun(() -> ran.add("delay")));
        Futures.detach(timer.delay(ofMinutes(9).toNanos()).thenRun(() -> ran.add("later")));
        var unused = timer.asScheduler().schedule(() -> ran.add("scheduled"), 2, MINUTES);

        ticker.advance(ofMinutes(5));
        assertThat(ran).containsExactly("delay", "scheduled", "handed on");

        ticker.advance(ofMinutes(4));
        assertThat(ran).endsWith("later");
    }

    @Test
    void aRepeatingTaskRunsOnceForEachJumpPastItsPeriod() {
        Timer timer = timer();
        timer.every(ofMinutes(1), () -> ran.add("by the clock"));
        timer.everyInRealTime(ofMinutes(1), () -> ran.add("in real time"));

        ticker.advance(ofHours(1));
        ticker.advance(ofSeconds(1));
        assertThat(ran).containsExactly("by the clock");

        ticker.advance(ofMinutes(1));
        assertThat(ran).containsExactly("by the clock", "by the clock");
    }

    @Test
    void jumpsDoNotTimeOutAConnectionThatIsOwedAnAnswer() {
        FaultProxy link = fleet.link();
        Seawall node =
                fleet.node(ticker.drive(Seawall.builder().redis(link.uri()).redisTimeout(ofSeconds(10))));
        SeawallCache<Long, String> cache = rows(node).build();
        link.holdReplies();
        CompletableFuture<String> read = cache.getIfPresentAsync(1L);

        for (int jump = 0; jump < 500; jump++) {
            ticker.advance(ofSeconds(1));
        }
        link.restore();

        assertThat(read.join()).isNull();
        ticker.advanceToHeartbeat(ofSeconds(1), node);
        assertThat(log.at("WARN")).isEmpty();
    }

    private Timer timer() {
        Threads threads = new Threads(ticker.newClock());
        fleet.own(threads::close);
        return threads.timer();
    }
}
