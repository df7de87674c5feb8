package dev.seawall.spring.internal.annotation;

import dev.seawall.spring.CacheableEach;
import dev.seawall.spring.internal.annotation.Expressions.Expression;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.text.Collator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationException;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Takes the result of a {@link CacheableEach} method apart into each element's row, and puts rows together again. */
public final class Rows {
    /** Finds the property in a name such as {@code findByShopIdIn} or {@code findByActiveTrueAndShopIdIn}. */
    private static final Pattern DERIVED_QUERY = Pattern.compile(".*(?:By|And)([A-Z]\\w*?)In(?=$|[A-Z])");

    private final Class<?> resultType;
    private final ResolvableType rowType;

    /** Gives a row's element. It is null for a {@code Map}, whose keys do. */
    private final @Nullable Expression matchBy;

    /** A result that is not one row or none for each element. Its message quotes no key and no value. */
    public static final class MismatchException extends Exception {
        private static final long serialVersionUID = 1L;

        private MismatchException(String problem) {
            super(problem, null, false, false);
        }
    }

    Rows(AnnotatedMethod method, String matchBy, Expressions expressions, int parameter, ResolvableType returned) {
        ResolvableType elementType =
                Containers.elementTypeOf(method.parameterTypes().get(parameter));
        resultType = returned.toClass();
        if (Map.class.isAssignableFrom(resultType) && resultType.isAssignableFrom(LinkedHashMap.class)) {
            if (!matchBy.isBlank()) {
                throw method.misuse(CacheableEach.class, "returns a Map, which needs no matchBy. Drop it.");
            }
            if (!canBeEqual(returned.asMap().getGeneric(0).toClass(), elementType.toClass())) {
                throw method.misuse(CacheableEach.class, "returns a Map whose keys are not of the elements' type.");
            }
            rowType = returned.asMap().getGeneric(1);
            this.matchBy = null;
        } else if (Containers.canCreate(resultType)) {
            rowType = Containers.elementTypeOf(returned);
            if (matchBy.isBlank() && rowType.toClass() != Object.class) {
                checkKeysAreIds(method, parameter, elementType.toClass(), rowType.toClass());
            }
            this.matchBy = expressions.parse(
                    CacheableEach.class, matchBy.isBlank() ? "#result.id" : matchBy, Set.of(Expressions.RESULT));
        } else {
            throw method.misuse(
                    CacheableEach.class,
                    "returns " + resultType.getName() + ". Declare a Map, a List, a Set, a Collection or an array.");
        }
    }

    /** The ids of orders that are found by {@code customerIds} have the keys' type, and could equal them by chance. */
    private static void checkKeysAreIds(AnnotatedMethod method, int parameter, Class<?> elementType, Class<?> row) {
        Class<?> id = propertyTypeOf(row, "id");
        Stream<String> ofParameter = method.parameterIndexes().entrySet().stream()
                .filter(each -> each.getValue() == parameter)
                .map(Map.Entry::getKey);
        Stream<String> ofMethod = DERIVED_QUERY
                .matcher(method.method().getName())
                .results()
                .map(found -> StringUtils.uncapitalize(found.group(1)));
        boolean isNamedAfterAnother = Stream.concat(ofParameter, ofMethod)
                .map(name -> name.replaceFirst("(s|List|Set)$", ""))
                .flatMap(name -> Stream.of(name, name.replaceFirst("Id$", "")))
                .anyMatch(name -> !name.equals("id") && propertyTypeOf(row, name) != null);
        if (id == null || !canBeEqual(id, elementType) || isNamedAfterAnother) {
            throw method.misuse(
                    CacheableEach.class,
                    "cannot match its rows to its keys, which do not seem to be ids of " + row.getName()
                            + ". Return a Map, or set matchBy, as in \"#result.code\".");
        }
    }

    /** Returns null if the rows have no such property. */
    private static @Nullable Class<?> propertyTypeOf(Class<?> row, String name) {
        Field field = ReflectionUtils.findField(row, name);
        Set<String> getters = Set.of(name, "get" + StringUtils.capitalize(name));
        return Stream.of(row.getMethods())
                .filter(getter -> getter.getParameterCount() == 0 && !getter.isBridge())
                .filter(getter -> getters.contains(getter.getName()))
                .<Class<?>>map(getter -> typeOf(getter, row))
                .findFirst()
                .orElse(field == null ? null : field.getType());
    }

    private static Class<?> typeOf(Method getter, Class<?> row) {
        return ResolvableType.forMethodReturnType(getter, row).toClass();
    }

    private static boolean canBeEqual(Class<?> one, Class<?> other) {
        return ClassUtils.isAssignable(one, other) || ClassUtils.isAssignable(other, one);
    }

    public ResolvableType rowType() {
        return rowType;
    }

    /** Returns the row of each element that has one. A null in the result is no row. */
    public Map<@Nullable Object, Object> split(Bindings call, Set<@Nullable Object> asked, @Nullable Object result)
            throws MismatchException {
        Map<@Nullable Object, Object> rows = new HashMap<>();
        List<@Nullable Object> listed = Containers.elementsOf(result);
        if (matchBy == null && result instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                if (entry.getValue() != null) {
                    rows.put(entry.getKey(), entry.getValue());
                }
            }
        } else if (matchBy != null && listed != null) {
            for (Object row : listed) {
                if (row != null && rows.put(elementOf(matchBy, call.withResult(row)), row) != null) {
                    throw new MismatchException("it has several rows for one key");
                }
            }
        } else {
            throw new MismatchException("it is null");
        }
        if (!asked.containsAll(rows.keySet())) {
            throw new MismatchException("it has a row whose key equals none that was asked for");
        }
        return rows;
    }

    private static @Nullable Object elementOf(Expression matchBy, Bindings row) throws MismatchException {
        try {
            return matchBy.evaluate(row);
        } catch (EvaluationException failure) {
            throw new MismatchException("matchBy cannot be evaluated for one of its rows");
        }
    }

    /**
     * Returns the elements that have no row of their own, but may have been answered by another's. A database that ignores case,
     * accents or padding gives one row for "abc" and "ABC" together, and would give it for either alone. So it is with 1.0 and 1.00.
     */
    public static Set<Object> doubtfullyAbsent(Set<@Nullable Object> asked, Set<@Nullable Object> found) {
        List<Object> absent = looselyComparedIn(asked)
                .filter(element -> !found.contains(element))
                .toList();
        if (absent.isEmpty()) {
            return Set.of();
        }
        Collator collator = Collator.getInstance(Locale.ROOT);
        collator.setStrength(Collator.PRIMARY);
        UnaryOperator<Object> loose = element -> element instanceof BigDecimal number
                ? number.stripTrailingZeros()
                : collator.getCollationKey((String) element);
        Set<Object> answered = looselyComparedIn(found).map(loose).collect(Collectors.toSet());
        return absent.stream()
                .filter(element -> answered.contains(loose.apply(element)))
                .collect(Collectors.toSet());
    }

    private static Stream<Object> looselyComparedIn(Set<@Nullable Object> elements) {
        return elements.stream()
                .filter(element -> element instanceof String || element instanceof BigDecimal)
                .map(Object.class::cast);
    }

    public boolean isMap() {
        return matchBy == null;
    }

    /** Returns a modifiable result of the method's type. It may be the map itself. */
    @SuppressWarnings("NonApiType") // The method may declare that class.
    public Object join(LinkedHashMap<@Nullable Object, Object> rows) {
        return isMap() ? rows : Containers.create(resultType, rows.values());
    }
}
