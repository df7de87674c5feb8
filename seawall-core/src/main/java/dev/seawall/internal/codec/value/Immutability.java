package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a value is immutable throughout.
 *
 * @param maxParts where it gives up, as the encoder would, so that a value with much sharing cannot take exponential time
 */
record Immutability(int maxParts) {
    boolean isImmutable(@Nullable Object value) {
        return count(value, 0, 0) >= 0;
    }

    /** Returns how many objects have been passed, or -1 once one is mutable. */
    private int count(@Nullable Object value, int depth, int before) {
        int parts = before < 0 || before == maxParts || depth > ValueFormat.MAX_DEPTH ? -1 : before + 1;
        if (parts < 0
                || value == null
                || value instanceof String
                || Scalar.isImmutable(Classes.nameable(value.getClass()))) {
            return parts;
        }
        Class<?> type = value.getClass();
        if (value instanceof Record && !Classes.hasClosedState(type)) {
            for (Property component : Classes.readable(type)) {
                parts = count(component.get(value), depth + 1, parts);
            }
        } else if (value instanceof Optional || (Container.isImmutable(type) && Elements.isCollectionOrMap(type))) {
            for (Object element : Elements.toArray(value)) {
                parts = count(element, depth + 1, parts);
            }
        } else {
            return -1;
        }
        return parts;
    }
}
