package dev.seawall.internal.entry;

/**
 * The random identifier of one write, in its marks and in the signature that its end leaves in an entry.
 *
 * <p>A tombstone's time cannot order two events of one millisecond, so a put that closely follows a write could not show
 * that it came second. A signature can: any later change of the entry removes it, and the node that made it knows since
 * when the key has been left alone.
 */
public final class WriteToken {
    static final long UNKNOWN = Long.MAX_VALUE;

    final long id;
    final byte[] bytes;

    volatile long quietSince = UNKNOWN;

    /** Once an end has been sent twice, the first copy may still be on its way, and sign at any later time. */
    volatile boolean resent;

    public WriteToken(long id) {
        this.id = id;
        bytes = Scripts.bytes(id);
    }
}
