package dev.seawall;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Starts to read one row from the database, without blocking.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface AsyncLoader<K, V> {
    /** Returns a stage of the key's value, or of null if there is no such row. */
    CompletionStage<? extends @Nullable V> load(K key) throws Exception;
}
