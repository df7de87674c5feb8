package dev.seawall.spring.internal.cache;

import dev.seawall.Invalidation;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.cache.support.NoOpCache;

/**
 * Stands for caches that only other nodes have built, such as those of tenants whom this node has not served. They can
 * only be cleared, and are looked for only then, since another node may build one while a method runs.
 */
final class RemoteCaches extends NoOpCache {
    private final Supplier<List<String>> names;
    private final RemoteEvictions evictions;

    RemoteCaches(String label, Supplier<List<String>> names, RemoteEvictions evictions) {
        super(label);
        this.names = names;
        this.evictions = evictions;
    }

    @Override
    public void clear() {
        evictions.sendByLatestNames(
                () -> names.get().stream().map(Invalidation::ofCache).toList());
    }

    @Override
    public boolean invalidate() {
        clear();
        return false;
    }
}
