package dev.seawall.internal.entry;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What Redis holds under one key, as a reader with one generation and one shape sees it.
 *
 * <p>Format 1, with big-endian numbers and times in milliseconds on Redis's clock:
 *
 * <pre>
 * flags   1 byte: 0xE0 names the format, and the low bits say which parts follow
 * QUIET   time 6: the key has seen no write since. With WRITTEN, a write ended then
 * LEASE   token 8, end 6, generation 4
 * MARKS   count 2, then for each open write: token 8, end 6
 * MORE    count 1, then for each value of another shape: generation 4, shape 4, deadline 6, length 4, payload
 * value   generation 4, shape 4, deadline 6, and the payload up to the end. No payload means "no such row"
 * </pre>
 *
 * <p>A deadline is odd if its value is provisional.
 *
 * <p>A value with a TTL of its own comes straight after a record of that TTL, from which a reader can tell its age. The record
 * is a value with the shape "TTL:", the same deadline and 8 bytes of payload. Version 0.1.0 passes over it, as over any other shape.
 *
 * @param quietSince since when the key has seen no write, or 0 if that is not on record
 * @param written whether a write ended, or a mark was set, at that time
 * @param leaseEnd when the lease lapses, or 0 if there is none or it is silent
 * @param markEnd when the last mark lapses, or 0 if there is none
 */
public record Entry(
        @Nullable Value value,
        long quietSince,
        boolean written,
        long leaseToken,
        int leaseGeneration,
        long leaseEnd,
        long markEnd) {
    /** No lease or mark ends further ahead than this. One that does is garbage. */
    public static final Duration FURTHEST = Duration.ofMinutes(10);

    /** "TTL:" in ASCII. */
    static final int TTL_SHAPE = 0x54544C3A;

    private static final Duration LONGEST_TTL = Duration.ofDays(36_500);
    private static final int FORMAT = 0xE0;
    private static final int QUIET = 1;
    private static final int WRITTEN = 2;
    private static final int LEASE = 4;
    private static final int MARKS = 8;
    private static final int MORE = 16;

    /**
     * A value, or "no such row" if the payload is empty.
     *
     * @param ownTtl null if the entry has no record of it
     */
    public record Value(
            long deadline, ByteBuffer payload, @Nullable Duration ownTtl) {
        public Value withPayload(ByteBuffer other) {
            return new Value(deadline, other, ownTtl);
        }

        public boolean isProvisional() {
            return Entry.isProvisional(deadline);
        }
    }

    public Entry withoutValue() {
        return new Entry(null, quietSince, written, leaseToken, leaseGeneration, leaseEnd, markEnd);
    }

    static boolean isProvisional(long deadline) {
        return deadline % 2 == 1;
    }

    /** Returns null if the bytes are not an entry. */
    public static @Nullable Entry parse(byte[] bytes, int generation, int shape) {
        try {
            return parse(ByteBuffer.wrap(bytes), generation, shape);
        } catch (BufferUnderflowException | IndexOutOfBoundsException truncated) {
            return null;
        }
    }

    private static @Nullable Entry parse(ByteBuffer in, int generation, int shape) {
        int flags = Byte.toUnsignedInt(in.get());
        if (flags < FORMAT) {
            return null;
        }
        long quietSince = (flags & QUIET) != 0 ? time(in) : 0;
        long leaseToken = 0;
        long leaseEnd = 0;
        int leaseGeneration = 0;
        if ((flags & LEASE) != 0) {
            leaseToken = in.getLong();
            leaseEnd = time(in);
            leaseGeneration = in.getInt();
        }
        long markEnd = 0;
        for (int marks = (flags & MARKS) != 0 ? in.getChar() : 0; marks > 0; marks--) {
            in.getLong();
            markEnd = Math.max(markEnd, time(in));
        }
        Value match = null;
        Duration ttl = null;
        long ttlEnd = 0;
        for (int more = (flags & MORE) != 0 ? Byte.toUnsignedInt(in.get()) : 0; in.hasRemaining(); more--) {
            int storedGeneration = in.getInt();
            int storedShape = in.getInt();
            long deadline = time(in);
            int length = more > 0 ? in.getInt() : in.remaining();
            ByteBuffer payload = in.slice(in.position(), length);
            in.position(in.position() + length);
            if (storedGeneration == generation && storedShape == shape) {
                match = new Value(deadline, payload, deadline == ttlEnd ? ttl : null);
            }
            ttl = storedShape == TTL_SHAPE && length == Long.BYTES ? ttlIn(payload) : null;
            ttlEnd = deadline;
        }
        return new Entry(match, quietSince, (flags & WRITTEN) != 0, leaseToken, leaseGeneration, leaseEnd, markEnd);
    }

    /** Returns null for a number that is no TTL. */
    private static @Nullable Duration ttlIn(ByteBuffer record) {
        long millis = record.getLong(0);
        return millis > 0 && millis <= LONGEST_TTL.toMillis() ? Duration.ofMillis(millis) : null;
    }

    private static long time(ByteBuffer in) {
        return (long) in.getChar() << Integer.SIZE | Integer.toUnsignedLong(in.getInt());
    }
}
