package dev.seawall.internal.runtime;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Random identifiers. They must not repeat across JVMs that start at the same instant, hence the secure source. */
public final class Tokens {
    private final SecureRandom random = new SecureRandom();

    public long next() {
        return random.nextLong();
    }

    /** Returns 16 hexadecimal digits. */
    public String nextText() {
        return HexFormat.of().toHexDigits(next());
    }
}
