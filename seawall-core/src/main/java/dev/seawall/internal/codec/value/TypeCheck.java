package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.TypeVariable;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a value is of its declared type, type arguments included. The compact format sees to that as it reads,
 * but serialization knows only classes, and would put anything into a {@code List<Order>}. Thread-safe.
 */
final class TypeCheck {
    private record Field(Property property, TypeCheck check) {}

    /** What the instances of one class hold: elements, or keys and values in turn, and fields. */
    private record Parts(List<TypeCheck> elements, List<Field> fields) {}

    private record Visit(TypeCheck check, Object value) {}

    private static final List<Class<?>> CONTAINERS =
            List.of(Collection.class, Map.class, Map.Entry.class, Optional.class, AtomicReference.class);

    private final DeclaredType type;
    private final Class<?> boxed;
    private final Map<DeclaredType, TypeCheck> all;
    private final Map<Class<?>, Parts> parts = new ConcurrentHashMap<>();

    TypeCheck(DeclaredType type) {
        this(type, new ConcurrentHashMap<>());
    }

    private TypeCheck(DeclaredType type, Map<DeclaredType, TypeCheck> all) {
        this.type = type;
        this.all = all;
        boxed = type.boxed();
    }

    boolean matches(Object value) {
        return new Walk().run(this, value);
    }

    private TypeCheck of(DeclaredType other) {
        return all.computeIfAbsent(other, absent -> new TypeCheck(absent, all));
    }

    private Parts partsOf(Class<?> actual) {
        if (actual.isArray()) {
            DeclaredType array = type.raw().isArray() ? type : DeclaredType.of(actual);
            return new Parts(
                    actual.componentType().isPrimitive() ? List.of() : List.of(of(array.component())), List.of());
        }
        DeclaredType narrowed = type.raw().isPrimitive() ? type : type.narrow(actual);
        for (Class<?> container : CONTAINERS) {
            if (container.isAssignableFrom(actual)) {
                // The declared type may know arguments that a subclass passes on in another form.
                DeclaredType known = container.isAssignableFrom(type.raw()) ? type : narrowed;
                List<TypeCheck> elements = IntStream.range(0, container.getTypeParameters().length)
                        .mapToObj(index -> of(known.argument(container, index)))
                        .toList();
                // A class that is rebuilt from a replacement has set its own fields.
                return new Parts(
                        elements, fieldsOf(narrowed, field -> !field.isTransient() && !SerialHooks.replaces(actual)));
            }
        }
        // A transient field matters where a class's hooks keep its contents there.
        return new Parts(
                List.of(),
                fieldsOf(
                        narrowed,
                        field -> !field.isTransient()
                                || DeclaredType.parts(field.field().getGenericType())
                                        .anyMatch(TypeVariable.class::isInstance)));
    }

    private List<Field> fieldsOf(DeclaredType owner, Predicate<Property> counts) {
        return Classes.readable(owner.raw()).stream()
                .filter(field -> !field.field().isSynthetic()
                        && !Scalar.isBasic(field.field().getType()))
                .filter(field -> !Enum.class.isAssignableFrom(owner.raw()))
                .filter(counts)
                .map(field -> new Field(field, of(owner.typeOf(field))))
                .toList();
    }

    /** Uses no recursion, since a library's linked list is as deep as it is long. */
    private static final class Walk {
        private final Deque<Visit> pending = new ArrayDeque<>();
        private final Map<TypeCheck, Set<Object>> seen = new HashMap<>();
        private boolean matches = true;

        boolean run(TypeCheck root, Object value) {
            offer(root, value);
            while (matches && !pending.isEmpty()) {
                Visit visit = pending.pop();
                Object object = visit.value();
                Parts inside = visit.check().parts.computeIfAbsent(object.getClass(), visit.check()::partsOf);
                if (!inside.elements().isEmpty()) {
                    Object[] elements = Elements.toArray(object);
                    for (int i = 0; i < elements.length; i++) {
                        offer(inside.elements().get(i % inside.elements().size()), elements[i]);
                    }
                }
                inside.fields()
                        .forEach(field -> offer(field.check(), field.property().get(object)));
            }
            return matches;
        }

        private void offer(TypeCheck check, @Nullable Object given) {
            Object value = given == null ? null : HibernateObjects.ifLoaded(given);
            if (value == null) {
                return;
            }
            matches &= check.boxed.isInstance(value);
            if (!Scalar.BASIC.contains(value.getClass())
                    && seen.computeIfAbsent(check, first -> Collections.newSetFromMap(new IdentityHashMap<>()))
                            .add(given)) {
                pending.push(new Visit(check, value));
            }
        }
    }
}
