package dev.seawall.internal.cache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.codec.value.HeapSize;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The names of a key: in this process, as text, and in Redis.
 *
 * @param digest what tells a variant from the others that have its text, and empty for any other key
 */
public record Address(Object identity, String text, String redisKey, String digest) {
    /** Returns what stands for the key in a write, which reaches all its variants. */
    public Object entry() {
        return KeyFormat.entryOf(identity);
    }

    /** Returns the heap that its name in Redis takes, which a watch keeps alive. */
    public int keyBytes() {
        return (int) HeapSize.of(redisKey);
    }

    /** Returns what is stored for a value's payload. The entry's shape holds only four bytes of the digest. */
    public byte[] seal(byte[] payload) {
        return digest.isEmpty()
                ? payload
                : ByteBuffer.allocate(digest.length() + payload.length)
                        .put(digest.getBytes(US_ASCII))
                        .put(payload)
                        .array();
    }

    /** Returns the payload in what was stored, or null if that is another variant's. */
    public @Nullable ByteBuffer open(ByteBuffer stored) {
        int length = digest.length();
        if (length == 0) {
            return stored;
        }
        return stored.remaining() >= length && stored.slice(0, length).equals(US_ASCII.encode(digest))
                ? stored.slice(length, stored.remaining() - length)
                : null;
    }
}
