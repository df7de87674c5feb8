package dev.seawall.spring.internal.proxy;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/**
 * Reads the settings that an application gave to Spring's objects, where no getter leads to them. This is the only place that
 * reads a private field of Spring's. The tests cover each use on both lines of Spring Boot.
 */
public final class SpringFields {
    private SpringFields() {}

    /** Returns null also if the owner is of a class with no such field. */
    public static @Nullable Object find(@Nullable Object owner, String name) {
        return owner != null && new DirectFieldAccessor(owner).isReadableProperty(name) ? get(owner, name) : null;
    }

    /** Throws if there is no such field, for callers to which null would be an unsafe answer. */
    public static @Nullable Object get(Object owner, String name) {
        return new DirectFieldAccessor(owner).getPropertyValue(name);
    }
}
