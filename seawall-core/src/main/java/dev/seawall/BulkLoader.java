package dev.seawall;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads many rows from the database at once. One call counts as one load.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface BulkLoader<K, V> {
    /** Returns the values of the keys. A key that is left out has no row, and a key that was not asked for is ignored. */
    Map<? extends K, ? extends @Nullable V> load(Set<K> keys) throws Exception;
}
