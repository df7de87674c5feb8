package dev.seawall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;
import org.springframework.core.annotation.AliasFor;

/**
 * Caches a method from a collection of keys to their rows by element, in the entries that {@code @Cacheable} uses. The
 * method gets only the keys that are missing, and Redis is asked for all in one round trip.
 *
 * <pre>
 * &#64;CacheableEach("products")
 * public Map&lt;Long, Product&gt; products(Collection&lt;Long&gt; ids) { ... }
 * </pre>
 *
 * <p>The method returns a {@code Map}, a {@code List} or a {@code Set}, a future or a {@code Mono} of one, or a
 * {@code Flux}. Its caller gets one row for each distinct key that has one, in the order asked for. A key without a row
 * is remembered as absent. A row must not depend on which other keys were asked for.
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheableEach {
    /** The cache's name. The default is that of the class's {@code @CacheConfig}. */
    @AliasFor("cacheNames")
    String[] value() default {};

    /** The same as {@link #value}. Of several caches, only the first is used. */
    @AliasFor("value")
    String[] cacheNames() default {};

    /** The parameter that holds the keys, such as {@code #ids}. It is needed only if several could. */
    String elements() default "";

    /**
     * A SpEL expression for the key of one {@code #element}. By default the key generator gets the method's arguments, with
     * the element in the collection's place, so the other arguments are part of the key.
     */
    String key() default "";

    /**
     * A SpEL expression for the element that a row answers, where {@code #result} is the row. It is for a method that returns no
     * {@code Map}, and the default is {@code #result.id}.
     */
    String matchBy() default "";

    /** A SpEL expression over the whole call. If it is false, the cache is not used. */
    String condition() default "";

    /** A SpEL expression that keeps one row out of the cache. {@code #result} is the row, or null if its {@code #element} has none. */
    String unless() default "";

    /** As in {@code @Cacheable}. */
    String keyGenerator() default "";

    /** As in {@code @Cacheable}. */
    String cacheManager() default "";

    /** As in {@code @Cacheable}. It is asked once for the whole call. */
    String cacheResolver() default "";
}
