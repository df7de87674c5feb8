package dev.seawall.testkit;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * One direction of a link: a bounded queue that releases each packet a set time after it arrived, unless it is held.
 * Its waits have no deadline, because holding is its job. Closing it ends them.
 */
final class DelayLine {
    private static final int CAPACITY_BYTES = 16 << 20;
    private static final int PACKET_OVERHEAD_BYTES = 64;

    /** What one end sends to the other. A close travels like data, so that it is delayed and held like data. */
    sealed interface Packet {}

    @SuppressWarnings("ArrayRecordComponent") // Handed from one thread to the next, and never compared.
    record Data(byte[] bytes) implements Packet {}

    enum End implements Packet {
        FIN,
        RST
    }

    private record Arrival(Packet packet, long nanoTime) {}

    private final Queue<Arrival> queue = new ArrayDeque<>();
    private int queuedBytes;
    private long delayNanos;
    private boolean held;
    private boolean closed;

    synchronized void set(Duration delay, boolean held) {
        this.delayNanos = delay.toNanos();
        this.held = held;
        notifyAll();
    }

    synchronized void put(Packet packet) throws InterruptedException {
        while (queuedBytes >= CAPACITY_BYTES && !closed) {
            wait();
        }
        if (!closed) {
            queue.add(new Arrival(packet, System.nanoTime()));
            queuedBytes += size(packet);
            notifyAll();
        }
    }

    /** Waits for the next packet that is due. A closed line yields {@link End#RST}. */
    synchronized Packet take() throws InterruptedException {
        while (!closed) {
            Arrival next = queue.peek();
            if (held || next == null) {
                wait();
                continue;
            }
            long remaining = next.nanoTime() + delayNanos - System.nanoTime();
            if (remaining <= 0) {
                queue.remove();
                queuedBytes -= size(next.packet());
                notifyAll();
                return next.packet();
            }
            TimeUnit.NANOSECONDS.timedWait(this, remaining);
        }
        return End.RST;
    }

    synchronized void awaitRelease() throws InterruptedException {
        while (held && !closed) {
            wait();
        }
    }

    synchronized void close() {
        closed = true;
        queue.clear();
        notifyAll();
    }

    private static int size(Packet packet) {
        return PACKET_OVERHEAD_BYTES + (packet instanceof Data data ? data.bytes().length : 0);
    }
}
