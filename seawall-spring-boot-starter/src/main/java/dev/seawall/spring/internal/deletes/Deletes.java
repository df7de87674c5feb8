package dev.seawall.spring.internal.deletes;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.FleetCaches.Mention;
import dev.seawall.spring.internal.cache.KeyLayout;
import dev.seawall.spring.internal.cache.Keys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out what the deletion of a key in Spring's layout means for Seawall's caches.
 *
 * <p>Redis has no such keys, so a search for a pattern would find nothing to delete. It is given a <em>stand-in</em> for
 * each cache that it could match: a key that ends in a star, and whose deletion clears the cache.
 */
final class Deletes {
    /** A prefix is taken to end at one of this many places after the cache's name. */
    private static final int MAX_PREFIX_ENDS = 4;

    /** The texts of objects, collections and dates, under which Seawall may not have the key. */
    private static final Pattern STRUCTURED = Pattern.compile("[(\\[,]|^\\{.*=|^\\d+/\\d+/\\d+$");

    private static final Pattern PLAIN_ARGUMENTS = Pattern.compile("SimpleKey \\[[^(\\[{]*]");

    private final FleetCaches caches;
    private final Rechecks rechecks;

    /** The stand-ins that each thread has just deleted. */
    private final Set<JustDeleted> justDeleted = Collections.newSetFromMap(Caffeine.newBuilder()
            .maximumSize(100_000)
            .expireAfterWrite(Duration.ofSeconds(1))
            .<JustDeleted, Boolean>build()
            .asMap());

    private record JustDeleted(long thread, String standIn) {}

    /** What this node knew of a cache when it looked at a key. */
    private record Known(boolean hasKeysOfOtherText, Set<String> prefixes) {}

    /** The evictions that some deleted keys stand for. */
    final class Evictions {
        private final Collection<String> deleted;
        private final Map<String, Set<Object>> keys = new LinkedHashMap<>();
        private final Set<String> cleared = new LinkedHashSet<>();
        private final Map<String, Known> considered = new HashMap<>();

        /** False if the keys may well be the application's own, and only hold a cache's name. */
        private boolean isAimed;

        /** @param done those that the keys have reached already, or null if this is the deleting thread */
        private Evictions(Collection<String> deleted, @Nullable Map<String, Known> done) {
            this.deleted = deleted;
            for (String key : caches.isOpen() ? deleted : List.<String>of()) {
                for (Mention mention : caches.mentionsIn(key)) {
                    Known known = considered.computeIfAbsent(
                            mention.name(),
                            name -> new Known(caches.hasKeysOfOtherText(name), caches.prefixesOf(name)));
                    if (done == null || !known.equals(done.get(mention.name()))) {
                        for (KeyLayout layout : caches.layoutsOf(mention.name())) {
                            add(key, mention, layout, known, done != null);
                        }
                    }
                }
            }
            keys.keySet().removeAll(cleared);
        }

        boolean isEmpty() {
            return keys.isEmpty() && cleared.isEmpty();
        }

        /** Blocks unless it {@link #isEmpty}. */
        void run() {
            caches.clear(cleared);
            keys.forEach(caches::evict);
            recheck();
        }

        /**
         * Returns whether a key is known to have a value. If not, it may still have one that this node cannot find or
         * read, and an application that deletes only what exists would leave that. So it is evicted, which makes the
         * answer true. A false yes would mislead those that ask about a key of their own.
         */
        boolean findOrEvict() {
            boolean found = keys.entrySet().stream()
                    .anyMatch(cache -> cache.getValue().stream().anyMatch(key -> caches.holds(cache.getKey(), key)));
            if (!found) {
                if (isAimed || !keys.keySet().stream().allMatch(caches::isLocal)) {
                    caches.evictAside(cleared, keys, /* waits= */ true);
                }
                recheck();
            }
            return found;
        }

        private void recheck() {
            rechecks.add(() -> {
                Evictions missed = new Evictions(deleted, considered);
                caches.evictAside(missed.cleared, missed.keys, /* waits= */ false);
            });
        }

        private void add(String key, Mention mention, KeyLayout layout, Known known, boolean isRecheck) {
            String name = mention.name();
            String own = layout.prefixIfKnown(name);
            boolean looksLikeTenants =
                    own == null || known.prefixes().contains("") || key.startsWith("::", mention.end());
            Set<String> prefixes = prefixesOf(key, mention, layout, own);
            known.prefixes().stream()
                    .filter(used -> !used.isEmpty() && key.startsWith(used))
                    .forEach(prefixes::add);
            for (String prefix : prefixes) {
                String text = key.substring(prefix.length());
                boolean aimed =
                        prefix.equals(own) || known.prefixes().contains(prefix) || looksLikeTenants || isRecheck;
                isAimed |= aimed;
                if (text.endsWith("*") || isStructured(text) || known.hasKeysOfOtherText()) {
                    // The application's own keys may hold a cache's name too. They can cost an eviction, but no clear.
                    if (aimed) {
                        cleared.add(name);
                    }
                } else {
                    keys.computeIfAbsent(name, first -> new LinkedHashSet<>())
                            .add(Keys.prefixed(layout.keyPrefixOf(name, prefix), text));
                }
            }
        }
    }

