package dev.seawall.spring.internal.annotation;

import dev.seawall.LoadContext;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.spring.CacheTags;
import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.Temporal;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** The {@link CacheTtl} and the {@link CacheTags} of a method. */
public final class EntryOptions {
    private final @Nullable Duration fixedTtl;
    private final @Nullable Expression ttl;
    private final List<TagExpression> tags;

    /** What they give for one value. A null TTL is the cache's. */
    public record Values(@Nullable Duration ttl, List<String> tags) {
        public void applyTo(LoadContext load) {
            load.addTags(tags);
            if (ttl != null) {
                load.expireAfter(ttl);
            }
        }

        /** For one key of a bulk load. */
        public void applyTo(LoadContext load, Object key) {
            load.addTags(key, tags);
            if (ttl != null) {
                load.expireAfter(key, ttl);
            }
        }

        /** For the put of a key that follows. */
        public <K> void applyTo(WriteScope write, SeawallCache<K, ?> cache, K key) {
            write.tagPut(cache, key, tags);
            if (ttl != null) {
                write.expireAfter(ttl);
            }
        }
    }

    EntryOptions(
            AnnotatedMethod method,
            Expressions expressions,
            Set<String> variables,
            UnaryOperator<String> placeholders) {
        tags = TagExpression.parse(method, CacheTags.class, expressions, variables);
        CacheTtl timed = method.find(CacheTtl.class);
        try {
            String text =
                    timed == null ? null : placeholders.apply(timed.value()).strip();
            boolean computed = text != null && (text.contains("#") || text.contains("@") || text.contains("T("));
            ttl = text != null && computed ? expressions.parse(CacheTtl.class, withoutBraces(text), variables) : null;
            fixedTtl = text == null || computed ? null : parse(text);
        } catch (IllegalArgumentException unusable) {
            throw method.misuse(CacheTtl.class, "is not usable. " + unusable.getMessage());
        }
        if (fixedTtl != null && fixedTtl.compareTo(Duration.ofMillis(1)) < 0) {
            throw method.misuse(CacheTtl.class, "is " + fixedTtl + ". Set it to 1ms or more.");
        }
    }

    private static String withoutBraces(String text) {
        return text.startsWith("#{") && text.endsWith("}") ? text.substring(2, text.length() - 1) : text;
    }

    /** Spring Boot would take a bare number for milliseconds, where other libraries take it for seconds. */
    private static Duration parse(String text) {
        if (text.matches("[+-]?\\d+")) {
            throw new IllegalArgumentException("'" + text + "' has no unit. Write it as in 30s or 5m.");
        }
        return DurationStyle.detectAndParse(text);
    }

    public boolean readsContext() {
        return (ttl != null && ttl.readsContext()) || tags.stream().anyMatch(TagExpression::readsContext);
    }

    public Values evaluate(Bindings bindings) {
        return new Values(
                ttl == null ? fixedTtl : durationOf(ttl.evaluateUnlessAbsent(bindings)),
                tags.stream().flatMap(tag -> tag.evaluate(bindings).stream()).toList());
    }

    @SuppressWarnings("JavaUtilDate") // Token libraries give the expiry as one.
    private static @Nullable Duration durationOf(@Nullable Object value) {
        if (value == null || value instanceof Duration) {
            return (Duration) value;
        }
        if (value instanceof CharSequence text) {
            return parse(text.toString());
        }
        if (value instanceof Date expiry) {
            return durationOf(Instant.ofEpochMilli(expiry.getTime()));
        }
        if (value instanceof Temporal expiry) {
            return Duration.between(Instant.now(), Instant.from(expiry));
        }
        throw new IllegalArgumentException("The TTL is a " + value.getClass().getName()
                + ". Give a Duration, an Instant, or a text with a unit, as in #result.seconds + 's'.");
    }
}
