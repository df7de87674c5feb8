package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Immutables;
import dev.seawall.internal.codec.type.Property;
import java.net.URI;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Tells whether a value is deeply immutable: from its declared type if that settles it, or else by looking inside. */
final class Immutability {
    private static final Set<Class<?>> OTHER_SCALARS =
            Set.of(URI.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class);

    private final boolean always;
    private final int maxParts;
    private final Map<Class<?>, List<Property>> components = new ConcurrentHashMap<>();

    Immutability(DeclaredType type, int maxParts) {
        always = isAlwaysImmutable(type, new HashSet<>());
        this.maxParts = maxParts;
    }

    boolean holdsFor(@Nullable Object value) {
        return always || holdsForPart(value);
    }

    boolean holdsForPart(@Nullable Object part) {
        return new Inspection().isImmutable(part, 0);
    }

    static boolean isScalar(Class<?> type) {
        return Immutables.isScalarOrEnum(type) || OTHER_SCALARS.contains(type);
    }

    private static boolean isAlwaysImmutable(DeclaredType type, Set<DeclaredType> assumed) {
        Class<?> raw = type.raw();
        if (isScalar(raw) || !assumed.add(type)) {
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
    private final class Inspection {
        private int parts;

        boolean isImmutable(@Nullable Object value, int depth) {
            if (++parts > maxParts || depth > ValueFormat.MAX_DEPTH) {
                return false;
            }
            if (value == null || isScalar(Classes.nameable(value.getClass()))) {
                return true;
            }
            if (value instanceof Optional<?> optional) {
                return isImmutable(optional.orElse(null), depth + 1);
            }
            if (value instanceof Record) {
                return hasImmutableComponents(value, depth + 1);
            }
            if (value instanceof Collection<?> collection && Container.isImmutable(value.getClass())) {
                return areImmutable(collection, depth + 1);
            }
            return value instanceof Map<?, ?> map
                    && Container.isImmutable(value.getClass())
                    && areImmutable(map.keySet(), depth + 1)
                    && areImmutable(map.values(), depth + 1);
        }

        private boolean areImmutable(Collection<?> values, int depth) {
            for (Object value : values) {
                if (!isImmutable(value, depth)) {
                    return false;
                }
            }
            return true;
        }

        private boolean hasImmutableComponents(Object record, int depth) {
            List<Property> properties = components.get(record.getClass());
            if (properties == null) {
                if (Classes.whyOpaque(record.getClass()).isPresent()) {
                    return false;
                }
                properties = components.computeIfAbsent(record.getClass(), Classes::open);
            }
            for (Property property : properties) {
                if (!isImmutable(property.get(record), depth)) {
                    return false;
                }
            }
            return true;
        }
    }
}
