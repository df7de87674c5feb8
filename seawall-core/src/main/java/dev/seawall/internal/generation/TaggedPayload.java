package dev.seawall.internal.generation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.internal.redis.Keyspace;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a value that has tags of its own, with big-endian numbers:
 *
 * <pre>
 * 0xFF, the sum of the tags' generations 4, count 2, then for each tag: length 2 and its name in UTF-8; then the plain payload
 * </pre>
 *
 * <p>No plain payload starts with 0xFF, so version 0.1.0, which could not check the tags, takes the value for a miss. A count of
 * zero says that the value comes from a node which would have named its tags.
 */
public record TaggedPayload(Header header, ByteBuffer plain) {
    /** How many tags one value can have. */
    public static final int MAX_TAGS = 256;

    private static final byte MARKER = (byte) 0xFF;

    /** The names of the tags, and the sum of the generations under which the value is current. */
    public record Header(List<String> names, int generation) {
        byte[] before(byte[] payload) {
            List<byte[]> texts =
                    names.stream().map(name -> name.getBytes(UTF_8)).toList();
            int length = texts.stream()
                    .mapToInt(text -> Character.BYTES + text.length)
                    .sum();
            ByteBuffer out = ByteBuffer.allocate(1 + Integer.BYTES + Character.BYTES + length + payload.length);
            out.put(MARKER).putInt(generation).putChar((char) texts.size());
            texts.forEach(text -> out.putChar((char) text.length).put(text));
            return out.put(payload).array();
        }
    }

    public static boolean isOne(ByteBuffer payload) {
        return payload.hasRemaining() && payload.get(payload.position()) == MARKER;
    }

    /** Returns null if the payload is a plain one, or is damaged. */
    public static @Nullable TaggedPayload parse(ByteBuffer payload) {
        if (!isOne(payload)) {
            return null;
        }
        try {
            ByteBuffer in = payload.slice().position(1);
            int generation = in.getInt();
            int count = in.getChar();
            if (count > MAX_TAGS) {
                return null;
            }
            List<String> names = new ArrayList<>(count);
            while (names.size() < count) {
                byte[] text = new byte[in.getChar()];
                in.get(text);
                String name = new String(text, UTF_8);
                Keyspace.checkName("tag", name);
                names.add(name);
            }
            return new TaggedPayload(new Header(names, generation), in.slice());
        } catch (BufferUnderflowException | IllegalArgumentException damaged) {
            return null;
        }
    }
}
