package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisStd;

/**
 * Tests a class's {@code equals} on altered copies of one key. If it ignores a field that is in the text, an
 * invalidation can miss an equal key; if it uses a field that is not, two keys collide.
 */
final class EqualsProbe {
    private EqualsProbe() {}

    /** Says how {@code equals} departs from the class's non-transient fields, if this key shows it. */
    static Optional<String> disagreement(Object key) {
        List<Property> properties = Classes.readable(key.getClass());
        if (!key.getClass().isRecord() && !equal(key, copy(key, properties))) {
            return Optional.of("it has no value identity, since a key does not equal a copy of itself");
        }
        for (Property property : properties) {
            Object value = property.get(key);
            Object other = otherThan(value, property);
            boolean cachedHash = property.isTransient() && property.field().getType() == int.class;
            if (cachedHash || Objects.equals(value, other)) {
                continue;
            }
            Object altered = alter(key, properties, property, other);
            if (altered == null) {
                continue;
            }
            boolean ignored = equal(key, altered);
            if (ignored && !property.isTransient()) {
                return Optional.of("its equals ignores the field " + property.name() + ", which is not transient");
            }
            if (!ignored && property.isTransient()) {
                return Optional.of("its equals depends on the transient field " + property.name());
            }
        }
        return Optional.empty();
    }

    /** Also tries a copy with no null in it, so that the answer does not depend on which key a node meets first. */
    static boolean agreesForEveryKey(Object key) {
        if (disagreement(key).isPresent()) {
            return false;
        }
        List<Property> properties = Classes.readable(key.getClass());
        Object full = key;
        for (Property property : properties) {
            Object filler = property.get(full) == null
                    ? Placeholders.of(property.field().getType())
                    : null;
            Object filled = filler == null ? null : alter(full, properties, property, filler);
            // An equals that looks inside the filler fails on it, and so has shown that it reads the field.
            if (filled != null && (key.getClass().isRecord() || equal(filled, copy(filled, properties)))) {
                full = filled;
            }
        }
        return disagreement(full).isEmpty();
    }

    /** Returns a copy with one field changed, or null if a record's constructor refuses or undoes the change. */
    private static @Nullable Object alter(
            Object key, List<Property> properties, Property changed, @Nullable Object value) {
        if (!key.getClass().isRecord()) {
            Object copy = copy(key, properties);
            changed.set(copy, value);
            return copy;
        }
        Object[] arguments = properties.stream()
                .map(each -> each.equals(changed) ? value : each.get(key))
                .toArray();
        try {
            Object copy = Classes.canonicalConstructor(key.getClass()).newInstance(arguments);
            return Objects.equals(changed.get(copy), value) ? copy : null;
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    private static Object copy(Object key, List<Property> properties) {
        Object copy = new ObjenesisStd(false).newInstance(key.getClass());
        properties.forEach(property -> property.set(copy, property.get(key)));
        return copy;
    }

    private static @Nullable Object otherThan(@Nullable Object value, Property field) {
        Class<?> type = field.field().getType();
        if (!type.isPrimitive()) {
            return value == null && type == String.class ? "other" : null;
        }
        if (!field.isUnset(value)) {
            return field.defaultValue();
        }
        if (type == boolean.class) {
            return true;
        }
        // Reflection widens a byte to every other number.
        return type == char.class ? (Object) 'x' : (Object) (byte) 1;
    }

    private static boolean equal(Object key, Object other) {
        try {
            return key.equals(other);
        } catch (RuntimeException e) {
            // It tripped over the altered field, so it reads that field.
            return false;
        }
    }
}
