package dev.seawall.internal.read;

import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntSupplier;

/**
 * Decides which reads of suspect entries reload them, for all of a node's caches.
 *
 * <p>It is a token bucket, of which each node has its share of the fleet's. A key that was read a moment ago may take the
 * last token, and one that was not needs a full bucket. So hot keys go first, and cold ones get what those leave. A slow
 * reload costs more tokens, so that the fleet's reloads keep about two connections busy at most.
 */
public final class ReloadPace {
    private static final long FLEET_INTERVAL = Duration.ofMillis(10).toNanos();
    private static final int FLEET_CONNECTIONS = 2;

    /** A reload is charged at its end, so this alone bounds the callers that a hanging database can hold up. */
    private static final int MAX_RUNNING = 4;

    /** Each doubling of the time between two reads, from this one on, asks for one more token in the bucket. */
    private static final long HOTTEST_GAP = Duration.ofMillis(100).toNanos();

    private static final int COLDEST = 8;

    /** With a token to spare, none is lost between two reads of cold keys. */
    private static final int CAPACITY = COLDEST + 1;

    private static final int SLOT_BITS = 13;
    private static final int SPREAD = 0x9E3779B9;

    private final Clock clock;
    private final IntSupplier liveNodes;
    private final AtomicLong emptyAt = new AtomicLong(Clock.NEVER);
    private final AtomicInteger running = new AtomicInteger();

    /** Each slot holds a key's hash, and the time of its last read in units of {@link #HOTTEST_GAP}. */
    private final AtomicLongArray lastReads = new AtomicLongArray(1 << SLOT_BITS);

    public ReloadPace(Clock clock, IntSupplier liveNodes) {
        this.clock = clock;
        this.liveNodes = liveNodes;
    }

    /** Notes a read of a suspect entry, and returns whether it has got a token. It takes no lock. */
    boolean admits(int keyHash) {
        long now = clock.now();
        long interval = FLEET_INTERVAL * liveNodes.getAsInt();
        long empty = emptyAt.get();
        return now - empty >= tokensNeeded(keyHash, now) * interval
                && running.get() < MAX_RUNNING
                && emptyAt.compareAndSet(empty, Math.max(empty, now - CAPACITY * interval) + interval);
    }

    /** Returns the instant to pass to {@link #end}. */
    long begin() {
        running.incrementAndGet();
        return clock.now();
    }

    void end(long begunAt) {
        long overrun = (clock.now() - begunAt) / FLEET_CONNECTIONS - FLEET_INTERVAL;
        emptyAt.addAndGet(Math.max(0, overrun) * liveNodes.getAsInt());
        running.decrementAndGet();
    }

    private int tokensNeeded(int keyHash, long now) {
        int slot = (keyHash * SPREAD) >>> (Integer.SIZE - SLOT_BITS);
        int tick = (int) (now / HOTTEST_GAP);
        long last = lastReads.getOpaque(slot);
        lastReads.setOpaque(slot, ((long) keyHash << Integer.SIZE) | Integer.toUnsignedLong(tick));
        int doublings = Integer.SIZE - Integer.numberOfLeadingZeros((tick - (int) last) >>> 1);
        return (int) (last >> Integer.SIZE) == keyHash ? Math.min(COLDEST, 1 + doublings) : COLDEST;
    }
}
