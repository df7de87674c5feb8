package dev.seawall;

import dev.seawall.internal.node.Node;
import dev.seawall.internal.write.Scope;
import java.util.Collection;
import java.util.Collections;

/**
 * One write of several keys and caches. Add each key before its change is committed, and close the scope afterwards,
 * on the thread that began it.
 *
 * <pre>{@code
 * try (WriteScope write = seawall.beginWrite()) {
 *     write.add(products, id).add(categories, category);
 *     repository.move(id, category);
 * }
 * }</pre>
 *
 * <p>Other writes that the thread makes meanwhile join this one. Inside a {@link Transaction}, all of it ends when the
 * transaction does. For a {@link Consistency#STRONG} cache, each method that adds to the write throws
 * {@link RedisUnavailableException} if Redis cannot be reached.
 */
public final class WriteScope implements AutoCloseable {
    private final Node node;
    private final Scope scope;

    WriteScope(Node node) {
        this.node = node;
        scope = node.beginWrite();
    }

    /** Evicts a key, and keeps it out of the cache until the write ends. */
    public <K> WriteScope add(SeawallCache<K, ?> cache, K key) {
        return addAll(cache, Collections.singletonList(key));
    }

    /** Does what {@link #add} does for many keys, in one pipeline. */
    public <K> WriteScope addAll(SeawallCache<K, ?> cache, Collection<? extends K> keys) {
        scope.add(cache.stateOn(node), keys);
        return this;
    }

    /** Clears a cache when the write ends. Unlike a key, it is not marked, so a crash before then loses the clear. */
    public WriteScope clear(SeawallCache<?, ?> cache) {
        scope.clear(cache.stateOn(node));
        return this;
    }

    /** Invalidates a tag when the write ends. As with {@link #clear}, a crash before then loses that. */
    public WriteScope addTag(String tag) {
        scope.addTag(node.tag(tag));
        return this;
    }

    /**
     * Ends the write.
     *
     * @throws WriteNotConfirmedException if a STRONG cache's invalidation did not reach Redis
     */
    @Override
    public void close() {
        scope.close();
    }
}
