package dev.seawall.testkit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A proxy that counts the round trips that a call waits for. It holds the server's replies, and whenever the call stands
 * still it lets one wave of them through. Commands that are pipelined share a wave, and those that nobody awaits need none.
 *
 * <p>A count is never too low. A wave takes up to half a second, so give the client a time-out of some seconds, and warm
 * up whatever should not be counted.
 */
public final class RoundTrips implements AutoCloseable {
    private static final long STANDSTILL_MILLIS = 200;
    private static final int MAX_STANDSTILLS_WHILE_RUNNING = 10;

    /** The two work as an airlock, so that no reply to a wave's own requests slips through with it. */
    private final FaultProxy serverSide;

    private final FaultProxy clientSide;

    private RoundTrips(int port) {
        serverSide = FaultProxy.to(port);
        clientSide = FaultProxy.to(serverSide.port());
    }

    /** Starts a proxy to a server. It holds nothing outside {@link #count}. */
    public static RoundTrips to(RedisServer server) {
        return new RoundTrips(server.port());
    }

    /** Returns {@code redis://127.0.0.1:port}. */
    public String uri() {
        return clientSide.uri();
    }

    /** Runs a call on this thread, and returns how many round trips it waited for. An asynchronous call must be joined. */
    public int count(Runnable call) {
        Thread caller = Thread.currentThread();
        CountDownLatch returned = new CountDownLatch(1);
        AtomicInteger waves = new AtomicInteger();
        Thread releaser = new Thread(() -> releaseWaves(caller, returned, waves), "round-trips");
        clientSide.holdReplies();
        releaser.start();
        try {
            call.run();
            return waves.get();
        } finally {
            returned.countDown();
            awaitEnd(releaser);
            serverSide.restore();
            clientSide.restore();
        }
    }

    /** Resets the open connections and stops listening. */
    @Override
    public void close() {
        clientSide.close();
        serverSide.close();
    }

    private void releaseWaves(Thread caller, CountDownLatch returned, AtomicInteger waves) {
        try {
            while (standsStill(caller, returned)) {
                waves.incrementAndGet();
                serverSide.cut();
                clientSide.restore();
                if (standsStill(caller, returned)) {
                    clientSide.holdReplies();
                    serverSide.restore();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns false if the call has returned. One that is only slow, as on a busy machine, gets more time. */
    private static boolean standsStill(Thread caller, CountDownLatch returned) throws InterruptedException {
        boolean wasRunning = false;
        for (int i = 0; i < MAX_STANDSTILLS_WHILE_RUNNING; i++) {
            if (returned.await(STANDSTILL_MILLIS, MILLISECONDS)) {
                return false;
            }
            boolean running = caller.getState() == Thread.State.RUNNABLE;
            if (!running && !wasRunning) {
                break;
            }
            wasRunning = running;
        }
        return true;
    }

    private static void awaitEnd(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
