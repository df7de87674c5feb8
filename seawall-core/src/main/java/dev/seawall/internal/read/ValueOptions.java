package dev.seawall.internal.read;

import static java.util.Objects.requireNonNull;

import dev.seawall.internal.generation.TagNames;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a loader has said of how to cache its values: of all of them, and of single ones by the identity of their key. */
final class ValueOptions {
    final Choices ofAll = new Choices();

    private final Map<Object, Choices> byIdentity = new ConcurrentHashMap<>();

    /** What has been said of one value, or of all. */
    static final class Choices {
        private final TagNames tags = new TagNames();
        private volatile boolean declined;
        private volatile @Nullable Duration ttl;

        void decline() {
            declined = true;
        }

        void expireAfter(Duration ttl) {
            this.ttl = requireNonNull(ttl, "The TTL is null");
        }

        void addTags(Collection<String> names) {
            tags.add(names);
        }
    }

    Choices of(Object identity) {
        return byIdentity.computeIfAbsent(identity, none -> new Choices());
    }

    boolean isDeclined(Object identity) {
        Choices own = byIdentity.get(identity);
        return ofAll.declined || (own != null && own.declined);
    }

    @Nullable
    Duration ttlOf(Object identity) {
        Choices own = byIdentity.get(identity);
        return own != null && own.ttl != null ? own.ttl : ofAll.ttl;
    }

    Set<String> tagsOf(Object identity) {
        Set<String> names = new HashSet<>(ofAll.tags.toSet());
        Choices own = byIdentity.get(identity);
        if (own != null) {
            names.addAll(own.tags.toSet());
        }
        return names;
    }
}
