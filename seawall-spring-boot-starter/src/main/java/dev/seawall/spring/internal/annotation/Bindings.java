package dev.seawall.spring.internal.annotation;

import org.jspecify.annotations.Nullable;

/** What the variables of an expression stand for in one call. */
@SuppressWarnings("ArrayRecordComponent")
public record Bindings(
        Object target,
        @Nullable Object[] arguments,
        @Nullable Object element,
        @Nullable Object result) {
    public static Bindings of(Object target, @Nullable Object[] arguments) {
        return new Bindings(target, arguments, null, null);
    }

    public Bindings withElement(@Nullable Object element) {
        return new Bindings(target, arguments, element, result);
    }

    public Bindings withResult(@Nullable Object result) {
        return new Bindings(target, arguments, element, result);
    }
}
