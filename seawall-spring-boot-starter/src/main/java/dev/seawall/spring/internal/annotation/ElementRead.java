package dev.seawall.spring.internal.annotation;

import static dev.seawall.spring.internal.annotation.Expressions.ELEMENT;
import static dev.seawall.spring.internal.annotation.Expressions.RESULT;

import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.ResolvableType;
import org.springframework.util.ObjectUtils;

/** A {@link CacheableEach}. */
public final class ElementRead extends ElementOperation {
    private final int parameter;
    private final Class<?> containerType;
    private final Rows rows;
    private final @Nullable Expression unless;

    ElementRead(AnnotatedMethod method, CacheableEach annotation, Expressions expressions, ResolvableType returned) {
        super(method, annotation, new CacheableOperation.Builder(), expressions, Set.of());
        parameter = annotation.elements().isBlank()
                ? onlyContainerOf(method, CacheableEach.class)
                : indexOf(method, annotation.elements());
        containerType = method.parameterTypes().get(parameter).toClass();
        if (!Containers.canCreate(containerType)) {
            throw method.misuse(
                    CacheableEach.class,
                    "takes its keys as a " + containerType.getName()
                            + ". Declare a Collection, a List, a Set, an Iterable or an array.");
        }
        rows = new Rows(method, annotation.matchBy(), expressions, parameter, returned);
        unless = expressions.parseIfSet(CacheableEach.class, annotation.unless(), Set.of(ELEMENT, RESULT));
    }

    private static int indexOf(AnnotatedMethod method, String elements) {
        Integer index = method.parameterIndexes().get(elements.strip().replaceFirst("^#", ""));
        if (index == null || index >= method.parameterTypes().size()) {
            throw method.misuse(
                    CacheableEach.class,
                    "has elements = \"" + elements + "\". Name a parameter, and compile with -parameters.");
        }
        return index;
    }

    public Rows rows() {
        return rows;
    }

    @Override
    public boolean applies(Bindings call) {
        return condition == null || Boolean.TRUE.equals(condition.evaluate(call));
    }

    @Override
    public boolean needsResult() {
        return false;
    }

    @Override
    public @Nullable List<@Nullable Object> elementsOf(Bindings call) {
        return Containers.elementsOf(call.arguments()[parameter]);
    }

    /** Returns the arguments with which the method loads some elements. */
    public @Nullable Object[] argumentsFor(Bindings call, Collection<? extends @Nullable Object> elements) {
        return replaced(call, Containers.create(containerType, elements));
    }

    /** Those of a method that takes one key, with its varargs spread as Spring spreads them. */
    @Override
    @Nullable
    Object[] argumentsOfKey(Bindings call) {
        @Nullable Object[] arguments = replaced(call, call.element());
        int last = arguments.length - 1;
        return method.method().isVarArgs() && last != parameter
                ? Stream.concat(
                                Arrays.stream(arguments, 0, last),
                                Arrays.stream(ObjectUtils.toObjectArray(arguments[last])))
                        .toArray()
                : arguments;
    }

    private @Nullable Object[] replaced(Bindings call, @Nullable Object argument) {
        @Nullable Object[] arguments = call.arguments().clone();
        arguments[parameter] = argument;
        return arguments;
    }

    /** Returns whether {@code unless} keeps the bound row out of the cache. One that needs a row says nothing of an absent one. */
    public boolean vetoes(Bindings row) {
        return unless != null && Boolean.TRUE.equals(unless.evaluateUnlessAbsent(row));
    }
}
