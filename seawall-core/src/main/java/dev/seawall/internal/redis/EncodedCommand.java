package dev.seawall.internal.redis;

import io.lettuce.core.protocol.CommandType;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A command that its sender has put into the wire format, so that the connection's one thread only copies it. */
final class EncodedCommand extends io.lettuce.core.protocol.Command<byte[], byte[], List<Object>> {
    /** The type's letter, ten digits and two line ends. */
    private static final int MAX_FRAME = 15;

    private final int hash = ThreadLocalRandom.current().nextInt();
    private final byte[] bytes;
    private int length;

    EncodedCommand(CommandType type, byte[][] words) {
        super(type, new FlatOutput());
        int room = MAX_FRAME;
        for (byte[] word : words) {
            room += MAX_FRAME + word.length;
        }
        bytes = new byte[room];
        header('*', words.length);
        for (byte[] word : words) {
            header('$', word.length);
            System.arraycopy(word, 0, bytes, length, word.length);
            length += word.length;
            endLine();
        }
    }

    @Override
    public void encode(ByteBuf out) {
        out.writeBytes(bytes, 0, length);
    }

    /** Lettuce hashes every command, and an object's first identity hash is a call into the JVM. */
    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    private void header(char type, int count) {
        bytes[length++] = (byte) type;
        digits(count);
        endLine();
    }

    private void digits(int number) {
        if (number >= 10) {
            digits(number / 10);
        }
        bytes[length++] = (byte) ('0' + number % 10);
    }

    private void endLine() {
        bytes[length++] = '\r';
        bytes[length++] = '\n';
    }
}
