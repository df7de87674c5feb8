package dev.seawall.internal.codec.type;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An instance field of an application's class. One from {@link Classes#readable} can be read and set. */
public record Property(Field field) {
    public String name() {
        return field.getName();
    }

    public boolean isTransient() {
        return Modifier.isTransient(field.getModifiers());
    }

    public @Nullable Object get(Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(this + " has not been opened", e);
        }
    }

    /** Returns null, or the zero of a primitive type. */
    public @Nullable Object defaultValue() {
        return field.getType().isPrimitive() ? Array.get(Array.newInstance(field.getType(), 1), 0) : null;
    }

    public boolean isUnset(@Nullable Object value) {
        return Objects.equals(value, defaultValue());
    }

    public void set(Object owner, @Nullable Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(this + " has not been opened", e);
        }
    }

    @Override
    public String toString() {
        return field.getDeclaringClass().getName() + "." + name();
    }
}
