package dev.seawall.spring.internal.cache;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Transactions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * The caches of all nodes, by the keys that Spring's Redis cache would give them. There, a delete reaches every node's
 * entries, so here it must also reach the caches that this node has not used.
 */
public final class FleetCaches {
    /** A name is looked for this far into a key. */
    private static final int MAX_START = 256;

    /** A manager may make a prefix function for each cache. */
    private static final int MAX_LAYOUTS = 16;

    private final NamedCaches local;
    private final Function<String, KeyLayout> defaultLayouts;
    private final RemoteEvictions remote;

    /** Those of the application's managers, by what tells one from another. */
    private final Map<Object, KeyLayout> managersLayouts = new ConcurrentHashMap<>();

    /** A cache's name inside a text. */
    public record Mention(String name, int start) {
        public int end() {
            return start + name.length();
        }
    }

    public FleetCaches(
            NamedCaches local,
            Function<String, KeyLayout> defaultLayouts,
            Transactions transactions,
            Supplier<@Nullable Outbox> outbox) {
        this.local = local;
        this.defaultLayouts = defaultLayouts;
        remote = new RemoteEvictions(local::seawall, transactions, outbox);
    }

    public boolean isOpen() {
        return local.seawall().isOpen();
    }

    /** Completes when this node knows of every cache that has had an entry so far. Fails in an outage. */
    public CompletableFuture<Void> refresh() {
        return Futures.attempt(() -> local.seawall().refreshCacheNames());
    }

    /** Like {@link #refresh}, and waits for it unless the caller is an event loop. */
    public void awaitRefresh() {
        RemoteEvictions.await(remote.latestNames());
    }

    public Set<String> names() {
        Set<String> names = new TreeSet<>(local.names());
        names.addAll(local.seawall().cacheNames());
        return names;
    }

    public Set<Mention> mentionsIn(String text) {
        Set<Mention> mentions = new LinkedHashSet<>();
        addMentions(text, local.names(), mentions);
        addMentions(text, local.seawall().cacheNames(), mentions);
        return mentions;
    }

    private static void addMentions(String text, NavigableSet<String> names, Set<Mention> mentions) {
        for (int start = 0; start < Math.min(text.length(), MAX_START); start++) {
            for (int end = start + 1; end <= text.length(); end++) {
                String part = text.substring(start, end);
                String next = names.ceiling(part);
                if (next == null || !next.startsWith(part)) {
                    break;
                }
                if (next.length() == part.length()) {
                    mentions.add(new Mention(next, start));
                }
            }
        }
    }

    /** Notes a layout that a cache of another node may have. */
    public void addLayout(Object identity, KeyLayout layout) {
        if (managersLayouts.size() < MAX_LAYOUTS) {
            managersLayouts.putIfAbsent(identity, layout);
        }
    }

    /** Returns the cache's layout, or all that it may have if this node has not built it. */
    public List<KeyLayout> layoutsOf(String name) {
        NamedCache same = local.find(name);
        if (same != null) {
            return List.of(same.definition().layout());
        }
        NamedCache like = closestTo(name);
        List<KeyLayout> layouts = new ArrayList<>();
        layouts.add(like != null ? like.definition().layout() : defaultLayouts.apply(name));
        layouts.addAll(managersLayouts.values());
        return layouts;
    }

    /** Returns whether the cache has had keys, on any node, whose text in Seawall is not Spring's. */
    public boolean hasKeysOfOtherText(String name) {
        NamedCache cache = local.find(name);
        return (cache != null && cache.hasKeysOfOtherText()) || OtherKeyTexts.areDeclared(local.seawall(), name);
    }

    /** Returns the prefixes that the cache's keys have had on any node. The empty one stands for any. */
    public Set<String> prefixesOf(String name) {
        return local.seawall().keyPrefixesOf(name);
    }

