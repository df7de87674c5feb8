package dev.seawall.internal.codec.value;

/**
 * An estimate of the heap that one value takes as it is read. Two bytes can stand for an empty map of 300, and compression
 * packs millions of those into a few kilobytes, so a limit on the bytes alone does not protect the heap.
 */
final class HeapBudget {
    static final int OBJECT = 40;

    /** The largest of the JDK's maps and queues when it is empty. */
    static final int TABLE = 320;

    private static final long LIMIT = Runtime.getRuntime().maxMemory() / 4;

    private long spent;

    void spend(long bytes) {
        spent += bytes;
        if (spent > LIMIT) {
            throw new UndecodableValueException("it would take more than a quarter of the heap");
        }
    }
}
