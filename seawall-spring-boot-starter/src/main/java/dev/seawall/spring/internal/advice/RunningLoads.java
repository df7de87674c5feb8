package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.cache.NamedCache;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the keys that each thread is loading. Spring lets a method call another with the same cache and key, as a service
 * and its repository may. The inner call must not wait for the outer call's lease.
 */
final class RunningLoads {
    @SuppressWarnings("ThreadLocalUsage") // Contexts in one JVM are independent.
    private final ThreadLocal<@Nullable LoadChain> current = new ThreadLocal<>();

    /** The loads on all threads. While it is zero, a hit skips the thread-local. */
    private final AtomicInteger count = new AtomicInteger();

    /** A load, and those that it was started from. */
    record LoadChain(NamedCache cache, Object key, @Nullable LoadChain outer) {
        /** The key of a bulk load. */
        record Several(Set<Object> keys) {}

        static boolean has(@Nullable LoadChain chain, NamedCache cache, Object key) {
            return chain != null
                    && ((chain.cache.sharesEntriesWith(cache) && chain.isOf(key)) || has(chain.outer, cache, key));
        }

        private boolean isOf(Object other) {
            return key instanceof Several several ? several.keys().contains(other) : Objects.deepEquals(key, other);
        }
    }

    @Nullable
    LoadChain current() {
        return count.get() == 0 ? null : current.get();
    }

    <T extends @Nullable Object> T within(@Nullable LoadChain chain, Supplier<T> method) {
        LoadChain before = current.get();
        current.set(chain);
        count.incrementAndGet();
        try {
            return method.get();
        } finally {
            count.decrementAndGet();
            current.set(before);
        }
    }
}
