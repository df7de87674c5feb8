package dev.seawall.internal.lock;

import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends releases, and repeats those that fail. One that is given up costs others the rest of a lease, and no more. */
final class ReleaseSender {
    private static final Duration RETRY = Duration.ofMillis(200);
    private static final int MAX_RETRIES = 300;
    private static final int MAX_RETRYING = 10_000;

    private final Redis redis;
    private final Timer timer;
    private final Semaphore permits = new Semaphore(MAX_RETRYING);
    private final AtomicInteger inFlight = new AtomicInteger();

    ReleaseSender(Redis redis, Timer timer) {
        this.redis = redis;
        this.timer = timer;
    }

    /** Returns the outcome of the first attempt. */
    CompletableFuture<Reply> deliver(Command release) {
        inFlight.incrementAndGet();
        return redis.tell(release).whenComplete((reply, failure) -> {
            inFlight.decrementAndGet();
            if (failure != null && permits.tryAcquire()) {
                retry(release, MAX_RETRIES);
            }
        });
    }

    boolean isIdle() {
        return inFlight.get() == 0;
    }

    private void retry(Command release, int left) {
        Futures.detach(timer.delay(RETRY.toNanos())
                .thenCompose(waited -> redis.tell(release).handle((reply, failure) -> failure == null))
                .whenComplete((delivered, closed) -> {
                    if (closed == null && !delivered && left > 1) {
                        retry(release, left - 1);
                    } else {
                        permits.release();
                    }
                }));
    }
}
