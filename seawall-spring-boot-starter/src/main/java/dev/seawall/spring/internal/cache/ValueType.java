package dev.seawall.spring.internal.cache;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * What a method's results are cached as, with its type variables and wildcards resolved.
 *
 * @param name is the same for equal types, and quick to look up
 * @param isTagged whether the method has {@code @CacheTags}, and so must not be answered by an entry without them
 */
public record ValueType(Type type, Class<?> raw, String name, boolean isTagged) {
    private static final int MAX_NESTING = 8;

    public static final ValueType ANY = of(ResolvableType.forClass(Object.class));

    public static ValueType of(ResolvableType declared) {
        Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(declared.toClass());
        if (raw == Void.class) {
            return ANY;
        }
        Type type = declared.toClass().isPrimitive() ? raw : resolve(declared, 0);
        return new ValueType(type, raw, type.getTypeName().intern(), false);
    }

    public ValueType tagged() {
        return new ValueType(type, raw, ("tagged " + name).intern(), true);
    }

    private static Type resolve(ResolvableType declared, int depth) {
        // A lower bound says nothing of what is there.
        if (declared.getType() instanceof WildcardType wildcard && wildcard.getLowerBounds().length > 0) {
            return Object.class;
        }
        Class<?> raw = declared.toClass();
        if (raw.getTypeParameters().length == 0 || depth == MAX_NESTING) {
            return raw;
        }
        return new Generic(
                raw,
                IntStream.range(0, raw.getTypeParameters().length)
                        .mapToObj(index -> resolve(declared.getGeneric(index), depth + 1))
                        .toList());
    }

    private record Generic(Class<?> raw, List<Type> arguments) implements ParameterizedType {
        @Override
        public Type[] getActualTypeArguments() {
            return arguments.toArray(Type[]::new);
        }

        @Override
        public Type getRawType() {
            return raw;
        }

        @Override
        public @Nullable Type getOwnerType() {
            return raw.getDeclaringClass();
        }

        @Override
        public String toString() {
            return arguments.stream().map(Type::getTypeName).collect(joining(", ", raw.getName() + "<", ">"));
        }
    }
}
