package dev.seawall;

import dev.seawall.internal.entry.EntryVersion;
import org.jspecify.annotations.Nullable;

/**
 * A key's state at one moment, from {@link SeawallCache#version}. It is for code that cannot hand over a loader: take it
 * before reading the database, and give it to {@link WriteScope#reserve(SeawallCache, Object, KeyVersion)}.
 */
public final class KeyVersion {
    /** Null if the key was being written, or Redis did not answer. */
    final @Nullable EntryVersion entry;

    KeyVersion(@Nullable EntryVersion entry) {
        this.entry = entry;
    }

    /** Returns whether both are known, and no write came between them except puts of one value. */
    public boolean isSameAs(KeyVersion other) {
        return entry != null && other.entry != null && entry.isSameAs(other.entry);
    }

    /** A version equals itself, and those that it {@linkplain #isSameAs is the same as}. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof KeyVersion version && isSameAs(version));
    }

    @Override
    public int hashCode() {
        return entry == null ? System.identityHashCode(this) : entry.fingerprint();
    }
}
