package dev.seawall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Evicts every entry that has one of these {@linkplain CacheTags tags}, in all caches, as a write around the method. It
 * ends with the method's transaction, and also evicts if the method throws.
 *
 * <pre>
 * &#64;EvictTags("'shop:' + #shopId")
 * public void close(long shopId) { ... }
 * </pre>
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface EvictTags {
    /** SpEL expressions, as in {@link CacheTags#value}. One that uses {@code #result} is known only after the method. */
    String[] value();
}
