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
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

    /** The stand-ins that each thread has just deleted. */
    private final Set<JustDeleted> justDeleted = Collections.newSetFromMap(Caffeine.newBuilder()
            .maximumSize(100_000)
            .expireAfterWrite(Duration.ofSeconds(1))
            .<JustDeleted, Boolean>build()
            .asMap());

    private record JustDeleted(long thread, String standIn) {}

    /** The evictions that some deleted keys stand for. */
    final class Evictions {
        private final Map<String, Set<Object>> keys = new LinkedHashMap<>();
        private final Set<String> cleared = new LinkedHashSet<>();

        boolean isEmpty() {
            return keys.isEmpty() && cleared.isEmpty();
        }

        /** Returns whether a key is known to have a value. */
        boolean meetValue() {
            return keys.entrySet().stream()
                    .anyMatch(cache -> cache.getValue().stream().anyMatch(key -> caches.holds(cache.getKey(), key)));
        }

        boolean mayMeetValue() {
            return !cleared.isEmpty() || !keys.keySet().stream().allMatch(caches::isLocal) || meetValue();
        }

        void run() {
            cleared.forEach(caches::clear);
            keys.keySet().removeAll(cleared);
            keys.forEach(caches::evict);
        }

        private void add(String key) {
            for (Mention mention : caches.mentionsIn(key)) {
                String name = mention.name();
                KeyLayout layout = caches.layoutOf(name);
                String own = layout.prefixIfKnown(name);
                boolean looksLikeTenants = own == null || layout.hasVaried() || key.startsWith("::", mention.end());
                for (String prefix : prefixesOf(key, mention, layout, own)) {
                    String text = key.substring(prefix.length());
                    if (text.endsWith("*") || isStructured(text) || caches.hasKeysOfOtherText(name)) {
                        // The application's own keys may hold a cache's name too. They can cost an eviction, but no
                        // clear.
                        if (prefix.equals(own) || looksLikeTenants) {
                            cleared.add(name);
                        }
                    } else {
                        keys.computeIfAbsent(name, first -> new LinkedHashSet<>())
                                .add(Keys.prefixed(layout.keyPrefixOf(name, prefix), text));
                    }
                }
            }
        }
    }

    Deletes(FleetCaches caches) {
        this.caches = caches;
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

    /** Applications delete a key only if it exists. A false yes would mislead those that ask about a key of their own. */
    boolean exists(String key) {
        return evictionsFor(List.of(key)).meetValue();
    }

    private Evictions evictionsFor(Collection<String> keys) {
        Evictions evictions = new Evictions();
        if (caches.isOpen()) {
            keys.forEach(evictions::add);
        }
        return evictions;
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
            Evictions ofKey = evictionsFor(List.of(glob.head()));
            return (mayBlock ? ofKey.mayMeetValue() : !ofKey.isEmpty()) ? List.of(glob.head()) : List.of();
        }
        List<String> found = new ArrayList<>();
        List<String> repeated = new ArrayList<>();
        for (String standIn : standInsOf(glob)) {
            boolean again = mayBlock
                    && justDeleted.contains(
                            new JustDeleted(Thread.currentThread().getId(), standIn));
            (again ? repeated : found).add(standIn);
        }
        evictionsFor(repeated).run();
        return found;
    }

    private Set<String> standInsOf(Glob pattern) {
        Set<String> standIns = new LinkedHashSet<>();
        String narrow = pattern.head() + "*";
        if (!evictionsFor(List.of(narrow)).isEmpty()) {
            standIns.add(narrow);
        }
        for (String name : caches.names()) {
            String prefix = caches.layoutOf(name).prefixIfKnown(name);
            if (prefix != null && prefix.contains(name) && pattern.reachesInto(prefix)) {
                standIns.add(prefix + "*");
            }
        }
        return standIns;
    }
}
