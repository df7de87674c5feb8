package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.cache.Futures;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Evicts for calls that ran before their caches could be built. That happens when a cache's options depend on a bean whose
 * initialization makes the call. The keys are evicted once all beans exist.
 */
final class DeferredEvictions {
    private static final Logger log = LoggerFactory.getLogger(DeferredEvictions.class);

    /** A method with this many calls clears its caches instead. */
    private static final int MAX_CALLS = 1_000;

    private final Map<Method, List<ProxyMethodInvocation>> calls = new HashMap<>();

    synchronized void add(ProxyMethodInvocation invocation) {
        List<ProxyMethodInvocation> ofMethod =
                calls.computeIfAbsent(invocation.getMethod(), first -> new ArrayList<>());
        if (ofMethod.size() < MAX_CALLS) {
            ofMethod.add(invocation);
        }
    }

    void run(Function<ProxyMethodInvocation, Call> binding) {
        for (List<ProxyMethodInvocation> ofMethod : drain()) {
            boolean overflowed = ofMethod.size() == MAX_CALLS;
            for (ProxyMethodInvocation invocation : overflowed ? ofMethod.subList(0, 1) : ofMethod) {
                try {
                    evict(binding.apply(invocation), overflowed);
                } catch (RuntimeException failure) {
                    log.warn("{} ran during the start, and its eviction failed", invocation.getMethod(), failure);
                }
            }
        }
    }

    private synchronized List<List<ProxyMethodInvocation>> drain() {
        List<List<ProxyMethodInvocation>> all = List.copyOf(calls.values());
        calls.clear();
        return all;
    }

    private static void evict(Call call, boolean all) {
        for (Operation write : call.writes) {
            PrecomputedKey precomputed = call.precomputedKeyOf(write);
            boolean unknown = all || write.declaration.keyNeedsResult;
            if (unknown || precomputed != null) {
                write.targetsAt(unknown || precomputed == null ? Target.ALL : precomputed.key()).stream()
                        .flatMap(target -> target.each().stream())
                        .forEach(target -> Futures.join(MethodWrite.evictAtOnce(call, target)));
            }
        }
        if (call.evictedTags != null) {
            TagWrite tags = new TagWrite(call.advice.node());
            tags.addLate(call.evictedTags.beforeMethod());
            Futures.join(tags.sendAll());
        }
    }
}
