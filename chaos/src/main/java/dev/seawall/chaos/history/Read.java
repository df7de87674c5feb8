package dev.seawall.chaos.history;

import java.nio.ByteBuffer;

/**
 * One key of a read that returned. A cached value names the load that made it, and that is all that is recorded of it.
 *
 * @param load the id of that load, or {@link #NO_ROW}
 */
public record Read(int node, int key, long load, long start, long end) {
    public static final long NO_ROW = 0;
    public static final int BYTES = Short.BYTES + Long.BYTES + Long.BYTES + Integer.BYTES;

    /** Returns whether a key filter may have given the answer. */
    public boolean mayBeRejection() {
        return load == NO_ROW && TestCache.of(key).isFiltered();
    }

    public void writeTo(ByteBuffer buffer) {
        buffer.putShort((short) key).putLong(load).putLong(start).putInt(Math.toIntExact(end - start));
    }

    static Read readFrom(int node, ByteBuffer buffer) {
        int key = buffer.getShort();
        long load = buffer.getLong();
        long start = buffer.getLong();
        return new Read(node, key, load, start, start + buffer.getInt());
    }
}
