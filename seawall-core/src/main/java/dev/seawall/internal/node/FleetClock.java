package dev.seawall.internal.node;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Redis's time in milliseconds, on which all nodes agree. In an outage it runs on from the last heartbeat. */
final class FleetClock implements LongSupplier {
    private final Clock clock;
    private volatile long millisAtStart;

    FleetClock(Redis redis, Clock clock, Timer timer) {
        this.clock = clock;
        timer.every(Duration.ofSeconds(1), () -> setBy(redis));
    }

    private void setBy(Redis redis) {
        redis.links().stream().filter(Link::isTrusted).findFirst().ifPresent(link -> millisAtStart = link.toRedis(0));
    }

    @Override
    public long getAsLong() {
        return millisAtStart + NANOSECONDS.toMillis(clock.now());
    }
}
