package dev.seawall.internal.read;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.LocalCopies;
import org.jspecify.annotations.Nullable;

/**
 * A key that the local copies had no answer for, with what only the caller's thread can tell.
 *
 * @param loadsAlone whether only a load of its own will do, as when the caller itself has changed the key
 * @param refresh starts its reload in the background, in the caller's context; null if this read does not do that
 */
public record Request<K>(
        K key,
        Address address,
        EntryGenerations generations,
        boolean loadsAlone,
        @Nullable Runnable refresh) {
    Request<K> alone() {
        return new Request<>(key, address, generations, true, null);
    }

    public Request<K> refreshedBy(Runnable reload) {
        return new Request<>(key, address, generations, loadsAlone, reload);
    }

    public Object identity() {
        return address.identity();
    }

    <V> Flight<V> newFlight(LocalCopies<V> local) {
        return local.newFlight(identity(), address.keyBytes(), generations);
    }
}
