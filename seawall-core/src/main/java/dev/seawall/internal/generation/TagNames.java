package dev.seawall.internal.generation;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.redis.Keyspace;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** The tags that have been named for a value. They stop growing once they are too many for it to be cached. */
public final class TagNames {
    private final Set<String> known = new HashSet<>();

    /** Throws {@link IllegalArgumentException} if a name is not one. */
    public synchronized void add(Collection<String> names) {
        for (String name : requireNonNull(names, "The tags are null")) {
            Keyspace.checkName("tag", name);
            if (known.size() <= TaggedPayload.MAX_TAGS) {
                known.add(name);
            }
        }
    }

    public synchronized Set<String> toSet() {
        return Set.copyOf(known);
    }
}
