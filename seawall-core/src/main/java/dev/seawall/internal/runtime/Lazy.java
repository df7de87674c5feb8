package dev.seawall.internal.runtime;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something that is made at its first use, since a node may have thousands of caches that never need it. */
public final class Lazy<T> {
    private final Supplier<T> maker;
    private volatile @Nullable T value;

    public Lazy(Supplier<T> maker) {
        this.maker = maker;
    }

    public T get() {
        T known = value;
        return known != null ? known : make();
    }

    private synchronized T make() {
        T known = value;
        if (known == null) {
            known = maker.get();
            value = known;
        }
        return known;
    }
}
