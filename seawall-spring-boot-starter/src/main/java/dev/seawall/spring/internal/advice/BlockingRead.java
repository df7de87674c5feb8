package dev.seawall.spring.internal.advice;

import static dev.seawall.spring.internal.cache.ContextPropagator.inContext;

import dev.seawall.Answer;
import dev.seawall.Loader;
import dev.seawall.SeawallCache;
import dev.seawall.spring.internal.advice.RunningLoads.LoadChain;
import dev.seawall.spring.internal.cache.Keys;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/** A {@code @Cacheable} call that waits for its value. */
final class BlockingRead extends Read {
    private static final Executor NO_CONTEXT = Runnable::run;

    private final Supplier<@Nullable Object> method;

    BlockingRead(Call call, Supplier<@Nullable Object> method) {
        super(call, call.readTargets());
        this.method = method;
    }

    @Nullable
    Object run() {
        if (targets.size() != 1 || !(targets.get(0).cache() instanceof NamedCache)) {
            for (int index = 0; index < targets.size(); index++) {
                Cache.ValueWrapper hit = peek(index);
                if (hit != null && isAnswer(hit.get())) {
                    return hit.get();
                }
            }
        }
        return load(0);
    }

    private Cache.@Nullable ValueWrapper peek(int index) {
        Target target = targets.get(index);
        try {
            return target.cache() instanceof NamedCache cache
                    ? NamedCache.wrap(lookUp(index, cache, target.viewKey()))
                    : target.cache().get(target.key());
        } catch (ThrowableWrapper ofMethod) {
            throw ofMethod;
        } catch (RuntimeException error) {
            call.errors().handleCacheGetError(error, target.cache(), target.key());
            return null;
        }
    }

    /** A miss goes on to the next cache, but a suspect entry must be reloaded where it lies. */
    private @Nullable Answer<Object> lookUp(int index, NamedCache cache, Object key) {
        SeawallCache<Object, Object> view = viewOf(cache);
        LoadChain outer = call.advice.running.current();
        if (LoadChain.has(outer, cache, key)) {
            return view.lookupIfPresent(key);
        }
        Executor context = view.loadsElsewhere() ? call.advice.context.capture() : NO_CONTEXT;
        return view.lookupIfPresent(key, same -> asLoader(index, new LoadChain(cache, key, outer), context));
    }

    private @Nullable Object load(int index) {
        if (index == targets.size()) {
            return noteComputed(method.get());
        }
        Target target = targets.get(index);
        if (!(target.cache() instanceof NamedCache cache)) {
            return putInOtherProvider(target, load(index + 1));
        }
        LoadChain outer = call.advice.running.current();
        try {
            Object key = target.viewKey();
            if (!LoadChain.has(outer, cache, key)) {
                SeawallCache<Object, Object> view = viewOf(cache);
                Executor context = view.loadsElsewhere() ? call.advice.context.capture() : NO_CONTEXT;
                Loader<Object, Object> loader = same -> asLoader(index, new LoadChain(cache, key, outer), context);
                Object value = view.get(key, loader);
                if (isAnswer(value)) {
                    return value;
                }
                Object other = Keys.besides(key);
                if (other != null) {
                    return view.get(other, loader);
                }
            }
        } catch (RuntimeException failure) {
            Cache.ValueWrapper computed = recover(failure, target);
            if (computed != null) {
                return computed.get();
            }
        }
        return load(index + 1);
    }

    private @Nullable Object asLoader(int index, LoadChain chain, Executor context) {
        Target target = targets.get(index);
        try {
            return inContext(call.isOnCallersThread() ? NO_CONTEXT : context, () -> {
                call.checkContext(target, chain.cache(), chain.key());
                Object value = call.advice.running.within(chain, () -> load(index + 1));
                return decideStorage(target, value, chain.cache().seawall().currentLoad());
            });
        } catch (RuntimeException failure) {
            throw fromLoader(failure);
        }
    }
}
