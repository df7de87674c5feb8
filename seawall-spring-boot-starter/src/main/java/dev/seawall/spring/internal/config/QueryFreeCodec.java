package dev.seawall.spring.internal.config;

import dev.seawall.Codec;
import java.io.IOException;
import java.util.function.IntSupplier;

/**
 * An application's codec in a tracked cache. One that calls getters may load a lazy association after the load has ended,
 * and the entry would not depend on those rows. Seawall's own codecs never load.
 */
record QueryFreeCodec(Codec<Object> codec, IntSupplier statements) implements Codec<Object> {
    @Override
    public String format() {
        return codec.format();
    }

    @Override
    public byte[] encode(Object value) throws IOException {
        int before = statements.getAsInt();
        byte[] bytes = codec.encode(value);
        if (statements.getAsInt() != before) {
            throw new IOException(
                    "The codec ran SQL, which is not tracked. Load lazy associations in the cached method.");
        }
        return bytes;
    }

    @Override
    public Object decode(byte[] bytes) throws IOException {
        return codec.decode(bytes);
    }
}
