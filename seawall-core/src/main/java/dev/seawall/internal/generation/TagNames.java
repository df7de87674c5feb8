package dev.seawall.internal.generation;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.redis.Keyspace;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The tags that a load or a write has named for its values. A set stops growing once it is over the limit. */
public final class TagNames {
    private final Set<String> ofAll = new HashSet<>();
    private final Map<Object, Set<String>> byIdentity = new HashMap<>();

    /** Throws {@link IllegalArgumentException} if a name is not one. */
    public synchronized void add(Collection<String> names) {
        addTo(ofAll, names);
    }

    /** Like {@link #add(Collection)}, for one key. */
    public synchronized void add(Object identity, Collection<String> names) {
        addTo(byIdentity.computeIfAbsent(identity, none -> new HashSet<>()), names);
    }

    public synchronized Set<String> of(Object identity) {
        Set<String> names = new HashSet<>(ofAll);
        names.addAll(byIdentity.getOrDefault(identity, Set.of()));
        return names;
    }

    private static void addTo(Set<String> known, Collection<String> names) {
        for (String name : requireNonNull(names, "The tags are null")) {
            Keyspace.checkName("tag", name);
            if (known.size() <= TaggedPayload.MAX_TAGS) {
                known.add(name);
            }
        }
    }
}
