package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.Property;
import java.lang.reflect.Constructor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record: its components in order. It is restored by its canonical constructor, whose checks therefore hold. */
final class RecordLayout implements Layout {
    private final List<Property> components;
    private final Slot[] slots;
    private final Constructor<?> constructor;

    RecordLayout(DeclaredType type, Schema schema) {
        components = Classes.readable(type.raw());
        slots = components.stream().map(type::typeOf).map(schema::slot).toArray(Slot[]::new);
        constructor = Classes.canonicalConstructor(type.raw());
    }

    @Override
    public void write(Encoder encoder, Object value) {
        int mutableBefore = encoder.mutableParts;
        @Nullable Object[] values = new Object[slots.length];
        for (int i = 0; i < slots.length; i++) {
            values[i] = components.get(i).get(value);
            encoder.write(slots[i], values[i]);
        }
        // A constructor may change a mutable argument in place, so it never gets one of the caller's. The count misses
        // what a serialized part holds, but a value with such a part is read back, which checks the constructor too.
        if (!encoder.doubtsConstructors && !encoder.needsReadBack) {
            encoder.doubtsConstructors = encoder.mutableParts != mutableBefore || !constructorKeeps(values);
        }
    }

    /** A reader runs the constructor a second time, which one that escapes a text or scales a number does not survive. */
    private boolean constructorKeeps(@Nullable Object[] values) {
        Object rebuilt;
        try {
            rebuilt = constructor.newInstance(values);
        } catch (ReflectiveOperationException refused) {
            return false;
        }
        for (int i = 0; i < values.length; i++) {
            Object kept = components.get(i).get(rebuilt);
            if (kept != values[i]
                    && !(kept != null
                            && (slots[i].isPrimitive() || Scalar.isBasic(kept.getClass()))
                            && kept.equals(values[i]))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public Object read(Decoder decoder) {
        @Nullable Object[] arguments = new Object[slots.length];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = decoder.read(slots[i]);
        }
        return ObjectFactory.construct(constructor, arguments);
    }

    @Override
    public List<Slot> slots() {
        return List.of(slots);
    }
}
