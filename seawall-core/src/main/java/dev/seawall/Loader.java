package dev.seawall;

import org.jspecify.annotations.Nullable;

/**
 * Reads one row from the database.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface Loader<K, V> {
    /** Returns the key's value, or null if there is no such row. A failure is not cached. */
    @Nullable
    V load(K key) throws Exception;
}
