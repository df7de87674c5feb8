package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.cache.NamedCache;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows which keys each thread's methods are loading. Spring lets a method call another with the same cache and key, as
 * a service and its repository may, and the inner one must not wait for the outer's lease.
 */
final class RunningMethods {
    @SuppressWarnings("ThreadLocalUsage") // Contexts in one JVM are independent.
    private final ThreadLocal<@Nullable Chain> current = new ThreadLocal<>();

    /** While it is zero, a hit asks no thread-local. */
    private final AtomicInteger count = new AtomicInteger();

    /** A load, and those that it was started from. */
    record Chain(NamedCache cache, Object key, @Nullable Chain outer) {
        static boolean has(@Nullable Chain chain, NamedCache cache, Object key) {
            return chain != null
                    && ((chain.cache == cache && Objects.deepEquals(chain.key, key)) || has(chain.outer, cache, key));
        }
    }

    @Nullable
    Chain current() {
        return count.get() == 0 ? null : current.get();
    }

    <T extends @Nullable Object> T within(@Nullable Chain chain, Supplier<T> method) {
        Chain before = current.get();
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
