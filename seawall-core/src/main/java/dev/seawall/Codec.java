package dev.seawall;

import dev.seawall.internal.codec.value.JsonCodec;
import java.io.IOException;
import java.lang.reflect.Type;

/**
 * Turns values into bytes and back, in place of the default binary format. Seawall still adds compression, the size
 * limit and the fingerprint of the value's type. A codec is called by many threads at once.
 *
 * @param <V> the type of the values
 */
public interface Codec<V> {
    /**
     * Names the format and its version, such as {@code "product-proto/2"}. An entry that was written under another name
     * is a miss, so change the name whenever the meaning of the bytes changes.
     */
    String format();

    /**
     * Returns the bytes of a value, in an array that is not used again. The value is not cached after a failure, or unless
     * the bytes decode to its declared type.
     */
    byte[] encode(V value) throws IOException;

    /**
     * Returns a new value that equals the encoded one. A failure counts as a miss. The bytes come from Redis: do not let
     * them choose a class, and neither change nor keep the array.
     */
    V decode(byte[] bytes) throws IOException;

    /**
     * Returns a codec that writes a value's fields as JSON, and never reads a class name from it.
     *
     * @throws IllegalStateException unless {@code jackson-databind}, {@code jackson-datatype-jdk8} and
     *     {@code jackson-datatype-jsr310} are on the class path
     */
    static <V> Codec<V> json(Class<V> type) {
        return jsonOf(type);
    }

    /** Returns the codec of {@link #json(Class)} for a generic type. */
    static <V> Codec<V> json(TypeToken<V> type) {
        return jsonOf(type.type());
    }

    private static <V> Codec<V> jsonOf(Type type) {
        try {
            return JsonCodec.of(type);
        } catch (NoClassDefFoundError e) {
            throw new IllegalStateException(
                    "The JSON codec needs Jackson 2. Add the dependencies jackson-databind, jackson-datatype-jdk8 and"
                            + " jackson-datatype-jsr310.",
                    e);
        }
    }
}
