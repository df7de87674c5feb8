package dev.seawall.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CountDownLatch;

/** A point at which one thread stops until the test lets it go on. */
public final class Hold {
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);

    public void stopHere() throws InterruptedException {
        reached.countDown();
        assertThat(released.await(60, SECONDS)).as("released").isTrue();
    }

    public void awaitReached() {
        await().until(() -> reached.getCount() == 0);
    }

    public void release() {
        released.countDown();
    }
}
