package dev.seawall.internal.entry;

import dev.seawall.internal.redis.Script;
import java.nio.ByteBuffer;

/** Puts each script together with its preludes, and numbers into the form that entries keep them in. */
final class Scripts {
    private Scripts() {}

    static Script onEntry(String file) {
        return Script.timed(Scripts.class, "entry.lua", file);
    }

    /** The shortcut settles the common case, and returns before the prelude has made its functions. */
    static Script onEntry(String shortcut, String file) {
        return Script.timed(Scripts.class, "time_at.lua", shortcut, "entry.lua", file);
    }

    static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    static byte[] bytes(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }
}
