package dev.seawall.internal.codec.value;

import static java.lang.invoke.MethodType.methodType;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies the stored fields of one class. The JIT compiles its handle as one method, which reflection cannot match. */
final class FieldCopier {
    /** The copy, the prototype, the parts for {@link #references}, and the copy's shared parts. */
    private static final MethodType COPY =
            methodType(void.class, Object.class, Object.class, Object[].class, Object[].class);

    private static final ClassValue<FieldCopier> SHARED = Classes.memoized(FieldCopier::new);

    /** The fields that may hold something mutable. */
    final List<Property> references;

    private final MethodHandle handle;

    /** The caches of one type share it. One of the JDK's classes would keep it, and this class's loader, for ever. */
    static FieldCopier of(Class<?> type) {
        return Classes.isJdk(type) ? new FieldCopier(type) : SHARED.get(type);
    }

    private FieldCopier(Class<?> type) {
        references = Classes.stored(type).stream()
                .filter(field -> !Scalar.isBasic(field.field().getType()))
                .toList();
        try {
            handle = handleOf(Classes.stored(type));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The fields of " + type + " have been opened", e);
        }
    }

    /** Takes the scalars from the prototype, and makes each reference from its part of a {@link Template}. */
    void copy(Object copy, Object prototype, @Nullable Object[] parts, @Nullable Object[] shared) {
        try {
            handle.invokeExact(copy, prototype, parts, shared);
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Joins the fields by halves, since the JIT inlines only to a certain depth. */
    private MethodHandle handleOf(List<Property> fields) throws ReflectiveOperationException {
        int half = fields.size() / 2;
        if (half > 0) {
            return MethodHandles.foldArguments(
                    handleOf(fields.subList(half, fields.size())), handleOf(fields.subList(0, half)));
        }
        if (fields.isEmpty()) {
            return MethodHandles.empty(COPY);
        }
        MethodHandle setter =
                MethodHandles.lookup().unreflectSetter(fields.get(0).field());
        int index = references.indexOf(fields.get(0));
        if (index < 0) {
            MethodHandle scalar = MethodHandles.filterArguments(
                    setter,
                    1,
                    MethodHandles.lookup().unreflectGetter(fields.get(0).field()));
            return MethodHandles.dropArguments(scalar, 2, Object[].class, Object[].class)
                    .asType(COPY);
        }
        MethodHandle copy = MethodHandles.lookup()
                .findStatic(Template.class, "copy", methodType(Object.class, Object.class, Object[].class));
        MethodHandle part = MethodHandles.filterArguments(
                copy, 0, MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, index));
        return MethodHandles.dropArguments(
                MethodHandles.collectArguments(setter.asType(COPY.dropParameterTypes(2, 4)), 1, part), 1, Object.class);
    }
}
