package dev.seawall.spring.internal.cache;

import dev.seawall.Invalidation;
import dev.seawall.Outbox;
import dev.seawall.Transactions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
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

    private final NamedCaches local;
    private final Function<String, KeyLayout> defaultLayouts;
    private final RemoteEvictions remote;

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

    public KeyLayout layoutOf(String name) {
        NamedCache like = closestTo(name);
        return like != null ? like.definition().layout() : defaultLayouts.apply(name);
    }

    /** Returns whether the cache has had keys here whose text in Seawall is not Spring's. */
    public boolean hasKeysOfOtherText(String name) {
        NamedCache like = closestTo(name);
        return like != null && like.definition().keyText().differed().get();
    }

    /** Returns the cache, or else the one whose name is the longest part of this one, as "roles" is of "roles:121". */
    private @Nullable NamedCache closestTo(String name) {
        NamedCache same = local.find(name);
        if (same != null) {
            return same;
        }
        Set<Mention> parts = new LinkedHashSet<>();
        addMentions(name, local.names(), parts);
        return parts.stream()
                .map(Mention::name)
                .max(Comparator.comparingInt(String::length))
                .map(local::find)
                .orElse(null);
    }

    /** Returns the other caches whose keys begin with this one's prefix, as "roles:121:" does with "roles:". */
    public List<Cache> nestedIn(NamedCache cache) {
        String name = cache.getName();
        KeyLayout layout = cache.definition().layout();
        String prefix = layout.prefixIfKnown(name);
        List<Cache> nested = new ArrayList<>();
        if (prefix != null) {
            String end = name + Character.MAX_VALUE;
            Set<String> longer = new TreeSet<>(local.names().subSet(name, false, end, false));
            longer.addAll(local.seawall().cacheNames().subSet(name, false, end, false));
            for (String other : longer) {
                if (Objects.requireNonNullElse(layout.prefixIfKnown(other), "").startsWith(prefix)) {
                    nested.add(cacheNamed(other));
                }
            }
        }
        return nested;
    }

    public boolean isLocal(String name) {
        return local.find(name) != null;
    }

    /** Asks Redis whether the key has a value that this node can read. */
    public boolean holds(String name, Object viewKey) {
        NamedCache cache = local.find(name);
        return cache != null && cache.views().stream().anyMatch(view -> view.lookupLatest(viewKey) != null);
    }

    public void clear(String name) {
        cacheNamed(name).clear();
    }

    private Cache cacheNamed(String name) {
        NamedCache cache = local.find(name);
        return cache != null ? cache : new RemoteCache(name, remote);
    }

    /** Takes the keys as a cache's views do. */
    public void evict(String name, Collection<Object> viewKeys) {
        NamedCache like = closestTo(name);
        if (like == null && !local.names().isEmpty()) {
            // All of them write a key's text alike.
            like = local.find(local.names().first());
        }
        if (like == null) {
            clear(name);
        } else if (like.getName().equals(name)) {
            like.evictAll(viewKeys);
        } else {
            remote.send(viewKeys.stream()
                    .map(like::textOf)
                    .map(text -> Invalidation.ofKey(name, text))
                    .toList());
        }
    }
}
