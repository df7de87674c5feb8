package dev.seawall;

import dev.seawall.internal.node.Node;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.write.Scope;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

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

    WriteScope(Node node, Scope scope) {
        this.node = node;
        this.scope = scope;
    }

    /** Evicts a key, and keeps it out of the cache until the write ends. */
    public <K> WriteScope add(SeawallCache<K, ?> cache, K key) {
        return addAll(cache, Collections.singletonList(key));
    }

    /** Does what {@link #add} does for many keys, in one pipeline. */
    public <K> WriteScope addAll(SeawallCache<K, ?> cache, Collection<? extends K> keys) {
        scope.add(cache.targetOn(node), keys);
        return this;
    }

    /** Does what {@link #add} does, for a key that will get a {@link #put}. Call it before the value is read or computed. */
    public <K> WriteScope reserve(SeawallCache<K, ?> cache, K key) {
        scope.reserve(cache.targetOn(node), key);
        return this;
    }

    /**
     * Like {@link #reserve(SeawallCache, Object)}, for a value that has been read already, after the key had this version.
     * If another write has come since, the put only evicts. Puts of equal values do not count against one another,
     * unless they are part of a transaction or of another write.
     */
    public <K> WriteScope reserve(SeawallCache<K, ?> cache, K key, KeyVersion version) {
        scope.reserve(cache.targetOn(node), key, Checks.given("The version", version).entry);
        return this;
    }

    /**
     * Leaves a value in the cache when the write ends, unless another write of the key overlapped or the transaction rolls
     * back: then the key is only evicted. Outside a {@link Transaction}, call it once the change is committed.
     *
     * <p>The value must have been current at some time after the key was {@linkplain #reserve reserved} in this scope, or
     * else after the scope began. Adding the key afterwards takes the value back.
     *
     * @param value is encoded now; null for "no such row"
     * @throws CodecException if an unchecked cast has let in a value of another type than the cache's
     */
    public <K, V> WriteScope put(SeawallCache<K, V> cache, K key, @Nullable V value) {
        scope.put(cache.targetOn(node), key, value, null);
        return this;
    }

    /**
     * Like {@link #put(SeawallCache, Object, Object)}, for a value that its transaction may still change, as an ORM does
     * when it flushes. The value is encoded again after the commit.
     *
     * @param isSaved is asked if the value has changed by then: true stores it as it is, and false only evicts
     */
    public <K, V> WriteScope put(SeawallCache<K, V> cache, K key, @Nullable V value, BooleanSupplier isSaved) {
        scope.put(cache.targetOn(node), key, value, Checks.given("isSaved", isSaved));
        return this;
    }

    /**
     * Gives tags to the value that this scope is about to {@linkplain #put put} under a key, as {@link LoadContext#addTags(Collection)}
     * does for a load. Calls add up, and come before the put: a later one takes the value back. The put then waits for the tags:
     * one round trip, or two for a new one. It only evicts if one of them has been written since the value was read, by this write too.
     */
    public <K> WriteScope tagPut(SeawallCache<K, ?> cache, K key, Collection<String> tags) {
        scope.tagPut(cache.targetOn(node), key, tags);
        return this;
    }

    /** Says that the values which are {@linkplain #put put} from now on may have been read this long ago already. */
    public WriteScope readsFromSnapshot(Duration age) {
        Checks.that(!Checks.given("A snapshot's age", age).isNegative(), "A snapshot's age cannot be negative.");
        scope.readsFromSnapshot(age);
        return this;
    }

    /**
     * Gives the values that this scope {@linkplain #put puts} from now on a TTL, as {@link LoadContext#expireAfter} does.
     * Null gives them their cache's again.
     */
    public WriteScope expireAfter(@Nullable Duration ttl) {
        scope.expireAfter(ttl);
        return this;
    }

    /**
     * Makes the end of the write wait for Redis, so that other nodes find a value that it {@linkplain #put puts} as soon as it
     * has ended. It costs a second round trip. Without it, they may have a miss for that long.
     */
    public WriteScope awaitEnd() {
        scope.awaitEnd();
        return this;
    }

    /** Clears a cache when the write ends. If this node dies before then, another clears it within about 11 seconds. */
    public WriteScope clear(SeawallCache<?, ?> cache) {
        scope.clear(cache.targetOn(node));
        return this;
    }

    /** Evicts every entry that has the tag, and keeps such entries out of the cache until the write ends. */
    public WriteScope addTag(String tag) {
        return addTags(Collections.singletonList(tag));
    }

    /** Does what {@link #addTag} does for many tags, in one pipeline. If one is not a tag's name, none is added. */
    public WriteScope addTags(Collection<String> tags) {
        scope.addTags(Checks.given("The tags", tags).stream()
                .distinct()
                .map(node::tag)
                .toList());
        return this;
    }

    /**
     * Returns a future that completes when the keys and tags added so far are marked, and fails if a STRONG cache refuses. Only the
     * scope of {@link Seawall#beginAsyncWrite} leaves anything to wait for.
     */
    public CompletableFuture<Void> marked() {
        return Futures.forUser(scope.marked(), node.workers());
    }

    /** The asynchronous form of {@link #close}. */
    public CompletableFuture<Void> closeAsync() {
        return Futures.forUser(scope.end(true), node.workers());
    }

    /**
     * Ends the write. If it names only keys and tags, which Redis has marked, and none has a STRONG reader, this does not wait for Redis.
     *
     * @throws WriteNotConfirmedException if a STRONG cache's invalidation did not reach Redis
     */
    @Override
    public void close() {
        scope.close();
    }
}
