package dev.seawall;

import dev.seawall.internal.codec.type.DeclaredType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import org.jspecify.annotations.Nullable;

/**
 * A generic type, captured by an anonymous subclass: {@code new TypeToken<List<Product>>() {}}.
 *
 * @param <T> the type
 */
public abstract class TypeToken<T> {
    private final Type type;

    /**
     * Captures the type argument.
     *
     * @throws IllegalArgumentException if it is missing, or mentions a type variable
     */
    protected TypeToken() {
        if (!(getClass().getGenericSuperclass() instanceof ParameterizedType token)
                || token.getRawType() != TypeToken.class) {
            throw new IllegalArgumentException(
                    "A TypeToken needs its type argument. Write it as new TypeToken<List<Product>>() {}.");
        }
        type = known(token.getActualTypeArguments()[0]);
    }

    private TypeToken(Type type) {
        this.type = known(type);
    }

    /**
     * Returns the token of a type that was found by reflection.
     *
     * @throws IllegalArgumentException if it mentions a type variable
     */
    public static TypeToken<?> of(Type type) {
        return new TypeToken<Object>(Checks.given("The type", type)) {};
    }

    private static Type known(Type type) {
        if (DeclaredType.parts(type).anyMatch(TypeVariable.class::isInstance)) {
            throw new IllegalArgumentException(type.getTypeName()
                    + " mentions a type variable, which is unknown at run time."
                    + " Create the TypeToken where the actual type is known, and pass it in.");
        }
        return type;
    }

    /** Returns the captured type. */
    public final Type type() {
        return type;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof TypeToken<?> token && type.equals(token.type);
    }

    @Override
    public final int hashCode() {
        return type.hashCode();
    }

    @Override
    public final String toString() {
        return type.getTypeName();
    }
}
