package dev.seawall.spring.internal.annotation;

import static dev.seawall.spring.internal.annotation.Expressions.RESULT;

import dev.seawall.spring.CacheEvictEach;
import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;

/** A {@link CacheEvictEach}. */
public final class ElementEviction extends ElementOperation {
    private final Expression elements;

    /** The parameter that holds the elements, or -1 if they come from another expression. */
    private final int parameter;

    private final ResolvableType container;

    ElementEviction(AnnotatedMethod method, CacheEvictEach annotation, Expressions expressions) {
        super(method, annotation, new CacheEvictOperation.Builder(), expressions, Set.of(RESULT));
        String text = annotation.elements().isBlank()
                ? "#p" + onlyContainerOf(method, CacheEvictEach.class)
                : annotation.elements();
        elements = expressions.parse(CacheEvictEach.class, text, Set.of(RESULT));
        parameter = elements.uses(RESULT)
                ? -1
                : method.parameterIndexes().getOrDefault(text.strip().substring(1), -1);
        container =
                parameter < 0 ? ResolvableType.NONE : method.parameterTypes().get(parameter);
        Class<?> type = container.toClass();
        if (BeanUtils.isSimpleValueType(type) || Map.class.isAssignableFrom(type)) {
            throw notAContainer(type);
        }
    }

    /** Returns {@code Object} if only a call can tell. */
    Class<?> elementType() {
        return Containers.elementTypeOf(container).toClass();
    }

    private IllegalStateException notAContainer(Class<?> type) {
        return method.misuse(
                CacheEvictEach.class, "has elements that are a " + type.getName() + ". Give a collection or an array.");
    }

    /** Replaces an {@code Iterable} that may give its elements only once, since both the eviction and the method need them. */
    public void makeRepeatable(@Nullable Object[] arguments) {
        if (container.toClass() == Iterable.class && !(arguments[parameter] instanceof Collection)) {
            arguments[parameter] = Containers.elementsOf(arguments[parameter]);
        }
    }

    /** Evicts if in doubt, as when the condition needs a result and there is none. */
    @Override
    public boolean applies(Bindings call) {
        return condition == null || !Boolean.FALSE.equals(condition.evaluateUnlessAbsent(call));
    }

    @Override
    public boolean needsResult() {
        return elements.uses(RESULT) || (key != null && key.uses(RESULT));
    }

    @Override
    public @Nullable List<@Nullable Object> elementsOf(Bindings call) {
        Object value = ObjectUtils.unwrapOptional(elements.evaluateUnlessAbsent(call));
        List<@Nullable Object> found = Containers.elementsOf(value);
        if (found == null && value != null) {
            throw notAContainer(value.getClass());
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
