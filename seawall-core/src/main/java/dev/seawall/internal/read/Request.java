package dev.seawall.internal.read;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.LocalCopies;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A key that the local copies had no answer for, with what only the caller's thread can tell.
 *
 * @param loadsAlone whether only a load of its own will do, as when the caller itself has changed the key
 * @param ownTags those that the caller's open write names, so that no cached value with one of them will do
 * @param refresh starts its reload in the background, in the caller's context; null if this read does not do that
 */
public record Request<K>(
        K key,
        Address address,
        EntryGenerations generations,
        boolean loadsAlone,
        Set<Tag> ownTags,
        @Nullable Runnable refresh) {
    Request<K> alone() {
        return new Request<>(key, address, generations, true, ownTags, null);
    }

    public Request<K> refreshedBy(Runnable reload) {
        return new Request<>(key, address, generations, loadsAlone, ownTags, reload);
    }

    /** Returns whether the caller itself is changing a value that has these generations. */
    boolean isWriting(EntryGenerations ofValue) {
        return !ownTags.isEmpty() && ofValue.hasAnyOf(ownTags);
    }

    public Object identity() {
        return address.identity();
    }

    <V> Flight<V> newFlight(LocalCopies<V> local) {
        return local.newFlight(identity(), address.keyBytes(), generations);
    }
}
