package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells whether a value is deeply immutable: from its declared type if that settles it, or else by looking inside. */
final class Immutability {
    private final boolean always;
    private final int maxParts;

    Immutability(DeclaredType type, int maxParts) {
        always = isAlwaysImmutable(type, new HashSet<>());
        this.maxParts = maxParts;
    }

    boolean holdsFor(@Nullable Object value) {
        return always || countParts(value) >= 0;
    }

    /** Returns how many objects an immutable value consists of, or -1 if it is mutable. */
    int countParts(@Nullable Object value) {
        return count(value, 0, 0);
    }

    private static boolean isAlwaysImmutable(DeclaredType type, Set<DeclaredType> assumed) {
        Class<?> raw = type.raw();
        if (Scalar.isImmutable(raw) || !assumed.add(type)) {
            return true;
        }
        if (raw == Optional.class) {
            return isAlwaysImmutable(type.argument(Optional.class, 0), assumed);
        }
        if (raw.isRecord() && !Classes.isJdk(raw)) {
            return Classes.properties(raw).stream().allMatch(part -> isAlwaysImmutable(type.typeOf(part), assumed));
        }
        List<Class<?>> members = Classes.permitted(raw);
        return raw.isInterface()
                && !members.isEmpty()
                && members.stream().allMatch(member -> isAlwaysImmutable(type.narrow(member), assumed));
    }

    /** Gives up where the encoder would, so that a value with much sharing cannot take exponential time. */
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
