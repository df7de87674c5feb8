package dev.seawall.internal.protocol;

import dev.seawall.internal.redis.Script;
import java.nio.ByteBuffer;

/** Puts each script together with its preludes, and numbers into the form that entries keep them in. */
final class Scripts {
    private Scripts() {}

    static Script plain(String file) {
        return Script.of(Scripts.class, file);
    }

    static Script timed(String file) {
        return Script.of(Scripts.class, "clock.lua", file);
    }

    static Script onEntry(String file) {
        return Script.of(Scripts.class, "clock.lua", "entry.lua", file);
    }

    /** The shortcut settles the common case, and returns before the prelude has made its functions. */
    static Script onEntry(String shortcut, String file) {
        return Script.of(Scripts.class, "clock.lua", shortcut, "entry.lua", file);
    }

    static Script onHash(String file) {
        return Script.of(Scripts.class, "clock.lua", "hash.lua", file);
    }

    static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    static byte[] bytes(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }
}
