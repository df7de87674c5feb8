package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.type.Classes;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.Calendar;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisStd;

/** Makes an object of any type to put into a field that is null. Its contents mean nothing. */
final class Placeholders {
    private Placeholders() {}

    /** Returns null if the type can have none. */
    static @Nullable Object of(Class<?> type) {
        if (type.isAssignableFrom(String.class)) {
            return "other";
        }
        if (type == Number.class) {
            return 1;
        }
        if (type == Calendar.class) {
            return new Calendar.Builder().setInstant(0).build();
        }
        if (type == Class.class) {
            return Object.class;
        }
        if (type.isArray()) {
            return Array.newInstance(type.componentType(), 1);
        }
        if (type.isEnum()) {
            return Stream.of(type.getEnumConstants()).findFirst().orElse(null);
        }
        if (type.isSealed() && !Classes.isConcrete(type)) {
            return Classes.permitted(type).stream()
                    .findFirst()
                    .map(Placeholders::of)
                    .orElse(null);
        }
        if (type.isInterface()) {
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                if (method.getName().equals("equals")) {
                    return self == arguments[0];
                }
                throw new UnsupportedOperationException();
            });
        }
        return Classes.isConcrete(type) ? new ObjenesisStd(false).newInstance(type) : null;
    }
}
