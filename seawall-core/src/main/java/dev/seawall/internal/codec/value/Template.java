package dev.seawall.internal.codec.value;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/**
 * Returns what decoding a value's bytes would, in a fraction of the time, because all copies share the immutable parts.
 *
 * @param root a {@link Part}, as is each mutable object within it. Anything else stands for itself.
 * @param sharedParts how many parts are reached more than once
 * @param weight an estimate of the heap that it takes, in bytes
 */
record Template(Object root, int sharedParts, long weight) {
    static final Object[] NONE = {};

    /** Makes one part of a copy, given the shared parts that this copy has so far. */
    interface Recipe {
        Object make(Part part, @Nullable Object[] shared);
    }

    /** One mutable object. It is a class, since a failing test for an interface is slow. */
    static final class Part {
        final int order;

        /** Its index among the shared parts, or -1. */
        int number = -1;

        @Nullable
        Recipe recipe;

        Part(int order) {
            this.order = order;
        }

        private Object remember(Object copy, @Nullable Object[] shared) {
            if (number >= 0) {
                shared[number] = copy;
            }
            return copy;
        }
    }

    @Nullable
    Object copy() {
        return copy(root, sharedParts == 0 ? NONE : new Object[sharedParts]);
    }

    static @Nullable Object copy(@Nullable Object original, @Nullable Object[] shared) {
        if (!(original instanceof Part part)) {
            return original;
        }
        Object known = part.number < 0 ? null : shared[part.number];
        return known != null ? known : Objects.requireNonNull(part.recipe).make(part, shared);
    }

    static Recipe ofObject(
            ObjectInstantiator<?> instantiator, FieldCopier fields, Object prototype, @Nullable Object[] parts) {
        return (part, shared) -> {
            Object copy = part.remember(instantiator.newInstance(), shared);
            fields.copy(copy, prototype, parts, shared);
            return copy;
        };
    }

    static Recipe ofArrayList(@Nullable Object[] elements) {
        if (Stream.of(elements).noneMatch(Part.class::isInstance)) {
            ArrayList<@Nullable Object> list = new ArrayList<>(Arrays.asList(elements));
            return (part, shared) -> part.remember(new ArrayList<>(list), shared);
        }
        return (part, shared) -> {
            List<@Nullable Object> copy = new ArrayList<>(elements.length);
            part.remember(copy, shared);
            for (Object element : elements) {
                copy.add(copy(element, shared));
            }
            return copy;
        };
    }

    /** Takes a recipe for a clone of a list or a map whose elements are parts, and copies those too. */
    static Recipe withElements(Recipe clone) {
        return (part, shared) -> replaceElements(clone.make(part, shared), element -> copy(element, shared));
    }

    static Recipe ofLeaf(Supplier<Object> clones) {
        return (part, shared) -> part.remember(clones.get(), shared);
    }

    static Recipe ofPrimitiveArray(Object array) {
        return ofLeaf(() -> {
            Object copy = Array.newInstance(array.getClass().componentType(), Array.getLength(array));
            System.arraycopy(array, 0, copy, 0, Array.getLength(array));
            return copy;
        });
    }

    static Recipe ofArray(Class<?> component, @Nullable Object[] elements) {
        return (part, shared) -> {
            Object copy = part.remember(Array.newInstance(component, elements.length), shared);
            Arrays.setAll((Object[]) copy, i -> copy(elements[i], shared));
            return copy;
        };
    }

    /** For what is built from finished parts, which therefore cannot lead back to it. */
    static Recipe ofParts(@Nullable Object[] parts, Function<Object[], Object> builder) {
        return (part, shared) -> {
            Object[] copies = new Object[parts.length];
            for (int i = 0; i < parts.length; i++) {
                copies[i] = copy(parts[i], shared);
            }
            return part.remember(builder.apply(copies), shared);
        };
    }

    /** Replaces each element of an {@code ArrayList}, or each value of a map. */
    @SuppressWarnings("unchecked")
    static Object replaceElements(Object container, UnaryOperator<@Nullable Object> replacement) {
        if (container instanceof ArrayList<?> list) {
            ((List<@Nullable Object>) list).replaceAll(replacement);
        } else {
            ((Map<?, @Nullable Object>) container).replaceAll((key, value) -> replacement.apply(value));
        }
        return container;
    }
}
