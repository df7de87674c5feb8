package dev.seawall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;
import org.springframework.core.annotation.AliasFor;

/**
 * Evicts the key of each element of a collection, in one write around the method. In all else it is a {@code @CacheEvict}.
 *
 * <pre>
 * &#64;CacheEvictEach(cacheNames = "products", key = "#element.id")
 * public void saveAll(List&lt;Product&gt; products) { ... }
 * </pre>
 */
@Repeatable(CacheEvictEach.List.class)
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheEvictEach {
    /** The caches' names. The default is those of the class's {@code @CacheConfig}. */
    @AliasFor("cacheNames")
    String[] value() default {};

    /** The same as {@link #value}. */
    @AliasFor("value")
    String[] cacheNames() default {};

    /**
     * A SpEL expression for the collection or array, such as {@code #order.productIds} or {@code #result}. The default is
     * the method's only such parameter.
     */
    String elements() default "";

    /** A SpEL expression for the key of one {@code #element}. By default the key generator gets the element alone. */
    String key() default "";

    /** A SpEL expression over the whole call. If it is false, nothing is evicted. */
    String condition() default "";

    /** As in {@code @CacheEvict}. */
    String keyGenerator() default "";

    /** As in {@code @CacheEvict}. */
    String cacheManager() default "";

    /** As in {@code @CacheEvict}. It is asked once for the whole call. */
    String cacheResolver() default "";

    /** Holds the annotation where it is repeated. */
    @Documented
    @Reflective
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
    @interface List {
        /** The annotations. */
        CacheEvictEach[] value();
    }
}
