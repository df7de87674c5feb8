package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.AsyncLoader;
import dev.seawall.BulkLoader;
import dev.seawall.Loader;
import dev.seawall.internal.runtime.Futures;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A loader of any kind.
 *
 * @param rows returns the keys' values in their order, with null for "no such row"
 * @param blocks whether it keeps its thread until it is done
 * @param bulk whether it takes more than one key at a time
 */
public record Source<K, V>(Rows<K, V> rows, boolean blocks, boolean bulk) {
    /** The loader itself. */
    public interface Rows<K, V> {
        CompletableFuture<List<@Nullable V>> of(List<K> keys) throws Exception;
    }

    public static <K, V> Source<K, V> of(Loader<? super K, ? extends V> loader) {
        return new Source<>(keys -> completedFuture(Collections.singletonList(loader.load(keys.get(0)))), true, false);
    }

    public static <K, V> Source<K, V> ofAsync(AsyncLoader<? super K, ? extends V> loader) {
        return new Source<>(
                keys -> Futures.<V>from(loader.load(keys.get(0))).thenApply(Collections::singletonList), false, false);
    }

    public static <K, V> Source<K, V> ofBulk(BulkLoader<K, V> loader) {
        return new Source<>(
                keys -> {
                    Map<? extends K, ? extends @Nullable V> rows = requireNonNull(
                            loader.load(Collections.unmodifiableSet(new LinkedHashSet<>(keys))),
                            "The bulk loader returned null. Return an empty map if there are no such rows.");
                    return completedFuture(keys.stream().<V>map(rows::get).toList());
                },
                true,
                true);
    }
}
