package dev.seawall;

import dev.seawall.internal.codec.key.KeyClasses;
import dev.seawall.internal.codec.key.KeyDigest;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A key for a framework that must take objects which Seawall would refuse, such as one without {@code equals}. Another key,
 * usually the object's text, names the entry, so a write of that key reaches all its variants. But a variant is only given
 * a value that was stored for an object with the same fields. It suits a cache whose key type is {@code Object}.
 */
public final class KeyVariant {
    private final Object key;
    private final Object original;
    private final KeyDigest digest;

    private KeyVariant(Object key, Object original) {
        this.key = key;
        this.original = original;
        digest = KeyDigest.of(original);
    }

    /** Returns whether the object cannot be a key by its fields. Every node gives the same answer. */
    public static boolean isNeededFor(Object object) {
        return !KeyClasses.accepts(Checks.given("The key", object));
    }

    /** Returns the variant of a key that stands for an object, with the fields that it has now. */
    public static KeyVariant of(Object key, Object original) {
        return new KeyVariant(Checks.given("The key", key), Checks.given("The original", original));
    }

    /** Returns the key that names the entry. */
    public Object key() {
        return key;
    }

    /** Returns the object that it stands for. */
    public Object original() {
        return original;
    }

    /** Returns the digest of that object's fields. It is the same in every JVM, for fields that are. */
    public String digest() {
        return digest.text();
    }

    /** Returns the application's classes that the digest has read. */
    public Set<Class<?>> classes() {
        return digest.classes();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyVariant variant && key.equals(variant.key) && digest().equals(variant.digest());
    }

    @Override
    public int hashCode() {
        return digest().hashCode();
    }

    @Override
    public String toString() {
        return key.toString();
    }
}
