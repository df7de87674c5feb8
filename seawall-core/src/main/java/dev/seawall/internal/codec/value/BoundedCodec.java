package dev.seawall.internal.codec.value;

import dev.seawall.Codec;
import java.io.IOException;

/** A codec that gives up at the size limit. A small value that repeats its parts can have an endless encoding. */
interface BoundedCodec<V> extends Codec<V> {
    /** Throws {@link UncacheableValueException} once the bytes are well past the limit. */
    byte[] encode(V value, int maxBytes) throws IOException;

    @Override
    default byte[] encode(V value) throws IOException {
        return encode(value, ValueSettings.LARGEST);
    }
}
