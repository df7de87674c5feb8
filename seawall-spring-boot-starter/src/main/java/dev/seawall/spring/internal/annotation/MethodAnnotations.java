package dev.seawall.spring.internal.annotation;

import static dev.seawall.spring.internal.annotation.Expressions.ELEMENT;
import static dev.seawall.spring.internal.annotation.Expressions.RESULT;
import static java.util.Objects.requireNonNullElse;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.EvictTags;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;

/**
 * Seawall's own cache annotations on one method.
 *
 * @param readsContext whether a tag or the TTL may depend on a thread-local
 */
public record MethodAnnotations(
        @Nullable ElementRead read,
        List<ElementEviction> evictions,
        @Nullable EntryOptions options,
        List<TagExpression> evictedTags,
        boolean readsContext) {
    private static final MethodAnnotations NONE = new MethodAnnotations(null, List.of(), null, List.of(), false);

    /**
     * Throws {@link IllegalStateException}, with the method's name, if one is misused.
     *
     * @param springs the operations of Spring's annotations on the method
     * @param returned the type of the method's value, without a future or the like around it
     */
    public static MethodAnnotations of(
            AnnotatedMethod method,
            Collection<CacheOperation> springs,
            ResolvableType returned,
            ConfigurableBeanFactory beans) {
        if (!method.isAnnotated()) {
            return NONE;
        }
        if (method.isHiddenFromProxies()) {
            throw new IllegalStateException(
                    method + " has a cache annotation, but is private, static or final, so no proxy sees its calls.");
        }
        Expressions expressions = new Expressions(method, beans);
        CacheableEach each = method.find(CacheableEach.class);
        if (each != null && (method.evicts() || !springs.isEmpty())) {
            throw method.misuse(
                    CacheableEach.class, "goes with @CacheTtl and @CacheTags only. Move the other cache annotations.");
        }
        if (!method.findAll(CacheEvictEach.class).isEmpty()
                && springs.stream()
                        .anyMatch(operation -> operation instanceof CacheableOperation read && read.isSync())) {
            throw method.misuse(CacheEvictEach.class, "cannot go with sync = true. Drop that, which changes nothing.");
        }
        boolean stores = each != null || !springs.stream().allMatch(CacheEvictOperation.class::isInstance);
        EntryOptions options = null;
        if (method.find(CacheTtl.class) != null || method.find(CacheTags.class) != null) {
            if (!stores) {
                throw method.misuse(
                        method.find(CacheTtl.class) != null ? CacheTtl.class : CacheTags.class,
                        "needs a @Cacheable, a @CachePut or a @CacheableEach beside it, since the method caches nothing.");
            }
            options = new EntryOptions(
                    method,
                    expressions,
                    each == null ? Set.of(RESULT) : Set.of(RESULT, ELEMENT),
                    text -> requireNonNullElse(beans.resolveEmbeddedValue(text), text));
        }
        List<TagExpression> evictedTags = TagExpression.parse(method, EvictTags.class, expressions, Set.of(RESULT));
        if (evictedTags.isEmpty() && method.find(EvictTags.class) != null) {
            throw method.misuse(EvictTags.class, "names no tag.");
        }
        return new MethodAnnotations(
                each == null ? null : new ElementRead(method, each, expressions, returned),
                method.findAll(CacheEvictEach.class).stream()
                        .map(eviction -> new ElementEviction(method, eviction, expressions))
                        .toList(),
                options,
                evictedTags,
                (options != null && options.readsContext())
                        || evictedTags.stream().anyMatch(TagExpression::readsContext));
    }

    public boolean isEmpty() {
        return read == null && evictions.isEmpty() && options == null && evictedTags.isEmpty();
    }

    public List<ElementOperation> operations() {
        return Stream.<ElementOperation>concat(Stream.ofNullable(read), evictions.stream())
                .toList();
    }
}
