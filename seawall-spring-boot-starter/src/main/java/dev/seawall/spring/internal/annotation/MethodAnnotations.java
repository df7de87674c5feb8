package dev.seawall.spring.internal.annotation;

import static dev.seawall.spring.internal.annotation.Expressions.ELEMENT;
import static dev.seawall.spring.internal.annotation.Expressions.RESULT;
import static java.util.Objects.requireNonNullElse;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.CacheTags;
import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.EvictTags;
import java.lang.reflect.Modifier;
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
        List<ElementOperation> evictions,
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
        int modifiers = method.method().getModifiers();
        if (Modifier.isPrivate(modifiers) || Modifier.isStatic(modifiers)) {
            throw new IllegalStateException(
                    method + " has a cache annotation, but is private or static, so no proxy sees its calls.");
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
        EvictTags evict = method.find(EvictTags.class);
        if (evict != null && evict.value().length == 0) {
            throw method.misuse(EvictTags.class, "names no tag.");
        }
        List<TagExpression> evictedTags = evict == null
                ? List.of()
                : TagExpression.parse(EvictTags.class, evict.value(), expressions, Set.of(RESULT));
        if (method.method().getReturnType() == void.class
                && evictedTags.stream().anyMatch(TagExpression::needsResult)) {
            throw method.misuse(EvictTags.class, "uses #result, but the method returns nothing.");
        }
        return new MethodAnnotations(
                each == null ? null : new ElementRead(method, each, expressions, returned),
                method.findAll(CacheEvictEach.class).stream()
                        .<ElementOperation>map(eviction -> new ElementEviction(method, eviction, expressions))
                        .toList(),
                options,
                evictedTags,
                (options != null && options.readsContext())
                        || evictedTags.stream().anyMatch(TagExpression::readsContext));
    }

    /** Returns whether one of them names or describes entries, in a cache of any provider. */
    public boolean isAboutEntries() {
        return read != null || !evictions.isEmpty() || options != null;
    }

    public List<ElementOperation> operations() {
        return Stream.<ElementOperation>concat(Stream.ofNullable(read), evictions.stream())
                .toList();
    }
}
