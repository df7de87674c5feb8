package dev.seawall.internal.codec.key;

import dev.seawall.KeyVariant;
import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Sha256;
import dev.seawall.internal.codec.type.TypeGraph;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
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

    /** Up to this length an identity holds the whole text, so that a local hit computes no SHA-256. */
    private static final int MAX_IDENTITY_LENGTH = 1024;

    private final DeclaredType type;
    private final Class<?> keyClass;
    private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();
    private final KeySlot root;
    private final Map<Class<?>, Boolean> ownIdentities = new ConcurrentHashMap<>();
    private volatile ObjIntConsumer<String> shapes = (name, fingerprint) -> {};

    /** The class of most keys, if those are their own identities. */
    private final @Nullable Class<?> ownIdentityClass;

    private KeyFormat(DeclaredType type) {
        this.type = type;
        keyClass = type.boxed();
        KeyClasses.check(type);
        root = new KeySlot(type, new ConcurrentHashMap<>(), this::report);
        Class<?> usual = keyClass == Object.class ? String.class : null;
        ownIdentityClass = KeyClasses.isOwnIdentity(type) ? keyClass : usual;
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
        return Sha256.fingerprint(fields);
    }

    /** Returns at most 128 well-formed chars, possibly none, with no brace, space or control character. */
    public String text(K key) {
        return shorten(wholeText(check(key)), MAX_LENGTH);
    }

    /** Returns the text of a record whose fields have these texts, for a caller that lacks its class. */
    public static String textOfFields(List<String> fields) {
        String list = of(Object.class).wholeText(fields);
        return shorten(list.substring(1, list.length() - 1), MAX_LENGTH);
    }

    private String wholeText(Object key) {
        if (key instanceof KeyVariant variant) {
            variant.classes().forEach(this::report);
            return wholeText(variant.key());
        }
        return KeyWriter.write(root, key);
    }

    /** Returns an immutable substitute for the key, which is the key itself where that is safe. */
    public Object identity(K key) {
        return key != null && key.getClass() == ownIdentityClass ? key : identityOfAny(key);
    }

    private Object identityOfAny(@Nullable Object given) {
        Object key = check(given);
        if (key instanceof KeyVariant variant) {
            return new Variant(entryOf(identityOfAny(variant.key())), variant.digest());
        }
        Boolean isOwn = ownIdentities.get(key.getClass());
        if (isOwn == null) {
            isOwn = KeyClasses.isOwnIdentity(DeclaredType.of(Classes.nameable(key.getClass())));
            ownIdentities.put(key.getClass(), isOwn);
        }
        return isOwn ? key : new Text(shorten(wholeText(key), MAX_IDENTITY_LENGTH));
    }

    /** Returns the identity under which a key is written, which all its variants share. */
    public static Object entryOf(Object identity) {
        return identity instanceof Variant variant ? variant.entry() : identity;
    }

    /** Returns the text that a key had when it was given this identity. */
    public String textOfIdentity(Object identity) {
        Object entry = entryOf(identity);
        return shorten(entry instanceof Text written ? written.text() : wholeText(entry), MAX_LENGTH);
    }

    private Object check(@Nullable Object key) {
        if (key == null) {
            throw new IllegalArgumentException("The key is null. Check for null before calling the cache.");
        }
        if (!keyClass.isInstance(key)) {
            throw new IllegalArgumentException("The key is a " + key.getClass().getTypeName()
                    + ", but the cache was declared with keys of type " + type + ". Convert the key.");
        }
        return key;
    }

    /** No other text has a bare '#'. */
    private static String shorten(String text, int maxLength) {
        if (text.length() <= maxLength) {
            return text;
        }
        int end = Character.isHighSurrogate(text.charAt(KEPT_PREFIX - 1)) ? KEPT_PREFIX - 1 : KEPT_PREFIX;
        return text.substring(0, end) + '#' + Sha256.base64(text);
    }

    private record Text(String text) {}

    private record Variant(Object entry, String digest) {}
}
