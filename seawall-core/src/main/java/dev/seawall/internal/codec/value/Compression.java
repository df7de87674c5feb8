package dev.seawall.internal.codec.value;

import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/** The stored form of plain bytes: 0 and the bytes, or 1, their length in four bytes, and an LZ4 block. */
record Compression(int threshold, int maxBytes) {
    private static final byte PLAIN = 0;
    private static final byte LZ4 = 1;
    private static final int LZ4_HEADER = 1 + Integer.BYTES;
    private static final long LZ4_BEST_RATIO = 255;

    /** Bounds-checked Java, with no native code and no Unsafe. */
    private static final LZ4Factory FACTORY = LZ4Factory.safeInstance();

    byte[] pack(byte[] plain) {
        if (plain.length > threshold) {
            LZ4Compressor compressor = FACTORY.fastCompressor();
            byte[] packed = new byte[LZ4_HEADER + compressor.maxCompressedLength(plain.length)];
            int length = LZ4_HEADER + compressor.compress(plain, 0, plain.length, packed, LZ4_HEADER);
            if (length <= plain.length) {
                ByteBuffer.wrap(packed).put(LZ4).putInt(plain.length);
                return Arrays.copyOf(packed, length);
            }
        }
        return ByteBuffer.allocate(1 + plain.length).put(PLAIN).put(plain).array();
    }

    byte[] unpack(byte[] stored, int offset, int length) {
        if (offset < 0 || length < 1 || length > stored.length - offset) {
            throw new UndecodableValueException("it is cut short");
        }
        if (stored[offset] == PLAIN) {
            checkSize(length - 1);
            return Arrays.copyOfRange(stored, offset + 1, offset + length);
        }
        if (stored[offset] != LZ4 || length <= LZ4_HEADER) {
            throw new UndecodableValueException("its compression is unknown");
        }
        int claimed = ByteBuffer.wrap(stored).getInt(offset + 1);
        checkSize(claimed);
        if (claimed < 0 || claimed > LZ4_BEST_RATIO * length) {
            throw new UndecodableValueException("it claims more bytes than it can hold");
        }
        byte[] plain = new byte[claimed];
        try {
            if (FACTORY.safeDecompressor().decompress(stored, offset + LZ4_HEADER, length - LZ4_HEADER, plain, 0)
                    == claimed) {
                return plain;
            }
        } catch (LZ4Exception | IndexOutOfBoundsException e) {
            throw new UndecodableValueException("its LZ4 block is damaged");
        }
        throw new UndecodableValueException("it holds fewer bytes than it claims");
    }

    private void checkSize(int size) {
        if (size > maxBytes) {
            throw new UndecodableValueException("it is larger than maxValueBytes, which is " + maxBytes);
        }
    }
}
