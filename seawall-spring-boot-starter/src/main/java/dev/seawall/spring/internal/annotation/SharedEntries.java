package dev.seawall.spring.internal.annotation;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Finds methods that share a cache, and whose annotations would make an eviction miss its entries. */
public final class SharedEntries {
    private final List<Store> stores = new ArrayList<>();
    private final List<ElementOperation> evictionsByElementAlone = new ArrayList<>();

    /** An annotation that stores values of a type. */
    private record Store(
            AnnotatedMethod method, CacheOperation operation, String type, boolean hasDefaultKey, boolean isTagged) {
        boolean sharesCacheWith(CacheOperation other) {
            return !Collections.disjoint(operation.getCacheNames(), other.getCacheNames());
        }
    }

    /** Adds a method, with the name of the type that its entries hold. */
    public void add(AnnotatedMethod method, Collection<CacheOperation> springs, MethodAnnotations own, String type) {
        boolean tagged = method.find(CacheTags.class) != null;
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

    /** Throws {@link IllegalStateException} for the first such method. */
    public void check() {
        evictionsByElementAlone.forEach(this::checkKey);
        stores.stream().filter(Store::isTagged).forEach(this::checkTags);
    }

    private void checkTags(Store tagged) {
        for (Store other : stores) {
            if (!other.isTagged && other.type.equals(tagged.type) && other.sharesCacheWith(tagged.operation)) {
                throw other.method.misuse(
                        CacheTags.class,
                        "is missing. " + tagged.method
                                + " tags such values in the same cache, and no tag would evict those"
                                + " of this method. Give it the same tags, or @CacheTags({}) if its entries need none.");
            }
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
