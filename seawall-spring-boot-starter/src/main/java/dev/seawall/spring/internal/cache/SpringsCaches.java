package dev.seawall.spring.internal.cache;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.cache.support.NoOpCache;

/** Stands for the caches that are left to Spring and whose keys begin with an adopted cache's prefix. They can only be cleared. */
final class SpringsCaches extends NoOpCache {
    private final Supplier<CompletableFuture<?>> deletion;
    private final RemoteEvictions evictions;

    SpringsCaches(String label, Supplier<CompletableFuture<?>> deletion, RemoteEvictions evictions) {
        super(label);
        this.deletion = deletion;
        this.evictions = evictions;
    }

    @Override
    public void clear() {
        evictions.runAroundTransaction(deletion);
    }

    @Override
    public boolean invalidate() {
        clear();
        return false;
    }
}
