package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import dev.seawall.internal.codec.value.Elements;
import dev.seawall.internal.codec.value.HibernateObjects;
import dev.seawall.internal.codec.value.Scalar;
import java.lang.reflect.Modifier;
import java.sql.Time;
import java.util.Date;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which classes can be part of a key. */
public final class KeyClasses {
    private static final ClassValue<Class<?>> CANONICAL = Classes.memoized(actual -> {
        Class<?> type = Classes.nameable(actual);
        if (type == java.sql.Date.class || type == Time.class) {
            return Date.class;
        }
        return Stream.<Class<?>>of(List.class, Set.class, Map.class)
                .filter(container -> container.isAssignableFrom(type) && !type.isRecord() && !type.isEnum())
                .findFirst()
                .orElse(type);
    });

    /** For each class, nothing until its first key has been tried, and then whether it can be a key. */
    private static final ClassValue<AtomicReference<@Nullable Boolean>> VERDICTS =
            Classes.memoized(type -> new AtomicReference<>());

    private KeyClasses() {}

    /** Returns one class for all whose instances can be equal to each other, such as {@code List} for every list. */
    static Class<?> canonical(Class<?> type) {
        return CANONICAL.get(type);
    }

    /** Returns whether a cache of any keys takes this one, whatever keys it has met before. */
    public static boolean accepts(Object key) {
        try {
            return partsLeftAfter(key, 0, KeyWriter.MAX_PARTS) >= 0;
        } catch (RuntimeException | LinkageError unreadable) {
            return false;
        }
    }

    /** Counts down the parts that a key may have. Returns a negative number if it has more, or one that is refused. */
    private static int partsLeftAfter(@Nullable Object given, int depth, int allowed) {
        int left = depth == KeyWriter.MAX_DEPTH ? -1 : allowed - 1;
        if (left < 0 || given == null || given instanceof String || given instanceof Long) {
            return left;
        }
        Object key = HibernateObjects.unproxied(given);
        Class<?> type = canonical(key.getClass());
        if (Atoms.isAtom(type) || (type.isArray() && type.componentType().isPrimitive())) {
            return left;
        }
        if (type.isArray() || isContainer(type)) {
            Iterator<?> elements = type == List.class
                    ? ((List<?>) key).iterator()
                    : Elements.of(key).iterator();
            while (left >= 0 && elements.hasNext()) {
                left = partsLeftAfter(elements.next(), depth + 1, left);
            }
            return left;
        }
        if (!hasValueIdentity(key)) {
            return -1;
        }
        for (Property field : Classes.stored(type)) {
            left = partsLeftAfter(field.get(key), depth + 1, left);
        }
        return left;
    }

    private static boolean hasValueIdentity(Object key) {
        Class<?> type = key.getClass();
        AtomicReference<@Nullable Boolean> verdict = VERDICTS.get(type);
        Boolean known = verdict.get();
        if (known == null) {
            known = Classes.whyOpaque(type).isEmpty()
                    && Classes.equalsOf(type).getDeclaringClass() != Object.class
                    && (hasGeneratedEquals(type) || EqualsProbe.agreesForEveryKey(key));
            verdict.set(known);
        }
        return known;
    }

    static boolean isContainer(Class<?> kind) {
        return kind == List.class || kind == Set.class || kind == Map.class || kind == Optional.class;
    }

    /** Refuses a type if it, or a part of it, can never be a key. What is left open is checked with each key. */
    static void check(DeclaredType type) {
        check(type, new HashSet<>());
    }

    private static void check(DeclaredType type, Set<DeclaredType> seen) {
        Class<?> raw = type.raw();
        if (!seen.add(type) || Atoms.isAtom(raw) || canonical(raw) == Date.class) {
            return;
        }
        if (raw.isArray()) {
            check(type.component(), seen);
        } else if (raw == Optional.class) {
            check(type.argument(Optional.class, 0), seen);
        } else if (List.class.isAssignableFrom(raw) || Set.class.isAssignableFrom(raw)) {
            check(type.argument(Iterable.class, 0), seen);
        } else if (Map.class.isAssignableFrom(raw)) {
            check(type.argument(Map.class, 0), seen);
            check(type.argument(Map.class, 1), seen);
        } else if (Classes.isConcrete(raw) ? raw != Object.class : isUnusableJdkClass(raw)) {
            fieldsOfClass(raw).forEach(field -> check(type.typeOf(field), seen));
        }
    }

    private static boolean isUnusableJdkClass(Class<?> type) {
        return Classes.isJdk(type)
                && !type.isInterface()
                && !Set.of(Number.class, Enum.class, Record.class).contains(type);
    }

    /** Returns the fields that make up the text of a record or a value class. */
    static List<Property> fieldsOf(Object sample) {
        Class<?> type = sample.getClass();
        List<Property> fields = fieldsOfClass(type);
        if (!hasGeneratedEquals(type) && !Boolean.TRUE.equals(VERDICTS.get(type).get())) {
            EqualsProbe.disagreement(sample).ifPresent(reason -> {
                throw refusal(type, reason);
            });
        }
        return fields;
    }

    private static List<Property> fieldsOfClass(Class<?> raw) {
        Classes.whyOpaque(raw).ifPresent(reason -> {
            throw refusal(raw, reason);
        });
        if (Classes.equalsOf(raw).getDeclaringClass() == Object.class) {
            throw refusal(raw, "it has no value identity, since it does not override equals");
        }
        return Classes.stored(raw);
    }

    private static IllegalArgumentException refusal(Class<?> type, String reason) {
        return new IllegalArgumentException(type.getTypeName() + " cannot be a key or a part of one: " + reason
                + ". Use a string, a number, a UUID, an enum, a java.time value, or a record of these.");
    }

    /** Whether keys of this type are immutable, and equal exactly if their texts are. */
    static boolean isOwnIdentity(DeclaredType type) {
        return isOwnIdentity(type, new HashSet<>());
    }

    private static boolean isOwnIdentity(DeclaredType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.raw();
        if (Scalar.isBasic(raw)) {
            return true;
        }
        // A recursive record could be deep enough for its equals to overflow the stack.
        if (!hasGeneratedEquals(raw) || !enclosing.add(raw)) {
            return false;
        }
        boolean own = Classes.properties(raw).stream().allMatch(part -> isOwnIdentity(type.typeOf(part), enclosing));
        enclosing.remove(raw);
        return own;
    }

    /** The compiler's is final, and one that is written by hand has no reason to be. */
    private static boolean hasGeneratedEquals(Class<?> type) {
        return type.isRecord() && Modifier.isFinal(Classes.equalsOf(type).getModifiers());
    }
}
