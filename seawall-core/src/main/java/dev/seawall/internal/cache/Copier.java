package dev.seawall.internal.cache;

import dev.seawall.CodecException;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.codec.value.ValueFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives each caller its own instance of a mutable value. */
final class Copier<V> implements Supplier<V> {
    /** A template takes several times the room of the bytes, which only a small value can spare. */
    private static final int LARGEST_WITH_STENCIL = 2048;

    private final ValueFormat<V> format;
    private final byte[] plain;

    /** Made at the first local hit, which most values never have. A race only makes it twice. */
    private volatile @Nullable Supplier<V> quickest;

    Copier(ValueFormat<V> format, byte[] plain) {
        this.format = format;
        this.plain = plain;
    }

    boolean mayKeepObjects() {
        return plain.length <= LARGEST_WITH_STENCIL;
    }

    @Override
    public V get() {
        try {
            Supplier<V> copies = quickest;
            if (copies == null) {
                copies = format.copierOf(plain, mayKeepObjects());
                quickest = copies;
            }
            return copies.get();
        } catch (UndecodableValueException e) {
            throw new CodecException("The codec cannot read back what it wrote. " + e.getMessage());
        }
    }
}
