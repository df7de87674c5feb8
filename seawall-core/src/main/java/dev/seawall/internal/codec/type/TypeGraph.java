package dev.seawall.internal.codec.type;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeSet;

/** The classes that a type declares, through its fields, type arguments and sealed members, and what they look like. */
public final class TypeGraph {
    private final DeclaredType root;
    private final Set<Class<?>> classes = new HashSet<>();
    private final Queue<Class<?>> pending = new ArrayDeque<>();
    private final SortedSet<String> descriptions = new TreeSet<>();

    private TypeGraph(DeclaredType root, Set<Class<?>> others) {
        this.root = root;
        reach(root);
        others.forEach(this::reach);
        while (!pending.isEmpty()) {
            Class<?> type = pending.remove();
            // The fields of the JDK's classes are never written, and differ between JDKs.
            if (type.isEnum() || !Classes.isJdk(type)) {
                descriptions.add(describeIfLinked(type));
            }
        }
    }

    public static TypeGraph of(DeclaredType root) {
        return of(root, Set.of());
    }

    /** Returns the graph of a type and of the classes that may appear in it without being declared. */
    public static TypeGraph of(DeclaredType root, Set<Class<?>> others) {
        return new TypeGraph(root, others);
    }

    public Set<Class<?>> classes() {
        return classes;
    }

    /** Changes with the format, and with anything that could give the same bytes another meaning. */
    public int fingerprint(String format) {
        return Sha256.fingerprint(format + "\n" + root + "\n" + String.join("\n", descriptions));
    }

    /** A library's class may have a field of an optional library that is absent. No value can hold that. */
    private String describeIfLinked(Class<?> type) {
        try {
            return describe(type);
        } catch (LinkageError | TypeNotPresentException absent) {
            return type.getName();
        }
    }

    private String describe(Class<?> type) {
        StringJoiner text = new StringJoiner(" ").add(type.getName());
        if (type.isEnum()) {
            text.add("enum");
            for (Object constant : type.getEnumConstants()) {
                text.add(((Enum<?>) constant).name());
            }
            return text.toString();
        }
        text.add(type.isRecord() ? "record" : Classes.isConcrete(type) ? "class" : "abstract");
        for (Class<?> owner = type; owner != null && !Classes.isJdk(owner); owner = owner.getSuperclass()) {
            describeGenerics(owner, text);
        }
        for (Property property : Classes.properties(type)) {
            if (!property.isTransient()) {
                text.add(property.name() + ":" + mention(property.field().getGenericType()));
            }
        }
        Classes.permitted(type).forEach(member -> text.add("permits:" + mention(member)));
        return text.toString();
    }

    /** These decide what the type variables in fields stand for. */
    private void describeGenerics(Class<?> owner, StringJoiner text) {
        for (TypeVariable<?> variable : owner.getTypeParameters()) {
            text.add("<" + variable.getName() + ":" + mention(variable.getBounds()[0]) + ">");
        }
        if (owner.getGenericSuperclass() instanceof ParameterizedType parent) {
            text.add("extends:" + mention(parent));
        }
        for (Type parent : owner.getGenericInterfaces()) {
            if (DeclaredType.parts(parent).anyMatch(TypeVariable.class::isInstance)) {
                text.add("implements:" + mention(parent));
            }
        }
    }

    private String mention(Type type) {
        reach(type);
        return type.getTypeName();
    }

    private void reach(Type type) {
        DeclaredType.parts(type).forEach(part -> {
            if (part instanceof Class<?> mentioned && classes.add(mentioned)) {
                pending.add(mentioned);
            }
        });
    }

    private void reach(DeclaredType type) {
        reach(type.raw());
        type.arguments().forEach(this::reach);
    }
}
