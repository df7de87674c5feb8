package dev.seawall.internal.codec.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** The digest behind long keys and the fingerprints of types. */
public final class Sha256 {
    private Sha256() {}

    /** Returns the first four bytes. */
    public static int fingerprint(String text) {
        return ByteBuffer.wrap(of(text)).getInt();
    }

    public static String base64(String text) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(of(text));
    }

    private static byte[] of(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
