package dev.seawall.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Gives the entries that a {@code @Cacheable}, {@code @CachePut} or {@link CacheableEach} method stores a TTL in place of
 * their cache's. It is jittered as that is.
 *
 * <pre>
 * &#64;Cacheable("tokens")
 * &#64;CacheTtl("#result.expiresAt")
 * public Token token(String client) { ... }
 * </pre>
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheTtl {
    /**
     * A time such as {@code 30s}, a {@code ${placeholder}}, or a SpEL expression over the parameters and {@code #result}.
     * An expression gives a {@code Duration}, the text of one, or the {@code Instant} or {@code Date} of the expiry. Null
     * stands for the cache's TTL, and zero or less keeps the value out of the cache.
     */
    String value();
}
