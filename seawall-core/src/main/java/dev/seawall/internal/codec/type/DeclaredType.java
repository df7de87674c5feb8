package dev.seawall.internal.codec.type;

import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A type whose variables and wildcards have been replaced by what is known of them.
 *
 * @param arguments the type arguments, or an array's component; empty if they are unknown
 */
public record DeclaredType(Class<?> raw, List<DeclaredType> arguments) {
    /** Deeper arguments are dropped, so that {@code class Nest<T> { Nest<List<T>> next; }} has finitely many types. */
    private static final int MAX_NESTING = 8;

    private static final DeclaredType OBJECT = new DeclaredType(Object.class, List.of());

    public static DeclaredType of(Type type) {
        return OBJECT.resolve(type);
    }

    /** Returns the classes and type variables that a type mentions. */
    public static Stream<Type> parts(Type type) {
        if (type instanceof ParameterizedType generic) {
            return Stream.concat(Stream.of(generic.getRawType()), Stream.of(generic.getActualTypeArguments()))
                    .flatMap(DeclaredType::parts);
        }
        if (type instanceof WildcardType wildcard) {
            return Stream.concat(Stream.of(wildcard.getUpperBounds()), Stream.of(wildcard.getLowerBounds()))
                    .flatMap(DeclaredType::parts);
        }
        if (type instanceof GenericArrayType array) {
            return parts(array.getGenericComponentType());
        }
        return type instanceof Class<?> array && array.isArray() ? parts(array.componentType()) : Stream.of(type);
    }

    /** Returns the wrapper of a primitive type, or else the raw class. */
    public Class<?> boxed() {
        return MethodType.methodType(raw).wrap().returnType();
    }

    public DeclaredType component() {
        return arguments.isEmpty() ? of(raw.componentType()) : arguments.get(0);
    }

    /** Returns an argument of a supertype, such as the element type of a {@code Collection}. */
    public DeclaredType argument(Class<?> supertype, int index) {
        return as(supertype).ownArgument(index);
    }

    public DeclaredType typeOf(Property property) {
        return as(property.field().getDeclaringClass()).resolve(property.field().getGenericType());
    }

    /** Returns a subclass with the arguments that this type implies: {@code Ok<User>} for {@code Result<User>}. */
    public DeclaredType narrow(Class<?> subclass) {
        if (subclass == raw) {
            return this;
        }
        if (arguments.isEmpty() || subclass.getTypeParameters().length == 0) {
            return of(subclass);
        }
        Type parent = parentTowards(subclass, raw);
        DeclaredType narrowedParent = narrow(erase(parent));
        List<Type> passedOn =
                parent instanceof ParameterizedType generic ? List.of(generic.getActualTypeArguments()) : List.of();
        return new DeclaredType(
                subclass,
                Arrays.stream(subclass.getTypeParameters())
                        .map(variable -> passedOn.contains(variable)
                                ? narrowedParent.ownArgument(passedOn.indexOf(variable))
                                : OBJECT)
                        .toList());
    }

    private DeclaredType as(Class<?> supertype) {
        return supertype == raw ? this : resolve(parentTowards(raw, supertype)).as(supertype);
    }

    private DeclaredType ownArgument(int index) {
        Class<?> bound = erase(raw.getTypeParameters()[index]);
        return arguments.isEmpty() || !bound.isAssignableFrom(arguments.get(index).raw)
                ? of(bound)
                : arguments.get(index);
    }

    /** Resolves a type that is written inside this type's class. */
    private DeclaredType resolve(Type type) {
        if (type instanceof TypeVariable<?> variable && variable.getGenericDeclaration() == raw) {
            return ownArgument(List.of(raw.getTypeParameters()).indexOf(variable));
        }
        if (type instanceof WildcardType wildcard) {
            return resolve(wildcard.getUpperBounds()[0]);
        }
        if (type instanceof GenericArrayType array) {
            DeclaredType component = resolve(array.getGenericComponentType());
            // Generic code can create a T[] only as an array of T's erasure.
            return bounded(erase(array), List.of(component));
        }
        if (type instanceof ParameterizedType generic) {
            return bounded(
                    erase(generic),
                    Arrays.stream(generic.getActualTypeArguments())
                            .map(this::resolve)
                            .toList());
        }
        return new DeclaredType(erase(type), List.of());
    }

    private static DeclaredType bounded(Class<?> raw, List<DeclaredType> arguments) {
        DeclaredType type = new DeclaredType(raw, arguments);
        return type.nesting() > MAX_NESTING ? of(raw) : type;
    }

    private int nesting() {
        IntStream inner = arguments.stream().mapToInt(DeclaredType::nesting);
        return 1 + inner.max().orElse(0);
    }

    private static Type parentTowards(Class<?> type, Class<?> supertype) {
        return Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(parent -> supertype.isAssignableFrom(erase(parent)))
                .findFirst()
                .orElseThrow();
    }

    private static Class<?> erase(Type type) {
        if (type instanceof ParameterizedType generic) {
            return erase(generic.getRawType());
        }
        if (type instanceof GenericArrayType array) {
            return erase(array.getGenericComponentType()).arrayType();
        }
        return type instanceof TypeVariable<?> variable ? erase(variable.getBounds()[0]) : (Class<?>) type;
    }

    @Override
    public String toString() {
        if (raw.isArray()) {
            return component() + "[]";
        }
        return arguments.isEmpty()
                ? raw.getName()
                : arguments.stream().map(DeclaredType::toString).collect(joining(", ", raw.getName() + "<", ">"));
    }
}
