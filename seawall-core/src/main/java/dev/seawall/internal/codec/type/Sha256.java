package dev.seawall.internal.codec.type;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The digest behind long keys and the fingerprints of types. */
public final class Sha256 {
    private Sha256() {}

    public static byte[] of(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
