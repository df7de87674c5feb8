package dev.seawall.internal.local;

import dev.seawall.internal.codec.value.Copier;
import org.jspecify.annotations.Nullable;

/**
 * A value in a form that is safe to hand to many callers: the object itself if they may share it, or else its bytes.
 * With neither, it is "no such row".
 */
public final class Content<V> {
    /** Objects take several times the room of their compact encoding. */
    private static final int OBJECT_BLOAT = 3;

    private final @Nullable V shared;
    private final @Nullable Copier<V> copier;
    private final long weight;

    private Content(@Nullable V shared, @Nullable Copier<V> copier, long weight) {
        this.shared = shared;
        this.copier = copier;
        this.weight = weight;
    }

    public static <V> Content<V> absent() {
        return new Content<>(null, null, 0);
    }

    public static <V> Content<V> shared(V value, int encodedLength) {
        return new Content<>(value, null, (long) OBJECT_BLOAT * encodedLength);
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

    /** Returns an estimate of the heap that it takes, in bytes. */
    long weight() {
        return copier == null ? weight : copier.weight();
    }

    /** Speeds up later copies of a mutable value, and returns whether that has added to its weight. */
    boolean makeTemplate(long maxWeight) {
        return copier != null && copier.makeTemplate(maxWeight);
    }
}
