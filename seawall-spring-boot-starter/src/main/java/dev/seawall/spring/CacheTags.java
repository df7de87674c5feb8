package dev.seawall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Tags the entries that a {@code @Cacheable}, {@code @CachePut} or {@link CacheableEach} method stores, so that
 * {@link EvictTags} and {@link dev.seawall.Seawall#invalidateTag} reach them. Every method that stores values of that type in that cache
 * must then have it, if only as {@code @CacheTags({})}.
 *
 * <pre>
 * &#64;Cacheable("products")
 * &#64;CacheTags("'shop:' + #result.shopId")
 * public Product product(long id) { ... }
 * </pre>
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheTags {
    /**
     * SpEL expressions over the parameters and {@code #result}, which with {@link CacheableEach} is one row. Each gives a
     * string, a number, a UUID or an enum, a collection or an array of those, or null for no tag. One that needs a
     * {@code #result} gives no tag where that is null.
     */
    String[] value();
}
