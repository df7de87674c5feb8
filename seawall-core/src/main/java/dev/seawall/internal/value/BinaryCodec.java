package dev.seawall.internal.value;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import dev.seawall.CodecException;
import dev.seawall.internal.type.DeclaredType;

/**
 * The default codec. Kryo writes the numbers, strings and other scalars. The walk over objects follows the declared
 * types instead of a {@code Kryo} instance, which would let the bytes choose the class of each part, set fields through
 * {@code Unsafe} without a type check, and need a pool.
 */
final class BinaryCodec<V> implements BoundedCodec<V> {
    static final String FORMAT = "seawall-binary/1";

    private final Slot root;

    BinaryCodec(DeclaredType type, ValueSettings settings) {
        try {
            root = Schema.rootOf(type, settings);
        } catch (CodecException e) {
            throw new IllegalArgumentException("Values of type " + type + " cannot be cached. " + e.getMessage(), e);
        }
    }

    @Override
    public String format() {
        return FORMAT;
    }

    @Override
    public byte[] encode(V value, int maxBytes) {
        Encoder encoder = new Encoder(maxBytes);
        try {
            encoder.write(root, value);
        } catch (KryoBufferOverflowException e) {
            throw UncacheableValueException.tooLarge(maxBytes);
        }
        byte[] bytes = encoder.output().toBytes();
        if (encoder.wroteReference()) {
            checkRestorable(bytes);
        }
        return bytes;
    }

    /** In a cycle, hashCode and constructors meet half-built objects. Better to learn it now than at each read. */
    private void checkRestorable(byte[] bytes) {
        try {
            new Decoder(bytes).readAll(root);
        } catch (RuntimeException | StackOverflowError e) {
            throw new UncacheableValueException("The value has a cycle that cannot be restored ("
                    + e.getClass().getName() + "). Base hashCode on an id, or cache a form without the cycle.");
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Every part was checked against its declared type.
    public V decode(byte[] bytes) {
        return (V) new Decoder(bytes).readAll(root);
    }
}
