package dev.seawall.internal.codec.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.KeyVariant;
import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Sha256;
import dev.seawall.internal.codec.type.TypeGraph;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names the keys of one cache. Two keys have the same text exactly if their identities have the same {@link #entryOf entry},
 * which only the variants of a key share. Thread-safe.
 */
public final class KeyFormat<K> {
    private static final String FORMAT = "seawall-key/1";
    private static final int MAX_LENGTH = 128;
    private static final int KEPT_PREFIX = 64;

    private final DeclaredType type;
    private final Class<?> keyClass;
    private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();
    private final KeyClasses classes = new KeyClasses(this::report);
    private volatile ObjIntConsumer<String> shapes = (name, fingerprint) -> {};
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

    /**
     * Tells a listener of each class whose fields go into the texts, with their fingerprint, before a key of that class gets
     * its text. The declared type has the empty name. Another class is named without its package, which may change too.
     */
    public void reportShapesTo(ObjIntConsumer<String> listener) {
        shapes = listener;
        Set<Class<?>> declared = TypeGraph.of(type).classes();
        reported.addAll(declared);
        if (declared.stream().anyMatch(each -> !Classes.isJdk(each) && !each.isEnum())) {
            // Not the whole shape: a new enum constant changes no text.
            listener.accept(
                    "", declared.stream().mapToInt(KeyFormat::fingerprintOf).sum());
        }
    }

    private void report(Class<?> used) {
        if (!reported.contains(used)) {
            shapes.accept(used.getName().substring(used.getName().lastIndexOf('.') + 1), fingerprintOf(used));
            reported.add(used);
        }
    }

    private static int fingerprintOf(Class<?> used) {
        String fields = Classes.properties(used).stream()
                .filter(field -> !field.isTransient() && !used.isEnum())
                .map(field ->
                        field.name() + ":" + field.field().getGenericType().getTypeName())
                .collect(Collectors.joining(" ", used.getName() + " ", ""));
        return ByteBuffer.wrap(Sha256.of(fields.getBytes(UTF_8))).getInt();
    }

    /** Returns at most 128 well-formed chars, possibly none, with no brace, space or control character. */
    public String text(K key) {
        check(key);
        String text = wholeText(key);
        return text.length() <= MAX_LENGTH ? text : shorten(text);
    }

    private String wholeText(Object key) {
        if (key instanceof KeyVariant variant) {
            variant.classes().forEach(this::report);
            return wholeText(variant.key());
        }
        return KeyWriter.write(classes, type, key);
    }

    /** Returns about how many chars a key holds, given its text, which may be shortened. */
    public int length(K key, String text) {
        return text.length() > KEPT_PREFIX ? wholeText(key).length() : text.length();
    }

    /** Returns an immutable stand-in for the key, which is the key itself where that is safe. */
    @SuppressWarnings("unchecked") // Only a cache of any keys gets past the check with a variant.
    public Object identity(K key) {
        if (key != null && key.getClass() == ownIdentityClass) {
            return key;
        }
        check(key);
        if (key instanceof KeyVariant variant) {
            return new Variant(entryOf(identity((K) variant.key())), variant.digest());
        }
        return classes.isOwnIdentity(key.getClass()) ? key : new Text(text(key));
    }

    /** Returns the identity under which a key is written, which all its variants share. */
    public static Object entryOf(Object identity) {
        return identity instanceof Variant variant ? variant.entry() : identity;
    }

    /** Returns the text that a key had when it was given this identity. */
    @SuppressWarnings("unchecked")
    public String textOfIdentity(Object identity) {
        return entryOf(identity) instanceof Text written ? written.text() : text((K) entryOf(identity));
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

    private record Variant(Object entry, String digest) {}
}
