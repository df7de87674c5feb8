package dev.seawall.spring.internal.annotation;

import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** One expression of a {@code @CacheTags} or an {@code @EvictTags}. */
public final class TagExpression {
    private final Expression expression;

    private TagExpression(Expression expression) {
        this.expression = expression;
    }

    static List<TagExpression> parse(
            AnnotatedMethod method,
            Class<? extends Annotation> annotation,
            Expressions expressions,
            Set<String> variables) {
        return method.valuesOf(annotation).stream()
                .map(text -> new TagExpression(expressions.parse(annotation, text, variables)))
                .toList();
    }

    public boolean needsResult() {
        return expression.uses(Expressions.RESULT);
    }

    public boolean readsContext() {
        return expression.readsContext();
    }

    public List<String> evaluate(Bindings bindings) {
        Object value = ObjectUtils.unwrapOptional(expression.evaluateUnlessAbsent(bindings));
        List<@Nullable Object> several = Containers.elementsOf(value);
        List<String> tags = new ArrayList<>();
        if (several == null) {
            addTo(tags, value);
        } else {
            several.forEach(each -> addTo(tags, each));
        }
        return tags;
    }

    /** Another object's text may differ between its reader and its writer. */
    private static void addTo(List<String> tags, @Nullable Object tag) {
        if (tag instanceof Enum<?> constant) {
            tags.add(constant.name());
        } else if (tag instanceof CharSequence || tag instanceof Number || tag instanceof UUID) {
            tags.add(tag.toString());
        } else if (tag != null) {
            throw new IllegalArgumentException(
                    "A tag is a " + tag.getClass().getName() + ". Use a string, a number, a UUID or an enum.");
        }
    }
}
