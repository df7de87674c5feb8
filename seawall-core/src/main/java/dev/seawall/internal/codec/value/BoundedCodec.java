package dev.seawall.internal.codec.value;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import dev.seawall.Codec;
import java.io.IOException;

/** A codec that gives up at the size limit. A small value that repeats its parts can have an endless encoding. */
interface BoundedCodec<V> extends Codec<V> {
    interface Encoding {
        byte[] run() throws IOException;
    }

    /** Throws {@link UncacheableValueException} if the bytes exceed the limit. */
    byte[] encode(V value, int maxBytes) throws IOException;

    /** Runs an encoding, and throws {@link UncacheableValueException} if its value is too large or too deep. */
    static byte[] withinLimits(int maxBytes, Encoding encoding) throws IOException {
        try {
            byte[] bytes = encoding.run();
            if (bytes.length > maxBytes) {
                throw UncacheableValueException.tooLarge(maxBytes);
            }
            return bytes;
        } catch (KryoBufferOverflowException e) {
            throw UncacheableValueException.tooLarge(maxBytes);
        } catch (StackOverflowError e) {
            throw UncacheableValueException.tooDeep();
        }
    }

    @Override
    default byte[] encode(V value) throws IOException {
        return encode(value, ValueSettings.LARGEST);
    }
}
