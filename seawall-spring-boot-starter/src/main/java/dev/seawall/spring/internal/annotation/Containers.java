package dev.seawall.spring.internal.annotation;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;

/** Reads and makes the collections and arrays that methods take and return. */
final class Containers {
    private Containers() {}

    /** An array of bytes or characters is one value. */
    static boolean isContainer(Class<?> type) {
        return type.isArray()
                ? type != byte[].class && type != char[].class
                : type == Iterable.class || Collection.class.isAssignableFrom(type);
    }

    static boolean canCreate(Class<?> type) {
        return isContainer(type)
                && (type.isArray()
                        || type.isAssignableFrom(ArrayList.class)
                        || type.isAssignableFrom(LinkedHashSet.class));
    }

    static ResolvableType elementTypeOf(ResolvableType container) {
        return container.isArray()
                ? container.getComponentType()
                : container.as(Iterable.class).getGeneric(0);
    }

    /** Returns a copy of the elements, or null if the value is neither iterable nor an array. */
    static @Nullable List<@Nullable Object> elementsOf(@Nullable Object value) {
        if (value instanceof Iterable<?> elements) {
            List<@Nullable Object> copy = new ArrayList<>();
            elements.forEach(copy::add);
            return copy;
        }
        return ObjectUtils.isArray(value) ? new ArrayList<>(Arrays.asList(ObjectUtils.toObjectArray(value))) : null;
    }

    /** Returns a new, modifiable container that keeps the elements' order. */
    static Object create(Class<?> type, Collection<? extends @Nullable Object> elements) {
        if (!type.isArray()) {
            return type.isAssignableFrom(ArrayList.class) ? new ArrayList<>(elements) : new LinkedHashSet<>(elements);
        }
        Object array = Array.newInstance(type.getComponentType(), elements.size());
        int index = 0;
        for (Object element : elements) {
            Array.set(array, index++, element);
        }
        return array;
    }
}
