package dev.seawall.internal.write;

import dev.seawall.Invalidation;
import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.CacheKeys;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.cache.Contents;
import dev.seawall.internal.cache.ValueTags;
import dev.seawall.internal.entry.Lifetimes;
import dev.seawall.internal.filter.FilterStore;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The cache that a write names. */
public record WriteTarget<K, V>(
        CacheSettings<K, V> settings,
        CacheKeys<K> keys,
        Contents<V> contents,
        ValueTags valueTags,
        CacheGroup group,
        FilterStore filterStore) {
    String name() {
        return settings.name();
    }

    Lifetimes lifetimes() {
        return settings.lifetimes();
    }

    CacheGeneration generation() {
        return group.generation();
    }

    /** Returns whether Redis has pushed a change of the generations hash that this node has yet to read. */
    boolean hasUnreadChange() {
        Watch watch = watchOnGenerations();
        return watch != null && watch.isBroken();
    }

    /** Returns whether Redis pushes changes to this node. */
    boolean isTracked() {
        return watchOnGenerations() != null;
    }

    private @Nullable Watch watchOnGenerations() {
        Generation known = generation().current();
        return known == null ? null : known.watch();
    }

    /** Completes with a key's generation once a reply has come, since the push of an earlier clear comes before that. */
    CompletableFuture<Generation> generationAfter(
            CompletableFuture<?> reply, EntryGenerations generations, Clock clock) {
        long sentAt = clock.now();
        long oldest = sentAt - settings.maxStaleness().toNanos();
        // What is unknown already is asked for now, so that it travels with the command.
        return CompletableFuture.allOf(reply, generations.since(oldest))
                .thenCompose(answered -> hasUnreadChange()
                        ? generation().since(sentAt).thenCompose(read -> generations.since(oldest))
                        : generations.since(oldest));
    }

    List<Address> addressesOf(Collection<? extends K> some) {
        List<Address> addresses = new ArrayList<>(some.size());
        some.forEach(key -> addresses.add(keys.addressOf(key)));
        return addresses;
    }

    /** Names keys for the outbox. While nodes disagree on the texts of keys, only a clear reaches them all. */
    List<Invalidation> invalidationsOf(List<Address> addresses) {
        return generation().keyShapes().haveRivals()
                ? List.of(Invalidation.ofCache(name()))
                : addresses.stream()
                        .map(key -> Invalidation.ofKey(name(), key.text()))
                        .toList();
    }
}
