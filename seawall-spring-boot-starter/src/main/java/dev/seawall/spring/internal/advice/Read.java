package dev.seawall.spring.internal.advice;

import dev.seawall.LoadContext;
import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.SeawallCache;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;
import org.springframework.util.ReflectionUtils;

/**
 * What the blocking and the asynchronous form of a {@code @Cacheable} call share. With several caches, the first hit
 * answers. If all miss, the loader of each cache reads through the next, and the loader of the last runs the method.
 */
abstract class Read {
    final Call call;
    final List<Target> targets;

    private volatile Cache.@Nullable ValueWrapper computed;

    Read(Call call, List<Target> targets) {
        this.call = call;
        this.targets = targets;
    }

    final @Nullable Object noteComputed(@Nullable Object value) {
        computed = () -> value;
        return value;
    }

    /** Returns whether this call ran the method. */
    final boolean hasComputed() {
        return computed != null;
    }

    /**
     * Returns whether a value that the cache gave is the method's answer. A {@code @CacheableEach} remembers an absent row as
     * null, where this method may throw, or give an empty list. It then asks again under {@link Keys#besides another key}, so
     * that its load passes the gate.
     */
    final boolean isAnswer(@Nullable Object value) {
        Cache.ValueWrapper own = computed;
        return value != null || call.cachedMethod.takesNulls() || (own != null && own.get() == null);
    }

    final SeawallCache<Object, Object> viewOf(NamedCache cache) {
        return cache.view(call.cachedMethod.result().type);
    }

    /**
     * Passes a cache's failure to the error handler, and rethrows any other. If the handler swallows it, this returns the
     * method's value, or null if the method has not run yet.
     */
    final Cache.@Nullable ValueWrapper recover(Throwable failure, Target target) {
        RuntimeException error = cacheFailureIn(failure);
        Cache.ValueWrapper value = computed;
        if (value != null) {
            call.errors().handleCachePutError(error, target.cache(), target.key(), value.get());
        } else {
            call.errors().handleCacheGetError(error, target.cache(), target.key());
        }
        return value;
    }

    /** Returns the failure if it is the cache's, and otherwise throws it. */
    static RuntimeException cacheFailureIn(Throwable failure) {
        // An error handler that swallowed a refusal would send the load to the database after all.
        if (!(failure instanceof RuntimeException error)
                || error instanceof ThrowableWrapper
                || error instanceof OverloadedException
                || error instanceof RedisUnavailableException) {
            ReflectionUtils.rethrowRuntimeException(failure);
            throw new AssertionError(failure);
        }
        return error;
    }

    final @Nullable Object putInOtherProvider(Target target, @Nullable Object value) {
        if (call.shouldStore(target, value) && call.mayStoreInOtherProvider()) {
            try {
                target.cache().put(target.key(), value);
            } catch (RuntimeException error) {
                call.errors().handleCachePutError(error, target.cache(), target.key(), value);
            }
        }
        return value;
    }

    final @Nullable Object decideStorage(Target target, @Nullable Object value, LoadContext load) {
        boolean stores = call.shouldStore(target, value);
        if (stores && target.cache() instanceof NamedCache cache) {
            cache.noteReturnOf(call.invocation.getMethod(), call.cachedMethod.result().type);
            cache.passTtl(target.key(), value, load::expireAfter);
        }
        if (!stores
                || !call.describeEntry(
                        call.bindings().withResult(value),
                        () -> call.checkContext(targets),
                        entry -> entry.applyTo(load))) {
            load.doNotCache();
        }
        return value;
    }

    /** Wraps a loader's failure, so that {@link #recover} does not take it for the cache's. */
    static ThrowableWrapper fromLoader(Throwable failure) {
        return failure instanceof ThrowableWrapper wrapped ? wrapped : new ThrowableWrapper(failure);
    }
}
