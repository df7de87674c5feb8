package dev.seawall.spring.internal.annotation;

import static dev.seawall.spring.internal.annotation.Expressions.ELEMENT;
import static dev.seawall.spring.internal.annotation.Expressions.RESULT;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ObjectUtils;

/** A {@link CacheEvictEach}. */
final class ElementEviction extends ElementOperation {
    private final Expression elements;

    ElementEviction(AnnotatedMethod method, CacheEvictEach annotation, Expressions expressions) {
        super(method, annotation, new CacheEvictOperation.Builder(), expressions, Set.of(ELEMENT, RESULT));
        String text = annotation.elements().isBlank()
                ? "#p" + onlyContainerOf(method, CacheEvictEach.class)
                : annotation.elements();
        elements = expressions.parse(CacheEvictEach.class, text, Set.of(RESULT));
    }

    @Override
    public boolean needsResult() {
        return elements.uses(RESULT) || (key != null && key.uses(RESULT));
    }

    @Override
    public @Nullable List<@Nullable Object> elementsOf(Bindings call) {
        Object container = ObjectUtils.unwrapOptional(elements.evaluateUnlessAbsent(call));
        List<@Nullable Object> found = Containers.elementsOf(container);
        if (found == null && container != null) {
            throw method.misuse(
                    CacheEvictEach.class,
                    "has elements that are a " + container.getClass().getName() + ". Give a collection or an array.");
        }
        return found;
    }

    /** The other arguments say how the rows change. Spring's generator drops the last argument of a suspending function. */
    @Override
    @Nullable
    Object[] argumentsOfKey(Bindings call) {
        return KotlinDetector.isSuspendingFunction(method.method())
                ? new @Nullable Object[] {call.element(), call.arguments()[call.arguments().length - 1]}
                : new @Nullable Object[] {call.element()};
    }
}
