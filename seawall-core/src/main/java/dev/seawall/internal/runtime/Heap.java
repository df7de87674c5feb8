package dev.seawall.internal.runtime;

import java.lang.ref.SoftReference;

/**
 * Tells whether the heap has run out. An {@link OutOfMemoryError} can strike between any two steps, on any thread, and is
 * often swallowed, so catching it is of no use. But the JVM clears every soft reference before it throws one. So whoever
 * asks after the error, in any thread, finds the reference here cleared.
 *
 * <p>The JVM also clears a soft reference that nobody has read for long. Each node's timer reads this one many times a second.
 */
public final class Heap {
    /** The nodes of a JVM share it, as they share the heap. */
    private static final Heap HEAP = new Heap();

    private volatile SoftReference<Object> probe = new SoftReference<>(new Object());
    private volatile int exhaustions;
    private volatile long ranOutAt;

    private Heap() {}

    /** Returns a number that changes whenever the heap runs out. This works on a full heap too. */
    public static int exhaustions() {
        if (HEAP.probe.get() == null) {
            HEAP.noteExhaustion();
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

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this method writes.
    private synchronized void noteExhaustion() {
        if (probe.get() != null) {
            return;
        }
        ranOutAt = System.nanoTime();
        exhaustions++;
        try {
            probe = new SoftReference<>(new Object());
        } catch (OutOfMemoryError stillFull) {
            // The next call counts again.
        }
    }
}
