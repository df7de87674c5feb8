package dev.seawall.internal.codec.key;

import static java.util.stream.Collectors.joining;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.value.HibernateObjects;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.sql.Time;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one key in this grammar. Given the declared type a text has one reading, so distinct keys never collide.
 *
 * <pre>
 * part = "~" | [class "="] (atom | "''" | "(" parts ")" | "[" parts "]")
 * </pre>
 *
 * The class is left out if it is the declared one, or if the part is a string or a list.
 */
final class KeyWriter {
    private static final String SYNTAX = ",()[]='~";
    static final int MAX_DEPTH = 32;
    static final int MAX_PARTS = 1_000_000;

    private final KeyClasses classes;
    private int depth;
    private int parts;

    private KeyWriter(KeyClasses classes) {
        this.classes = classes;
    }

    static String write(KeyClasses classes, DeclaredType type, Object given) {
        Object key = HibernateObjects.unproxied(given);
        Class<?> kind = kindOf(key);
        boolean onlyKind = type.raw().isPrimitive() || (kind == type.raw() && isClosed(kind));
        // With nothing to tell it from, the outermost part needs no syntax.
        if (onlyKind && Atoms.isAtom(kind)) {
            return Atoms.escape(Atoms.text(key), "");
        }
        String text = new KeyWriter(classes).part(type, key);
        return onlyKind && text.startsWith("(") ? text.substring(1, text.length() - 1) : text;
    }

    private static boolean isClosed(Class<?> kind) {
        return Modifier.isFinal(kind.getModifiers()) || kind.isEnum();
    }

    /** Returns one class for all that can be equal to each other. */
    static Class<?> kindOf(Object value) {
        Class<?> type = Classes.nameable(value.getClass());
        if (Atoms.isAtom(type) || type.isRecord()) {
            return type;
        }
        if (type == java.sql.Date.class || type == Time.class) {
            return Date.class;
        }
        if (value instanceof List) {
            return List.class;
        }
        if (value instanceof Set) {
            return Set.class;
        }
        return value instanceof Map ? Map.class : type;
    }

    private String part(DeclaredType type, @Nullable Object given) {
        if (++parts > MAX_PARTS || depth == MAX_DEPTH) {
            throw new IllegalArgumentException("The key has more than " + MAX_PARTS + " parts or " + MAX_DEPTH
                    + " levels, or contains itself. Use an id as the key.");
        }
        if (given == null) {
            return "~";
        }
        Object value = HibernateObjects.unproxied(given);
        Class<?> kind = kindOf(value);
        depth++;
        String body = body(type, kind, value);
        depth--;
        return isImplied(type.raw(), kind) ? body : label(kind) + "=" + body;
    }

    private static boolean isImplied(Class<?> declared, Class<?> kind) {
        if (kind == String.class || kind == List.class) {
            // Checked, because unchecked casts can put a string where a number was declared.
            return declared.isAssignableFrom(kind) || kind.isAssignableFrom(declared);
        }
        return declared.isPrimitive() || kind.isAssignableFrom(declared);
    }

    private static String label(Class<?> kind) {
        if (kind.isArray()) {
            return label(kind.componentType()) + "*";
        }
        boolean wellKnown =
                Classes.isJdk(kind) && !kind.isEnum() && (Atoms.isAtom(kind) || KeyClasses.isContainer(kind));
        return wellKnown || kind == Object.class
                ? kind.getSimpleName()
                : Atoms.escape(qualifiedName(kind), SYNTAX + "*");
    }

    /** A class in the unnamed package must not pass for the JDK's class of that name. */
    private static String qualifiedName(Class<?> kind) {
        return kind.getPackageName().isEmpty() ? "." + kind.getName() : kind.getName();
    }

    private String body(DeclaredType type, Class<?> kind, Object value) {
        if (Atoms.isAtom(kind)) {
            String text = Atoms.escape(Atoms.text(value), SYNTAX);
            return text.isEmpty() ? "''" : text;
        }
        if (kind.isArray()) {
            DeclaredType component = (kind == type.raw() ? type : DeclaredType.of(kind)).component();
            return list(IntStream.range(0, Array.getLength(value)).mapToObj(i -> part(component, Array.get(value, i))));
        }
        if (value instanceof Optional<?> optional) {
            DeclaredType element = argument(type, Optional.class, 0);
            return list(optional.stream().map(present -> part(element, present)));
        }
        if (kind == List.class || kind == Set.class) {
            DeclaredType element = argument(type, Iterable.class, 0);
            Stream<String> elements = ((Collection<?>) value).stream().map(each -> part(element, each));
            return list(kind == Set.class ? elements.sorted() : elements);
        }
        if (kind == Map.class) {
            DeclaredType keys = argument(type, Map.class, 0);
            DeclaredType values = argument(type, Map.class, 1);
            return list(((Map<?, ?>) value)
                    .entrySet().stream()
                            .map(entry -> "(" + part(keys, entry.getKey()) + "," + part(values, entry.getValue()) + ")")
                            .sorted());
        }
        StringJoiner fields = new StringJoiner(",", "(", ")");
        for (KeyClasses.Field field : classes.fields(kind == type.raw() ? type : DeclaredType.of(kind), value)) {
            fields.add(part(field.type(), field.property().get(value)));
        }
        return fields.toString();
    }

    private static DeclaredType argument(DeclaredType type, Class<?> container, int index) {
        return container.isAssignableFrom(type.raw()) ? type.argument(container, index) : DeclaredType.of(Object.class);
    }

    private static String list(Stream<String> elements) {
        return elements.collect(joining(",", "[", "]"));
    }
}
