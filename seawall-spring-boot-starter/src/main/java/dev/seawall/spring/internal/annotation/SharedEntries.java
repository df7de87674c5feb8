package dev.seawall.spring.internal.annotation;

import static org.springframework.util.StringUtils.hasText;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.beans.BeanUtils;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CachePutOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Finds methods that share a cache, and whose annotations would make an eviction miss its entries. */
public final class SharedEntries {
    private final List<Store> stores = new ArrayList<>();
    private final List<CacheOperation> bulkReads = new ArrayList<>();
    private final List<ElementEviction> evictionsByElementAlone = new ArrayList<>();

    /** An annotation that stores values of a type. */
    private record Store(
            AnnotatedMethod method, CacheOperation operation, Type type, boolean hasDefaultKey, boolean isTagged) {
        Class<?> raw() {
            return ResolvableType.forType(type).toClass();
        }

        /** A put reaches every reader whose type the value has. */
        boolean storesFor(Store reader) {
            return type.getTypeName().equals(reader.type.getTypeName())
                    || (operation instanceof CachePutOperation
                            && raw() != reader.raw()
                            && (raw().isAssignableFrom(reader.raw())
                                    || reader.raw().isAssignableFrom(raw())));
        }

        boolean sharesCacheWith(CacheOperation other) {
            return !Collections.disjoint(namesOf(operation), namesOf(other));
        }
    }

    /** To an adopted manager, {@code users#30m} may be {@code users} with a TTL. */
    private static List<String> namesOf(CacheOperation operation) {
        return operation.getCacheNames().stream()
                .map(name -> name.replaceFirst("#.*", ""))
                .toList();
    }

    /** Adds a method, with the type that its entries hold. */
    public void add(AnnotatedMethod method, Collection<CacheOperation> springs, MethodAnnotations own, Type type) {
        boolean tagged = method.hasCacheTags();
        springs.stream()
                .filter(operation -> !(operation instanceof CacheEvictOperation))
                .forEach(operation ->
                        stores.add(new Store(method, operation, type, !hasText(operation.getKey()), tagged)));
        ElementRead read = own.read();
        if (read != null) {
            stores.add(new Store(method, read.operation(), type, read.key == null, tagged));
            bulkReads.add(read.operation());
        }
        own.evictions().stream().filter(eviction -> eviction.key == null).forEach(evictionsByElementAlone::add);
    }

    /** Returns whether a {@code @CacheableEach} may fill a cache of the operation. With no name, it may be any cache. */
    public boolean hasBulkReader(CacheOperation operation) {
        List<String> names = namesOf(operation);
        return bulkReads.stream()
                .map(SharedEntries::namesOf)
                .anyMatch(ofBulk -> ofBulk.isEmpty() || names.isEmpty() || !Collections.disjoint(ofBulk, names));
    }

    /** Throws {@link IllegalStateException} for the first such method. */
    public void check() {
        evictionsByElementAlone.forEach(this::checkKey);
        evictionsByElementAlone.forEach(this::checkElementsAreKeys);
        stores.stream().filter(Store::isTagged).forEach(this::checkTags);
    }

    private void checkTags(Store tagged) {
        for (Store other : stores) {
            if (!other.isTagged && other.storesFor(tagged) && other.sharesCacheWith(tagged.operation)) {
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

    /** Without a {@code key}, {@code saveAll(products)} would evict entries that no method reads. */
    private void checkElementsAreKeys(ElementEviction eviction) {
        Class<?> element = eviction.elementType();
        List<Store> sharing = stores.stream()
                .filter(store -> store.sharesCacheWith(eviction.operation()))
                .toList();
        boolean areValues = sharing.stream().anyMatch(store -> store.raw() == element);
        boolean mayBeKeys = element == Object.class
                || BeanUtils.isSimpleValueType(element)
                || hasText(eviction.operation().getKeyGenerator())
                || sharing.stream()
                        .filter(store -> store.operation instanceof CacheableOperation)
                        .flatMap(store -> store.method.parameterTypes().stream())
                        .anyMatch(parameter -> classOfOne(parameter).isAssignableFrom(element));
        if (areValues && !mayBeKeys) {
            throw eviction.method.misuse(
                    CacheEvictEach.class,
                    "takes the cached values themselves for keys. Set a key, as in \"#element.id\".");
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
