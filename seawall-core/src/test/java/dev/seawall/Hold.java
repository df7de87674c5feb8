package dev.seawall;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CountDownLatch;

/** A point at which one thread stops until the test lets it go on. */
final class Hold {
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    void stopHere() throws InterruptedException {
        reached.countDown();
        assertThat(released.await(60, SECONDS)).as("released").isTrue();
    }

    void awaitReached() {
        await().until(() -> reached.getCount() == 0);
    }

    void release() {
        released.countDown();
    }
}
