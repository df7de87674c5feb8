package dev.seawall.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.internal.type.DeclaredType;
import dev.seawall.internal.type.Sha256;
import dev.seawall.internal.type.TypeGraph;
import java.lang.reflect.Type;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Names the keys of one cache. Two keys have the same text exactly if they have equal identities. Thread-safe. */
public final class KeyFormat<K> {
    private static final String FORMAT = "seawall-key/1";
    private static final int MAX_LENGTH = 128;
    private static final int KEPT_PREFIX = 64;

    private final DeclaredType type;
    private final Class<?> keyClass;
    private final KeyClasses classes = new KeyClasses();
    private final @Nullable Class<?> ownIdentityClass;

    private KeyFormat(DeclaredType type) {
        this.type = type;
        keyClass = type.boxed();
        classes.check(type);
        ownIdentityClass = KeyClasses.isOwnIdentity(type) ? keyClass : null;
    }

    /** Returns the format for a type, or throws {@link IllegalArgumentException} if it has no value identity. */
    public static <K> KeyFormat<K> of(Type type) {
        return new KeyFormat<>(DeclaredType.of(type));
    }

    /**
     * Returns a fingerprint of the key's type. An entry must carry it, because one text names different keys before and
     * after a deploy that reorders the fields.
     */
    public int shape() {
        return TypeGraph.of(type).fingerprint(FORMAT);
    }

    /** Returns at most 128 well-formed chars, possibly none, with no brace, space or control character. */
    public String text(K key) {
        check(key);
        String text = KeyWriter.write(classes, type, key);
        return text.length() <= MAX_LENGTH ? text : shorten(text);
    }

    /** Returns about how many chars a key holds, given its text, which may be shortened. */
    public int length(K key, String text) {
        return text.length() > KEPT_PREFIX ? KeyWriter.write(classes, type, key).length() : text.length();
    }

    /** Returns an immutable stand-in for the key, which is the key itself where that is safe. */
    public Object identity(K key) {
        if (key != null && key.getClass() == ownIdentityClass) {
            return key;
        }
        check(key);
        return classes.isOwnIdentity(key.getClass()) ? key : new Text(text(key));
    }

    /** Returns the text that a key had when it was given this identity. */
    @SuppressWarnings("unchecked")
    public String textOfIdentity(Object identity) {
        return identity instanceof Text written ? written.text() : text((K) identity);
    }

    private void check(K key) {
        if (key == null) {
            throw new IllegalArgumentException("The key is null. Check for null before calling the cache.");
        }
        if (!keyClass.isInstance(key)) {
            throw new IllegalArgumentException("The key is a " + key.getClass().getTypeName()
                    + ", but the cache was declared with keys of type " + type + ". Convert the key.");
        }
    }

    /** No other text has a bare '#'. */
    private static String shorten(String text) {
        int end = Character.isHighSurrogate(text.charAt(KEPT_PREFIX - 1)) ? KEPT_PREFIX - 1 : KEPT_PREFIX;
        return text.substring(0, end)
                + '#'
                + Base64.getUrlEncoder().withoutPadding().encodeToString(Sha256.of(text.getBytes(UTF_8)));
    }

    private record Text(String text) {}
}
