package dev.seawall.internal.local;

import dev.seawall.internal.codec.value.Copier;
import dev.seawall.internal.codec.value.HeapSize;
import org.jspecify.annotations.Nullable;

/**
 * A value in a form that is safe to hand to many callers: the object itself if they may share it, or else its bytes.
 * With neither, it is "no such row".
 */
public final class Content<V> {
    private final @Nullable V shared;
    private final @Nullable Copier<V> copier;
    private final int encodedLength;

    /** Worked out only for a value that is kept. A race only does that twice. */
    private int sharedBytes;

    private Content(@Nullable V shared, @Nullable Copier<V> copier, int encodedLength) {
        this.shared = shared;
        this.copier = copier;
        this.encodedLength = encodedLength;
    }

    public static <V> Content<V> absent() {
        return new Content<>(null, null, 0);
    }

    public static <V> Content<V> shared(V value, int encodedLength) {
        return new Content<>(value, null, encodedLength);
    }

    public static <V> Content<V> copied(Copier<V> copier) {
        return new Content<>(null, copier, 0);
    }

    public @Nullable V value() {
        return copier == null ? shared : copier.get();
    }

    @Nullable
    V shared() {
        return shared;
    }

    boolean isAbsent() {
        return shared == null && copier == null;
    }

    /** Returns an estimate of the heap that the value takes, in bytes. */
    long weight() {
        if (shared != null && sharedBytes == 0) {
            sharedBytes = (int) Math.min(Integer.MAX_VALUE, HeapSize.of(shared, encodedLength));
        }
        return copier == null ? sharedBytes : copier.weight();
    }

    /** Speeds up later copies of a mutable value, and returns how many bytes that has added. */
    long makeTemplate(long maxWeight) {
        return copier == null ? 0 : copier.makeTemplate(maxWeight);
    }
}
