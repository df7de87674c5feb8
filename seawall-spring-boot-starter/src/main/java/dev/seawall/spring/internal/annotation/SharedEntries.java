package dev.seawall.spring.internal.annotation;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.CacheEvictEach;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Finds methods that share a cache, and whose annotations would make an eviction miss its entries. */
public final class SharedEntries {
    private static final Logger log = LoggerFactory.getLogger(SharedEntries.class);

    private final List<Store> stores = new ArrayList<>();
    private final List<ElementOperation> evictionsByElementAlone = new ArrayList<>();

    /** An annotation that stores values of a type. */
    private record Store(
            AnnotatedMethod method, CacheOperation operation, String type, boolean hasDefaultKey, boolean isTagged) {
        boolean sharesCacheWith(CacheOperation other) {
            return !Collections.disjoint(operation.getCacheNames(), other.getCacheNames());
        }
    }

    /** @param type the name of the type that the method's entries hold */
    public void add(AnnotatedMethod method, Collection<CacheOperation> springs, MethodAnnotations own, String type) {
        boolean tagged = own.options() != null && own.options().hasTags();
        springs.stream()
                .filter(operation -> !(operation instanceof CacheEvictOperation))
                .forEach(operation ->
                        stores.add(new Store(method, operation, type, !hasText(operation.getKey()), tagged)));
        ElementRead read = own.read();
        if (read != null) {
            stores.add(new Store(method, read.operation(), type, read.key == null, tagged));
        }
        own.evictions().stream().filter(eviction -> eviction.key == null).forEach(evictionsByElementAlone::add);
    }

    public void check() {
        evictionsByElementAlone.forEach(this::checkKey);
        for (Store untagged : stores) {
            stores.stream()
                    .filter(other -> other.isTagged && !untagged.isTagged)
                    .filter(other -> other.type.equals(untagged.type) && other.sharesCacheWith(untagged.operation))
                    .findFirst()
                    .ifPresent(tagged -> log.warn(
                            "{} has no @CacheTags, though {} tags the same values in the caches {}. No tag evicts what it stores.",
                            untagged.method,
                            tagged.method,
                            untagged.operation.getCacheNames()));
        }
    }

    /** An eviction that takes the same arguments as a reader is likely to mean that reader's key, which holds them all. */
    private void checkKey(ElementOperation eviction) {
        List<ResolvableType> parameters = eviction.method.parameterTypes();
        for (Store store : stores) {
            if (parameters.size() > 1
                    && store.hasDefaultKey
                    && store.sharesCacheWith(eviction.operation())
                    && areAlike(parameters, store.method.parameterTypes())) {
                throw eviction.method.misuse(
                        CacheEvictEach.class,
                        "evicts by the element alone, but the keys of " + store.method
                                + " hold the other arguments too. Give both the same key, as in \"{#language, #element}\".");
            }
        }
    }

    private static boolean areAlike(List<ResolvableType> one, List<ResolvableType> other) {
        return one.size() == other.size()
                && IntStream.range(0, one.size()).allMatch(i -> classOfOne(one.get(i)) == classOfOne(other.get(i)));
    }

    private static Class<?> classOfOne(ResolvableType parameter) {
        ResolvableType one =
                Containers.isContainer(parameter.toClass()) ? Containers.elementTypeOf(parameter) : parameter;
        return ClassUtils.resolvePrimitiveIfNecessary(one.toClass());
    }
}
