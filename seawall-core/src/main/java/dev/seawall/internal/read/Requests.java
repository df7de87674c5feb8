package dev.seawall.internal.read;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.write.OpenWrites;
import java.util.List;

/** Checks one cache's keys before any I/O, on the caller's thread, and makes requests of them. */
public final class Requests<K> {
    private final CacheSettings<K, ?> settings;
    private final CacheKeys<K> keys;
    private final CacheGroup group;
    private final OpenWrites writes;
    private final RunningLoads running;
    private final Threads threads;

    public Requests(
            CacheSettings<K, ?> settings,
            CacheKeys<K> keys,
            CacheGroup group,
            OpenWrites writes,
            RunningLoads running,
            Threads threads) {
        this.settings = settings;
        this.keys = keys;
        this.group = group;
        this.writes = writes;
        this.running = running;
        this.threads = threads;
    }

    public Request<K> of(K key) {
        threads.ensureOpen();
        Address address = keys.addressOf(key);
        if (!settings.validKeys().test(key)) {
            throw new IllegalArgumentException("The key " + address.text() + " is impossible in cache '"
                    + settings.name() + "': validKeys refused it.");
        }
        EntryGenerations generations = keys.generationsOf(key);
        return new Request<>(
                key,
                address,
                generations,
                writes.isWriting(group, address.identity(), generations),
                writes.tagsBeingWritten(),
                null);
    }

    /** Like {@link #of}, and refuses a key that the calling loader would wait for. */
    Request<K> toLoad(K key) {
        Request<K> request = of(key);
        RunningLoad outer = running.current();
        List<RunningLoad> loading = outer == null ? List.of() : outer.loadsOf(settings, request.identity());
        if (loading.isEmpty()) {
            return request;
        }
        if (loading.size() > 1 || loading.get(0).isOfOneKey()) {
            throw new RecursiveLoadException(settings.name());
        }
        // One row of a bulk load may depend on another, which is in the same batch only by chance.
        return request.alone();
    }

    /** Returns the request's key, or throws if its caller has changed it: one key's row would be stored under another. */
    public K unchanged(Request<K> request) {
        if (!keys.identityOf(request.key()).equals(request.identity())) {
            throw new IllegalArgumentException("A key of cache '" + settings.name()
                    + "' was changed while it was being read. Pass a copy, or use an immutable key.");
        }
        return request.key();
    }

    public Object identityOf(K key) {
        return keys.identityOf(key);
    }

    @SuppressWarnings("unchecked") // The key's format refuses an object of another type.
    Object identityOfAny(Object key) {
        return keys.identityOf((K) key);
    }
}
