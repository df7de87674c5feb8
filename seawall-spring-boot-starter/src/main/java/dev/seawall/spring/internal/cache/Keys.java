package dev.seawall.spring.internal.cache;

import dev.seawall.KeyVariant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ObjectUtils;

/**
 * Turns Spring's untyped keys into the keys of Seawall's caches. Scalars and sequences of them become their {@link KeyText}, so
 * that {@code 1}, {@code 1L} and {@code "1"} stay one key. Any other object is a key by its fields if its {@code equals} compares
 * them all. Otherwise it is a {@link KeyVariant} of the text that Spring gives it.
 *
 * <p>The name and the component of {@link Arguments} are part of the keys in Redis. Do not rename or move them.
 */
public final class Keys {
    /** The arguments of a {@link SimpleKey}. */
    record Arguments(List<@Nullable Object> values) {}

    /**
     * A key under a prefix that the application computes for each call. As a list it has the text {@code [prefix,key]}, with
     * no class name. No key without a prefix has that text, since a list of texts becomes one text. For the same reason,
     * the prefix of a key that is not a text is in a list of its own.
     */
    private static final class Prefixed extends AbstractList<Object> {
        private final String prefix;
        private final Object key;

        Prefixed(String prefix, Object key) {
            this.prefix = prefix;
            this.key = key;
        }

        @Override
        public Object get(int index) {
            if (Objects.checkIndex(index, 2) == 1) {
                return key;
            }
            return key instanceof String ? prefix : List.of(prefix);
        }

        @Override
        public int size() {
            return 2;
        }
    }

    private Keys() {}

    /**
     * Returns the key as a cache's views take it.
     *
     * @param arguments those of a {@link SimpleKey}, if the caller has them at hand
     */
    public static Object toViewKey(
            @Nullable String prefix, Object key, @Nullable Object @Nullable [] arguments, SpringKeyText springsText) {
        if (key instanceof String || key instanceof Long || key instanceof Integer) {
            return prefixed(prefix, key.toString());
        }
        Object parts = key instanceof SimpleKey simple
                ? new Arguments(Arrays.asList(arguments != null ? arguments : SimpleKeys.argumentsOf(simple)))
                : checked(key);
        KeyText writer = new KeyText();
        String text = writer.write(parts, 0);
        if (text != null && writer.mayDifferFromSprings()) {
            springsText.noteDifference();
        }
        if (text != null && !writer.mayOmitDetails()) {
            return prefixed(prefix, text);
        }
        Object normal = text != null ? text : normalizeParts(parts, 0);
        if (text == null && KeyVariant.isNeededFor(normal)) {
            String springs = springsText.of(key);
            return springs == null ? prefixed(prefix, normal) : KeyVariant.of(prefixed(prefix, springs), key);
        }
        springsText.noteDifference();
        KeyDetails details = KeyDetails.of(parts);
        return details == null ? prefixed(prefix, normal) : KeyVariant.of(prefixed(prefix, normal), details);
    }

    public static Object prefixed(@Nullable String prefix, Object key) {
        return prefix == null ? key : new Prefixed(prefix, key);
    }

    /** Returns a key whose value lies beside this one's, and which the same writes reach. A variant has none. */
    public static @Nullable Object besides(Object viewKey) {
        return viewKey instanceof KeyVariant ? null : KeyVariant.of(viewKey, withoutPrefix(viewKey));
    }

    /** Returns what the application's functions get for a key. */
    public static Object withoutPrefix(Object key) {
        if (key instanceof KeyVariant variant) {
            return variant.original() instanceof KeyDetails ? withoutPrefix(variant.key()) : variant.original();
        }
        return key instanceof Prefixed prefixed ? prefixed.key : key;
    }

    /** Returns the key's text, or else the key with each part replaced by its text where it has one. */
    public static Object normalize(Object key) {
        return normalize(checked(key), 0);
    }

    private static Object checked(@Nullable Object key) {
        if (key == null) {
            throw new IllegalArgumentException("The key is null. Check for null before calling the cache.");
        }
        return key;
    }

    private static Object normalize(Object key, int depth) {
        String text = new KeyText().write(key, depth);
        return text != null ? text : normalizeParts(key, depth);
    }

    private static Object normalizeParts(Object key, int depth) {
        if (key instanceof Optional<?> optional) {
            return optional.map(present -> normalize(present, depth + 1));
        }
        if (isSequence(key)) {
            List<@Nullable Object> parts = new ArrayList<>();
            for (Object element : elementsOf(key)) {
                parts.add(element == null ? null : normalize(element, depth + 1));
            }
            if (key instanceof Arguments || key instanceof SimpleKey) {
                return new Arguments(parts);
            }
            return key instanceof Set ? new HashSet<>(parts) : parts;
        }
        if (key instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> normal = new HashMap<>();
            map.forEach((name, value) -> normal.put(
                    name == null ? null : normalize(name, depth + 1),
                    value == null ? null : normalize(value, depth + 1)));
            return normal.size() == map.size() ? normal : map;
        }
        return key;
    }

    static boolean isSequence(Object key) {
        return key instanceof Arguments
                || key instanceof SimpleKey
                || key instanceof Collection
                || (key.getClass().isArray() && !(key instanceof byte[]));
    }

    static Collection<?> elementsOf(Object sequence) {
        if (sequence instanceof Arguments arguments) {
            return arguments.values();
        }
        if (sequence instanceof Collection<?> collection) {
            return collection;
        }
        return Arrays.asList(
                sequence instanceof SimpleKey key ? SimpleKeys.argumentsOf(key) : ObjectUtils.toObjectArray(sequence));
    }
}
