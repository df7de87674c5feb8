package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import dev.seawall.internal.codec.value.HibernateObjects;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A place in a key that has a declared type. It works out once how each class is written there. Thread-safe. */
final class KeySlot {
    enum Kind {
        ATOM,
        ARRAY,
        OPTIONAL,
        LIST,
        SET,
        MAP,
        FIELDS,
        HIBERNATE_PROXY
    }

    /**
     * How the instances of one class are written in this slot.
     *
     * @param prefix the class and "=", or nothing if the declared type implies the class
     * @param isOnlyClass whether the declared type admits no other
     * @param slots those of the elements, of the keys and the values, or of the fields
     */
    record Form(Kind kind, String prefix, boolean isOnlyClass, List<KeySlot> slots, List<Property> fields) {}

    private static final Form PROXY = new Form(Kind.HIBERNATE_PROXY, "", false, List.of(), List.of());

    private final DeclaredType type;
    private final Map<DeclaredType, KeySlot> all;
    private final Consumer<Class<?>> onFirstUse;
    private final Map<Class<?>, Form> forms = new ConcurrentHashMap<>();

    /** Takes the slots that the cache's keys share, and a listener for each class that is written by its fields. */
    KeySlot(DeclaredType type, Map<DeclaredType, KeySlot> all, Consumer<Class<?>> onFirstUse) {
        this.type = type;
        this.all = all;
        this.onFirstUse = onFirstUse;
    }

    /** Throws {@link IllegalArgumentException} if the value's class cannot be part of a key. */
    Form formOf(Object value) {
        Form form = forms.get(value.getClass());
        if (form == null) {
            form = HibernateObjects.isEntityProxy(value.getClass()) ? PROXY : inspect(value);
            forms.put(value.getClass(), form);
        }
        return form;
    }

    private Form inspect(Object sample) {
        Class<?> actual = KeyClasses.canonical(sample.getClass());
        DeclaredType own = actual == type.raw() ? type : DeclaredType.of(actual);
        if (Atoms.isAtom(actual)) {
            return form(Kind.ATOM, actual, List.of());
        }
        if (actual.isArray()) {
            return form(Kind.ARRAY, actual, List.of(), own.component());
        }
        if (actual == Optional.class) {
            return form(Kind.OPTIONAL, actual, List.of(), argument(actual, 0));
        }
        if (actual == List.class || actual == Set.class) {
            return form(actual == List.class ? Kind.LIST : Kind.SET, actual, List.of(), argument(Iterable.class, 0));
        }
        if (actual == Map.class) {
            return form(Kind.MAP, actual, List.of(), argument(actual, 0), argument(actual, 1));
        }
        List<Property> fields = KeyClasses.fieldsOf(sample);
        onFirstUse.accept(actual);
        return form(
                Kind.FIELDS, actual, fields, fields.stream().map(own::typeOf).toArray(DeclaredType[]::new));
    }

    private Form form(Kind kind, Class<?> actual, List<Property> fields, DeclaredType... parts) {
        Class<?> declared = type.raw();
        boolean isFinal = Modifier.isFinal(actual.getModifiers()) || actual.isEnum();
        // A string or a list needs no label wherever it fits. An unchecked cast can put one where it does not.
        boolean implied = (actual == String.class || actual == List.class)
                ? declared.isAssignableFrom(actual) || actual.isAssignableFrom(declared)
                : declared.isPrimitive() || actual.isAssignableFrom(declared);
        List<KeySlot> slots = Stream.of(parts)
                .map(part -> all.computeIfAbsent(part, absent -> new KeySlot(part, all, onFirstUse)))
                .toList();
        String prefix = implied ? "" : label(actual) + "=";
        return new Form(kind, prefix, declared.isPrimitive() || (actual == declared && isFinal), slots, fields);
    }

    private DeclaredType argument(Class<?> container, int index) {
        return container.isAssignableFrom(type.raw()) ? type.argument(container, index) : DeclaredType.of(Object.class);
    }

    private static String label(Class<?> type) {
        if (type.isArray()) {
            return label(type.componentType()) + "*";
        }
        boolean wellKnown =
                Classes.isJdk(type) && !type.isEnum() && (Atoms.isAtom(type) || KeyClasses.isContainer(type));
        // A class in the unnamed package must not pass for the JDK's class of that name.
        String name = type.getPackageName().isEmpty() ? "." + type.getName() : type.getName();
        return wellKnown || type == Object.class ? type.getSimpleName() : Atoms.escape(name, KeyWriter.SYNTAX + "*");
    }
}