    Deletes(FleetCaches caches) {
        this.caches = caches;
        rechecks = new Rechecks(caches);
    }

    /** Call this on the deleting thread, since a prefix may depend on it. */
    Evictions evictionsOf(Collection<String> deleted) {
        for (String key : deleted) {
            if (key.endsWith("*")) {
                justDeleted.add(new JustDeleted(Thread.currentThread().getId(), key));
            }
        }
        return evictionsFor(deleted);
    }

    /** For a key that the application asks about, on the asking thread. */
    Evictions lookUp(String key) {
        return evictionsFor(List.of(key));
    }

    private Evictions evictionsFor(Collection<String> keys) {
        return new Evictions(keys, null);
    }

    private static boolean isStructured(String text) {
        return STRUCTURED.matcher(text).find() && !PLAIN_ARGUMENTS.matcher(text).matches();
    }

    /** Returns the prefixes that the key may have in a cache. An administrator's thread deletes any tenant's keys. */
    private static Set<String> prefixesOf(String key, Mention mention, KeyLayout layout, @Nullable String own) {
        Set<String> prefixes = new LinkedHashSet<>();
        if (own != null && !own.isEmpty() && key.startsWith(own)) {
            prefixes.add(own);
        }
        boolean isWholeName = key.startsWith(":", mention.end())
                && (mention.start() == 0 || !Character.isLetterOrDigit(key.charAt(mention.start() - 1)));
        if (layout.isComputed() && isWholeName) {
            int colon = mention.end();
            for (int ends = 0; colon >= 0 && ends < MAX_PREFIX_ENDS; ends++) {
                int end = colon + (key.startsWith("::", colon) ? 2 : 1);
                prefixes.add(key.substring(0, end));
                colon = key.indexOf(':', end);
            }
        }
        return prefixes;
    }

    /**
     * Returns the stand-ins that a search must find. A thread that searches and deletes until nothing is left must come
     * to an end. So one that it has just deleted is not found again, and its cache is cleared here instead.
     *
     * @param mayBlock false on an event loop, which finds them every time
     */
    List<String> standInsFor(String pattern, boolean mayBlock) {
        Glob glob = new Glob(pattern);
        if (glob.isOneKey()) {
            Evictions ofKey = lookUp(glob.head());
            return ((!mayBlock && !ofKey.isEmpty()) || ofKey.findOrEvict()) ? List.of(glob.head()) : List.of();
        }
        if (mayBlock) {
            caches.awaitRefresh();
        }
        List<String> found = new ArrayList<>();
        List<String> repeated = new ArrayList<>();
        for (String standIn : standInsOf(glob)) {
            boolean again = mayBlock
                    && justDeleted.contains(
                            new JustDeleted(Thread.currentThread().getId(), standIn));
            (again ? repeated : found).add(standIn);
        }
        if (!repeated.isEmpty()) {
            evictionsFor(repeated).run();
        }
        return found;
    }

    /** Completes when a search that cannot block would find every cache, or in an outage. */
    CompletableFuture<Void> refresh() {
        return caches.refresh().exceptionally(outage -> null);
    }

    /** For a search whose answer cannot take stand-ins, as in a pipeline. It is right once those caches are empty. */
    void evictMatchesOf(String pattern) {
        evictionsFor(standInsFor(pattern, true)).run();
    }

    private Set<String> standInsOf(Glob pattern) {
        Set<String> standIns = new LinkedHashSet<>();
        String narrow = pattern.head() + "*";
        if (!evictionsFor(List.of(narrow)).isEmpty()) {
            standIns.add(narrow);
        }
        for (String name : caches.names()) {
            for (KeyLayout layout : caches.layoutsOf(name)) {
                String prefix = layout.prefixIfKnown(name);
                if (prefix != null && prefix.contains(name) && pattern.reachesInto(prefix)) {
                    standIns.add(prefix + "*");
                    break;
                }
            }
            // The pattern may be for another tenant than this thread's.
            for (String prefix : caches.prefixesOf(name)) {
                if (prefix.isEmpty()) {
                    standIns.add(pattern.head() + (pattern.head().endsWith(":") ? "" : ":") + name + "::*");
                } else if (prefix.contains(name) && pattern.reachesInto(prefix)) {
                    standIns.add(prefix + "*");
                }
            }
        }
        return standIns;
    }
}
