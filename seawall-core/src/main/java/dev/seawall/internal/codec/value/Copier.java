package dev.seawall.internal.codec.value;

import dev.seawall.CodecException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives each caller its own instance of a mutable value: by decoding its bytes, or from a template once it has one. */
public final class Copier<V> implements Supplier<V> {
    private final ValueFormat<V> format;
    private final byte[] plain;
    private volatile @Nullable Template template;

    /** A race only makes the template twice, and counts it twice. */
    private boolean triedTemplate;

    Copier(ValueFormat<V> format, byte[] plain) {
        this.format = format;
        this.plain = plain;
    }

    @Override
    @SuppressWarnings("unchecked") // A template copies the value that it was made from.
    public V get() {
        Template known = template;
        try {
            return known == null ? format.decode(plain, true) : (V) Objects.requireNonNull(known.copy());
        } catch (UndecodableValueException e) {
            throw new CodecException("The codec cannot read back what it wrote. " + e.getMessage());
        }
    }

    /**
     * Speeds up later copies at the price of memory, which is worth it once the value has had a local hit. Only the first
     * call does anything. Returns how many bytes the template takes, which are beyond the {@link #weight}.
     */
    public long makeTemplate(long maxWeight) {
        if (triedTemplate) {
            return 0;
        }
        triedTemplate = true;
        Template made = plain.length > maxWeight ? null : format.templateOf(plain);
        if (made == null || made.weight() > maxWeight) {
            return 0;
        }
        template = made;
        return made.weight();
    }

    /** Returns an estimate of the heap that it takes without a template, in bytes. */
    public long weight() {
        return HeapSize.shallow(Copier.class) + HeapSize.ofArray(plain.length, 1);
    }
}
