package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** In an eviction, the {@code #result} of a Flux is its first element in Spring 6.2, and its list in 7.1. */
final class FluxEvictionKeys {
    private FluxEvictionKeys() {}

    /** Returns the targets of each meaning that the annotation's expressions fit, and throws if they fit neither. */
    static List<Target> of(Call call, Operation eviction, List<Object> elements) {
        List<Target> targets = new ArrayList<>();
        RuntimeException ofFirst = null;
        try {
            targets.addAll(targetsOf(eviction, eviction, elements.isEmpty() ? null : elements.get(0)));
        } catch (RuntimeException unfit) {
            ofFirst = unfit;
        }
        try {
            // An operation remembers what its condition gave.
            targets.addAll(targetsOf(eviction, ofFirst == null ? call.bind(eviction.declaration) : eviction, elements));
        } catch (RuntimeException unfit) {
            if (ofFirst != null) {
                ofFirst.addSuppressed(unfit);
                throw ofFirst;
            }
        }
        return targets;
    }

    private static List<Target> targetsOf(Operation eviction, Operation condition, @Nullable Object result) {
        List<Target> targets = condition.applies(result) ? eviction.targets(result) : List.of();
        for (Target target : targets) {
            if (target.cache() instanceof NamedCache cache && !target.isAll()) {
                // Throws if that is no key.
                var unused = cache.getNativeCache().invalidationOf(target.viewKey());
            }
        }
        return targets;
    }
}
