package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Immutables;
import dev.seawall.internal.codec.type.Property;
import dev.seawall.internal.codec.value.Elements;
import dev.seawall.internal.codec.value.HibernateObjects;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides which classes can be part of a key, and remembers their fields. */
public final class KeyClasses {
    record Field(Property property, DeclaredType type) {}

    private final Map<DeclaredType, List<Field>> fields = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> ownIdentity = new ConcurrentHashMap<>();

    private final Consumer<Class<?>> onFirstUse;

    /** For each class, nothing until its first key has been tried, and then whether it can be a key. */
    private static final ClassValue<AtomicReference<@Nullable Boolean>> VERDICTS =
            Classes.memoized(type -> new AtomicReference<>());

    KeyClasses(Consumer<Class<?>> onFirstUse) {
        this.onFirstUse = onFirstUse;
    }

    /** Returns whether a cache of any keys takes this one, whatever keys it has met before. */
    public static boolean accepts(Object key) {
        try {
            return accepts(key, 0, new AtomicInteger());
        } catch (RuntimeException | LinkageError unreadable) {
            return false;
        }
    }

    private static boolean accepts(@Nullable Object given, int depth, AtomicInteger parts) {
        if (parts.incrementAndGet() > KeyWriter.MAX_PARTS || depth == KeyWriter.MAX_DEPTH) {
            return false;
        }
        if (given == null) {
            return true;
        }
        Object key = HibernateObjects.unproxied(given);
        Class<?> kind = KeyWriter.kindOf(key);
        if (Atoms.isAtom(kind) || (kind.isArray() && kind.componentType().isPrimitive())) {
            return true;
        }
        Predicate<@Nullable Object> accepted = part -> accepts(part, depth + 1, parts);
        if (kind.isArray() || isContainer(kind)) {
            return Elements.of(key).allMatch(accepted);
        }
        if (!hasValueIdentity(key)) {
            return false;
        }
        for (Property property : Classes.readable(kind)) {
            if (!property.isTransient() && !accepted.test(property.get(key))) {
                return false;
            }
        }
        return true;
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
    void check(DeclaredType type) {
        check(type, new HashSet<>());
    }

    private static void check(DeclaredType type, Set<DeclaredType> seen) {
        Class<?> raw = type.raw();
        if (!seen.add(type) || Atoms.isAtom(raw) || java.sql.Date.class == raw || java.sql.Time.class == raw) {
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
            inspect(type).forEach(field -> check(field.type(), seen));
        }
    }

    private static boolean isUnusableJdkClass(Class<?> type) {
        return Classes.isJdk(type)
                && !type.isInterface()
                && !Set.of(Number.class, Enum.class, Record.class).contains(type);
    }

    /** Returns the fields that make up the text of a record or a value class. */
    List<Field> fields(DeclaredType type, Object sample) {
        List<Field> known = fields.get(type);
        if (known == null) {
            known = inspect(type);
            if (!hasGeneratedEquals(type.raw())
                    && !Boolean.TRUE.equals(VERDICTS.get(type.raw()).get())) {
                EqualsProbe.disagreement(sample).ifPresent(reason -> {
                    throw refusal(type.raw(), reason);
                });
            }
            onFirstUse.accept(type.raw());
            fields.put(type, known);
        }
        return known;
    }

    private static List<Field> inspect(DeclaredType type) {
        Class<?> raw = type.raw();
        Classes.whyOpaque(raw).ifPresent(reason -> {
            throw refusal(raw, reason);
        });
        if (Classes.equalsOf(raw).getDeclaringClass() == Object.class) {
            throw refusal(raw, "it has no value identity, since it does not override equals");
        }
        return Classes.open(raw).stream()
                .filter(property -> !property.isTransient())
                .map(property -> new Field(property, type.typeOf(property)))
                .toList();
    }

    private static IllegalArgumentException refusal(Class<?> type, String reason) {
        return new IllegalArgumentException(type.getTypeName() + " cannot be a key or a part of one: " + reason
                + ". Use a string, a number, a UUID, an enum, a java.time value, or a record of these.");
    }

    boolean isOwnIdentity(Class<?> type) {
        Boolean known = ownIdentity.get(type);
        if (known == null) {
            known = isOwnIdentity(DeclaredType.of(Classes.nameable(type)));
            ownIdentity.put(type, known);
        }
        return known;
    }

    /** Whether keys of this type are immutable, and equal exactly if their texts are. */
    static boolean isOwnIdentity(DeclaredType type) {
        return isOwnIdentity(type, new HashSet<>());
    }

    private static boolean isOwnIdentity(DeclaredType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.raw();
        if (Immutables.isScalarOrEnum(raw)) {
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
