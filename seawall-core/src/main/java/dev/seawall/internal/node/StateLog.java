package dev.seawall.internal.node;

import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs when one cache's breaker opens or closes, and when it starts or stops shedding or degrading. It runs on the timer. */
final class StateLog implements Runnable {
    static final Duration PERIOD = Duration.ofMillis(250);

    private static final Logger log = LoggerFactory.getLogger(StateLog.class);

    /** Events that are closer together than this belong to one episode. */
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(10);

    private final NamedCache cache;
    private final Clock clock;
    private final Episode shedding = new Episode("sheds loads at the gate", "shed loads");
    private final Episode degrading = new Episode("answers with its fallback", "fallback answers");
    private boolean breakerOpen;

    StateLog(NamedCache cache, Clock clock) {
        this.cache = cache;
        this.clock = clock;
    }

    @Override
    public void run() {
        if (cache.isBreakerOpen() != breakerOpen) {
            breakerOpen = !breakerOpen;
            if (breakerOpen) {
                log.warn(
                        "The breaker of cache '{}' is open: its loads keep failing, and are shed until a probe succeeds",
                        cache.name());
            } else {
                log.info("The breaker of cache '{}' is closed again", cache.name());
            }
        }
        shedding.follow(cache.sum(Counter.SHED_LOADS));
        degrading.follow(cache.sum(Counter.FALLBACK_ANSWERS));
    }

    /** A stretch of time in which a counter keeps rising. */
    private final class Episode {
        private final String doing;
        private final String events;
        private long countBefore;
        private long latestCount;
        private long roseAt;

        Episode(String doing, String events) {
            this.doing = doing;
            this.events = events;
        }

        void follow(long count) {
            boolean wasOn = latestCount > countBefore;
            if (count > latestCount) {
                latestCount = count;
                roseAt = clock.now();
                if (!wasOn) {
                    log.warn("Cache '{}' {}", cache.name(), doing);
                }
            } else if (wasOn && clock.now() - roseAt > QUIET_PERIOD.toNanos()) {
                log.info("Cache '{}' no longer {}, after {} {}", cache.name(), doing, count - countBefore, events);
                countBefore = count;
            }
        }
    }
}
