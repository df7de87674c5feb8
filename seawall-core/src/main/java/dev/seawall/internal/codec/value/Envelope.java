package dev.seawall.internal.codec.value;

import com.esotericsoftware.kryo.io.Input;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The bytes of a value that has serialized parts: a tag, a checksum of the rest, the length of the stream, the stream,
 * and the compact bytes. The checksum keeps damaged bytes away from other people's {@code readObject} methods, which may
 * allocate whatever a length claims.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Envelope(byte[] bytes, int streamLength) {
    private static final int CHECKED_FROM = 1 + Integer.BYTES;
    private static final int HEADER = CHECKED_FROM + Integer.BYTES;

    static boolean wraps(byte[] bytes) {
        return bytes.length > 0 && bytes[0] == Tags.ENVELOPE;
    }

    static byte[] wrap(byte[] stream, byte[] compact) {
        ByteBuffer out = ByteBuffer.allocate(HEADER + stream.length + compact.length);
        out.put((byte) Tags.ENVELOPE)
                .putInt(0)
                .putInt(stream.length)
                .put(stream)
                .put(compact);
        return out.putInt(1, checksumOf(out.array())).array();
    }

    static Envelope open(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        int length = bytes.length < HEADER ? -1 : in.getInt(CHECKED_FROM);
        if (length < 0 || length > bytes.length - HEADER || in.getInt(1) != checksumOf(bytes)) {
            throw new UndecodableValueException("it is damaged");
        }
        return new Envelope(bytes, length);
    }

    InputStream stream() {
        return new ByteArrayInputStream(bytes, HEADER, streamLength);
    }

    Input compact() {
        return new Input(bytes, HEADER + streamLength, bytes.length - HEADER - streamLength);
    }

    private static int checksumOf(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, CHECKED_FROM, bytes.length - CHECKED_FROM);
        return (int) checksum.getValue();
    }
}
