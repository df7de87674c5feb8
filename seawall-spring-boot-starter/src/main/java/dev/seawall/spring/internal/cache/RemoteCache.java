package dev.seawall.spring.internal.cache;

import dev.seawall.Invalidation;
import java.util.List;
import org.springframework.cache.support.NoOpCache;

/** A cache that only other nodes have built, such as that of a tenant whom this node has not served. It can only be cleared. */
final class RemoteCache extends NoOpCache {
    private final RemoteEvictions evictions;

    RemoteCache(String name, RemoteEvictions evictions) {
        super(name);
        this.evictions = evictions;
    }

    @Override
    public void clear() {
        evictions.send(List.of(Invalidation.ofCache(getName())));
    }

    @Override
    public boolean invalidate() {
        clear();
        return false;
    }
}
