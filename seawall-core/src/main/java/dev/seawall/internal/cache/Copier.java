package dev.seawall.internal.cache;

import dev.seawall.internal.codec.value.ValueFormat;
import java.util.function.Supplier;

/** Gives each caller its own instance of a mutable value. */
final class Copier<V> implements Supplier<V> {
    /** A template takes several times the room of the bytes, which only a small value can spare. */
    private static final int LARGEST_WITH_TEMPLATE = 2048;

    private final dev.seawall.internal.codec.value.Copier<V> copier;
    private final int length;

    Copier(ValueFormat<V> format, byte[] plain) {
        copier = format.copierOf(plain);
        length = plain.length;
    }

    boolean mayKeepObjects() {
        return length <= LARGEST_WITH_TEMPLATE;
    }

    @Override
    public V get() {
        copier.makeTemplate(mayKeepObjects() ? Long.MAX_VALUE : 0);
        return copier.get();
    }
}
