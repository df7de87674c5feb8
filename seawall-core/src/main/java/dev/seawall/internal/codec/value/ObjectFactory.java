package dev.seawall.internal.codec.value;

import static java.lang.invoke.MethodType.methodType;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;

/** Takes the instances of one plain class apart, and makes new ones as {@link ObjectLayout} does. */
final class ObjectFactory {
    private final ObjectInstantiator<?> instantiator;
    private final List<Property> fields;

    /** Sets every field from an array. The JIT compiles it as one method, which reflection cannot match. */
    private final MethodHandle filler;

    ObjectFactory(Class<?> type) {
        instantiator = ObjectLayout.instantiatorOf(type);
        fields = Classes.open(type).stream()
                .filter(field -> !field.isTransient())
                .toList();
        filler = fillerOf(0, fields.size());
    }

    List<@Nullable Object> partsOf(Object object) {
        return fields.stream().map(field -> field.get(object)).toList();
    }

    Object cast(@Nullable Object[] parts) {
        Object object = instantiator.newInstance();
        try {
            filler.invokeExact(object, parts);
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
        return object;
    }

    /** By halves, since the JIT inlines only to a certain depth. */
    private MethodHandle fillerOf(int from, int to) {
        if (to - from > 1) {
            int middle = (from + to) / 2;
            return MethodHandles.foldArguments(fillerOf(middle, to), fillerOf(from, middle));
        }
        if (from == to) {
            return MethodHandles.empty(methodType(void.class, Object.class, Object[].class));
        }
        MethodHandle part = MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, from);
        return MethodHandles.filterArguments(
                fields.get(from).setter().asType(methodType(void.class, Object.class, Object.class)), 1, part);
    }
}
