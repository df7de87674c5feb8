package dev.seawall.internal.codec.type;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** An instance field of an application's class. It can be read and set once {@link Classes#open} has passed. */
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

    public void set(Object owner, @Nullable Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(this + " has not been opened", e);
        }
    }

    public MethodHandle setter() {
        try {
            return MethodHandles.lookup().unreflectSetter(field);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(this + " has not been opened", e);
        }
    }

    @Override
    public String toString() {
        return field.getDeclaringClass().getName() + "." + name();
    }
}