    /** Returns the cache whose name is the longest part of this one, as "roles" is of "roles:121". */
    private @Nullable NamedCache closestTo(String name) {
        Set<Mention> parts = new LinkedHashSet<>();
        addMentions(name, local.names(), parts);
        return parts.stream()
                .map(Mention::name)
                .max(Comparator.comparingInt(String::length))
                .map(local::find)
                .orElse(null);
    }

    /**
     * Returns the other caches whose keys begin with this one's prefix, as "roles:121:" does with "roles:".
     *
     * @param clearSprings deletes the keys with a prefix that Spring has stored
     */
    public List<Cache> nestedIn(NamedCache cache, Function<String, CompletableFuture<?>> clearSprings) {
        String name = cache.getName();
        KeyLayout layout = cache.definition().layout();
        String prefix = layout.prefixIfKnown(name);
        if (prefix == null || !prefix.contains(name)) {
            return List.of();
        }
        // Worked out now, since the prefix may depend on this thread.
        String start = prefix.substring(prefix.lastIndexOf(name));
        Set<String> here = new TreeSet<>(nestedNames(name, start, local.names()));
        List<Cache> nested = new ArrayList<>();
        here.forEach(other -> nested.add(local.named(other)));
        Supplier<List<String>> others =
                () -> nestedNames(name, start, local.seawall().cacheNames()).stream()
                        .filter(other -> !here.contains(other))
                        .toList();
        nested.add(new RemoteCaches(name + "*", others, remote));
        nested.add(new SpringsCaches(name + "*", () -> clearSprings.apply(prefix), remote));
        return nested;
    }

    /** @param start the cache's prefix, from its name on */
    private static List<String> nestedNames(String name, String start, NavigableSet<String> names) {
        String separator = start.substring(name.length());
        return names.subSet(name, false, name + Character.MAX_VALUE, false).stream()
                .filter(other -> (other + separator).startsWith(start))
                .toList();
    }

    public boolean isLocal(String name) {
        return local.find(name) != null;
    }

    /** Asks Redis whether the key has a value that this node can read. */
    public boolean holds(String name, Object viewKey) {
        NamedCache cache = local.find(name);
        return cache != null && cache.views().stream().anyMatch(view -> view.lookupLatest(viewKey) != null);
    }

    public void clear(Set<String> names) {
        List<Invalidation> ofOthers = names.stream()
                .filter(name -> !isLocal(name))
                .map(Invalidation::ofCache)
                .toList();
        names.stream().filter(this::isLocal).map(local::named).forEach(Cache::clear);
        if (!ofOthers.isEmpty()) {
            remote.send(ofOthers);
        }
    }

    /** Takes the keys as a cache's views do. */
    public void evict(String name, Collection<Object> viewKeys) {
        NamedCache cache = local.find(name);
        if (cache != null) {
            cache.evictAll(viewKeys);
        } else {
            remote.send(invalidationsOf(name, viewKeys));
        }
    }

    /** Clears and evicts as no write of the caller's: it joins no transaction, and does not wait for STRONG readers. */
    public void evictAside(Set<String> cleared, Map<String, Set<Object>> keys, boolean waits) {
        List<Invalidation> all = new ArrayList<>();
        cleared.forEach(name -> all.add(Invalidation.ofCache(name)));
        keys.forEach((name, viewKeys) -> all.addAll(invalidationsOf(name, viewKeys)));
        if (!all.isEmpty()) {
            CompletableFuture<?> delivery = remote.deliverAndStore(all);
            if (waits) {
                RemoteEvictions.await(delivery);
            }
        }
    }

    private List<Invalidation> invalidationsOf(String name, Collection<Object> viewKeys) {
        if (local.names().isEmpty()) {
            return List.of(Invalidation.ofCache(name));
        }
        // All caches write a key's text alike.
        NamedCache any = local.named(local.names().first());
        return viewKeys.stream()
                .map(key -> Invalidation.ofKey(name, any.textOf(key)))
                .toList();
    }
}
