package dev.seawall.internal.runtime;

import java.lang.ref.SoftReference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the heap has run out. An {@link OutOfMemoryError} can strike between any two steps, on any thread, and is
 * often swallowed, so catching it is of no use. But the JVM clears every soft reference before it throws one. So whoever
 * asks after the error, in any thread, finds the reference here cleared.
 *
 * <p>A healthy JVM clears soft references too: at every {@code System.gc()} under Shenandoah, and at ordinary collections with
 * {@code -XX:SoftRefLRUPolicyMSPerMB=0}. So a cleared one counts unless the {@link Collector} shows that there was room.
 */
public final class Heap {
    static final Duration OBSERVE_EVERY = Duration.ofMillis(50);

    /** The nodes of a JVM share it, as they share the heap. */
    private static final Heap HEAP = new Heap();

    private final @Nullable Collector collector = findCollector();
    private volatile SoftReference<Object> probe = new SoftReference<>(new Object());
    private volatile int exhaustions;
    private volatile long ranOutAt;

    /** The collector's count at a moment when the probe was still there. Guarded by this object's lock. */
    private long collectionsSeen;

    private Heap() {
        noteCollections();
    }

    /** Returns null in a runtime that was linked without {@code java.management}. */
    private static @Nullable Collector findCollector() {
        try {
            return new Collector();
        } catch (LinkageError missing) {
            return null;
        }
    }

    /** Each node's timer calls this. */
    static void observe() {
        HEAP.explainClearedProbe();
        HEAP.noteCollections();
    }

    /** Returns a number that changes whenever the heap runs out. This works on a full heap too. */
    public static int exhaustions() {
        if (HEAP.probe.get() == null) {
            HEAP.explainClearedProbe();
        }
        return HEAP.exhaustions;
    }

    /** Returns whether the heap has run out in this much of the recent past. */
    public static boolean ranOutWithin(long nanos) {
        return exhaustions() != 0 && System.nanoTime() - HEAP.ranOutAt <= nanos;
    }

    /**
     * Initializes classes, with those nested in them, that would otherwise be first used when something fails. If that is a
     * full heap, their initializers fail too, and the JVM never runs them again.
     */
    public static void initialize(Class<?>... classes) {
        for (Class<?> host : classes) {
            for (Class<?> member : host.getNestMembers()) {
                try {
                    Class.forName(member.getName(), true, member.getClassLoader());
                } catch (ClassNotFoundException nameless) {
                    // A native image finds only hinted classes by name. It starts without this precaution.
                }
            }
        }
    }

    private synchronized void noteCollections() {
        long count = collector == null ? 0 : collector.collections();
        if (probe.get() != null) {
            collectionsSeen = count;
        }
    }

    /** Returns whether the probe was cleared for another reason than a full heap, and then has replaced it. */
    private boolean dismissAlarm() {
        try {
            // Made first, so that it covers the time from the answer on.
            SoftReference<Object> next = new SoftReference<>(new Object());
            if (collector == null || !collector.hasHadRoomSince(collectionsSeen)) {
                return false;
            }
            probe = next;
            noteCollections();
            return true;
        } catch (OutOfMemoryError full) {
            return false;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this method writes.
    private synchronized void explainClearedProbe() {
        if (probe.get() != null || dismissAlarm()) {
            return;
        }
        ranOutAt = System.nanoTime();
        exhaustions++;
        try {
            probe = new SoftReference<>(new Object());
            noteCollections();
        } catch (OutOfMemoryError stillFull) {
            // The next call counts again.
        }
    }
}
