package dev.seawall.spring.internal.advice;

import static java.util.Objects.requireNonNull;

import dev.seawall.spring.internal.advice.SeawallInterceptor.Operation;
import dev.seawall.spring.internal.annotation.ElementRead;
import dev.seawall.spring.internal.cache.NamedCache;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** What a {@code @CacheableEach} call asks for. It is made on the caller's thread, whose thread-locals the keys may depend on. */
final class Elements {
    final Operation operation;
    final ElementRead declared;

    /** Null if the call does not use the cache. */
    final @Nullable NamedCache cache;

    private final Call call;
    private final Set<@Nullable Object> distinct;

    /** Both in the order asked for. */
    private final Map<Object, Object> keyByElement = new LinkedHashMap<>();

    private final Map<Object, Origin> originByKey = new LinkedHashMap<>();

    /** The first element that has a key, which stands for all that do. */
    private record Origin(Object element, Object springKey, int position) {}

    private Elements(Call call, ElementRead declared, List<@Nullable Object> asked) {
        this.call = call;
        this.declared = declared;
        operation = call.reads.get(0);
        distinct = new LinkedHashSet<>(asked);
        Cache first = operation.caches().iterator().next();
        if (!(first instanceof NamedCache)) {
            call.cachedMethod.warnings().notCached("its cache is not one of Seawall's");
        }
        cache = first instanceof NamedCache ours && operation.applies(null) && findKeys(ours) ? ours : null;
    }

    /** Returns null if the call's collection is null. */
    static @Nullable Elements of(Call call) {
        ElementRead declared = requireNonNull(call.cachedMethod.own().read());
        List<@Nullable Object> asked = declared.elementsOf(call.bindings());
        return asked == null ? null : new Elements(call, declared, asked);
    }

    /** Returns false if an element has no key. */
    private boolean findKeys(NamedCache ours) {
        for (Object element : distinct) {
            Object key = element == null ? null : operation.keyOf(element, null);
            if (element == null || key == null) {
                return false;
            }
            try {
                Object viewKey = new Target(operation, ours, key).viewKey();
                keyByElement.put(element, viewKey);
                originByKey.putIfAbsent(viewKey, new Origin(element, key, originByKey.size()));
            } catch (RuntimeException refused) {
                call.errors().handleCacheGetError(refused, ours, key);
                return false;
            }
        }
        return true;
    }

    Set<@Nullable Object> all() {
        return distinct;
    }

    Set<Object> keys() {
        return originByKey.keySet();
    }

    Object elementOf(Object key) {
        return originOf(key).element();
    }

    Object springKeyOf(Object key) {
        return originOf(key).springKey();
    }

    /** Restores the order asked for, since a loader gets its keys as Redis answers for them. */
    Set<@Nullable Object> elementsOf(Collection<Object> keys) {
        Set<@Nullable Object> elements = new LinkedHashSet<>();
        keys.stream()
                .map(this::originOf)
                .sorted(Comparator.comparingInt(Origin::position))
                .forEachOrdered(origin -> elements.add(origin.element()));
        return elements;
    }

    private Origin originOf(Object key) {
        return requireNonNull(originByKey.get(key));
    }

    /** Returns the method's result, given the rows by key. */
    Object resultByKey(Map<Object, Object> rows) {
        LinkedHashMap<@Nullable Object, Object> ordered = new LinkedHashMap<>();
        boolean isMap = declared.rows().isMap();
        keyByElement.forEach((element, key) -> {
            Object row = rows.get(key);
            if (row != null && (isMap || elementOf(key).equals(element))) {
                ordered.put(element, row);
            }
        });
        return declared.rows().join(ordered);
    }

    /** Returns the method's result, given the rows by element. */
    Object resultByElement(Map<@Nullable Object, Object> rows) {
        LinkedHashMap<@Nullable Object, Object> ordered = new LinkedHashMap<>();
        distinct.stream().filter(rows::containsKey).forEach(element -> ordered.put(element, rows.get(element)));
        return declared.rows().join(ordered);
    }

    /** Throws as {@link Call#checkContext} does. One key tells as much as all. */
    void checkContext() {
        if (cache != null && !originByKey.isEmpty()) {
            Object key = keys().iterator().next();
            call.checkContext(operation, cache, key, here -> requireNonNull(here.keyOf(elementOf(key), null)));
        }
    }
}
