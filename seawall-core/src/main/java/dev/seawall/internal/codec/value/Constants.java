package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instances of a class that it keeps in static final fields, or that its supertypes or the class around it do.
 * Callers compare them with {@code ==}, so a copy would not do.
 */
final class Constants {
    private static final ClassValue<Map<String, Object>> BY_NAME = Classes.memoized(type -> {
        Map<String, Object> constants = new TreeMap<>();
        fieldsOf(type).filter(Field::trySetAccessible).forEach(field -> {
            Object constant = new Property(field).get(type);
            if (constant != null && constant.getClass() == type) {
                constants.putIfAbsent(field.getName(), constant);
            }
        });
        return constants;
    });

    private Constants() {}

    /** Tells it without initializing any class. */
    static boolean mayExistOf(Class<?> type) {
        return fieldsOf(type).findAny().isPresent();
    }

    static @Nullable String nameOf(Object value) {
        for (Map.Entry<String, Object> constant : BY_NAME.get(value.getClass()).entrySet()) {
            if (constant.getValue() == value) {
                return constant.getKey();
            }
        }
        return null;
    }

    /** Returns the constant of that name if it still holds what the copy does, and otherwise the copy. */
    static Object resolve(String name, Object copy) {
        Object constant = BY_NAME.get(copy.getClass()).get(name);
        return constant != null && DeepEquals.forData().compare(constant, copy) == null ? constant : copy;
    }

    private static Stream<Field> fieldsOf(Class<?> type) {
        if (Enum.class.isAssignableFrom(type) || type.isArray()) {
            return Stream.empty();
        }
        return Classes.ownHierarchy(type)
                .flatMap(owner ->
                        Stream.concat(Stream.of(owner, owner.getEnclosingClass()), Stream.of(owner.getInterfaces())))
                .filter(holder -> holder != null && !Classes.isJdk(holder))
                .flatMap(holder -> Stream.of(holder.getDeclaredFields()))
                .filter(field -> Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers()))
                .filter(field -> field.getType() == Object.class
                        ? isMarker(type)
                        : field.getType().isAssignableFrom(type));
    }

    /** A static field of type {@code Object} is mostly a lock, but may be what stands for a missing value, as in org.json. */
    private static boolean isMarker(Class<?> type) {
        return type.getEnclosingClass() != null && Classes.properties(type).isEmpty();
    }
}
