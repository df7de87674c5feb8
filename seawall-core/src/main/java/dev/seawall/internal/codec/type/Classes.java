package dev.seawall.internal.codec.type;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a class consists of, in an order that is the same on every JVM. */
public final class Classes {
    /** Their only fields count changes and remember views. */
    private static final Set<Class<?>> STATELESS = Set.of(AbstractList.class, AbstractMap.class);

    private static final ClassValue<List<Property>> READABLE = memoized(type -> properties(type).stream()
            .filter(property -> property.field().trySetAccessible())
            .toList());

    private static final ClassValue<List<Property>> STORED = memoized(type ->
            readable(type).stream().filter(field -> !field.isTransient()).toList());

    private static final ClassValue<Boolean> HAS_CLOSED_STATE =
            memoized(type -> supertypes(type).anyMatch(Classes::keepsClosedState)
                    || readable(type).size() < properties(type).size());

    private Classes() {}

    /** Remembers a result for each class. For the JDK's classes it must be a JDK object, or this class's loader would leak. */
    public static <T> ClassValue<T> memoized(Function<Class<?>, T> function) {
        return new ClassValue<>() {
            @Override
            protected T computeValue(Class<?> type) {
                return function.apply(type);
            }
        };
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
    }

    public static boolean isConcrete(Class<?> type) {
        return type.isEnum() || type.isArray() || type.isPrimitive() || !Modifier.isAbstract(type.getModifiers());
    }

    /** Returns the class that a programmer would name: not an enum constant's body, nor a time zone's inner class. */
    public static Class<?> nameable(Class<?> type) {
        if (Enum.class.isAssignableFrom(type) && type.isAnonymousClass()) {
            return type.getSuperclass();
        }
        return ZoneId.class.isAssignableFrom(type) && type != ZoneOffset.class ? ZoneId.class : type;
    }

    /** Returns the class and its superclasses, up to the first that is the JDK's. */
    public static Stream<Class<?>> ownHierarchy(Class<?> type) {
        return Stream.iterate(type, owner -> owner != null && !isJdk(owner), Class::getSuperclass);
    }

    /** Returns the first of the class and its superclasses that is the JDK's. */
    public static Class<?> jdkBaseOf(Class<?> type) {
        return isJdk(type) ? type : jdkBaseOf(type.getSuperclass());
    }

    /** Returns the bytes that an array takes for each element of a primitive type. */
    public static int sizeOf(Class<?> primitive) {
        return switch (primitive.getName()) {
            case "long", "double" -> 8;
            case "int", "float" -> 4;
            case "short", "char" -> 2;
            default -> 1;
        };
    }

    /** Returns the class, and all that it extends or implements. Some may come twice. */
    public static Stream<Class<?>> supertypes(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Classes::supertypes));
    }

    public static Method equalsOf(Class<?> type) {
        try {
            return type.getMethod("equals", Object.class);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Every class has equals", e);
        }
    }

    /** Returns those of the {@link #properties} that can be read, ready for use. */
    public static List<Property> readable(Class<?> type) {
        return READABLE.get(type);
    }

    /** Returns the {@link #readable} fields that are not transient. */
    public static List<Property> stored(Class<?> type) {
        return STORED.get(type);
    }

    public static boolean hasTransientFields(Class<?> type) {
        return properties(type).stream().anyMatch(Property::isTransient);
    }

    /** Whether an instance has fields beyond the {@link #readable} ones. */
    public static boolean hasClosedState(Class<?> type) {
        return HAS_CLOSED_STATE.get(type);
    }

    private static boolean keepsClosedState(Class<?> owner) {
        return isJdk(owner)
                && !STATELESS.contains(owner)
                && instanceFields(owner).findAny().isPresent();
    }

    /** Returns the direct subclasses that an application's sealed type permits. */
    public static List<Class<?>> permitted(Class<?> type) {
        if (!type.isSealed() || type.isEnum() || isJdk(type)) {
            return List.of();
        }
        return Arrays.stream(type.getPermittedSubclasses())
                .sorted(Comparator.comparing(Class::getName))
                .toList();
    }

    /** Returns a record's components in order, or a class's instance fields by name, a superclass's first. */
    public static List<Property> properties(Class<?> type) {
        List<Property> properties = new ArrayList<>();
        for (Class<?> owner = type; owner != null && !isJdk(owner); owner = owner.getSuperclass()) {
            properties.addAll(
                    0,
                    instanceFields(owner)
                            .sorted(order(owner))
                            .map(Property::new)
                            .toList());
        }
        return properties;
    }

    /** Says why an instance of the class is more than its {@link #properties}, if it is. */
    public static Optional<String> whyOpaque(Class<?> type) {
        if (isJdk(type)) {
            return Optional.of("it is not one of the supported JDK types");
        }
        if (type.isHidden() || type.isAnonymousClass()) {
            return Optional.of("it is a lambda or an anonymous class");
        }
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            if (keepsClosedState(owner)) {
                return Optional.of("it extends " + owner.getName() + ", whose fields are closed");
            }
            if (mayHideFields(owner)) {
                return Optional.of("this native image shows no field of " + owner.getName()
                        + ", which may lack a reflection hint");
            }
            if (isInner(owner)) {
                return Optional.of("it is an inner class, and not static");
            }
            if (!isJdk(owner) && !owner.getModule().isOpen(owner.getPackageName(), Classes.class.getModule())) {
                return Optional.of(owner.getModule() + " does not open " + owner.getPackageName() + " to Seawall");
            }
        }
        return Optional.empty();
    }

    /** A native image shows no fields of a class that was not registered. All its instances would look alike. */
    private static boolean mayHideFields(Class<?> owner) {
        return System.getProperty("org.graalvm.nativeimage.imagecode") != null
                && !isJdk(owner)
                && owner.getDeclaredFields().length == 0;
    }

    /** Returns the canonical constructor of a record that is not opaque, ready for use. */
    public static Constructor<?> canonicalConstructor(Class<?> record) {
        Class<?>[] parameters = Arrays.stream(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        try {
            Constructor<?> constructor = record.getDeclaredConstructor(parameters);
            constructor.setAccessible(true);
            return constructor;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Every record has a canonical constructor", e);
        }
    }

    /** A local class is inner only if it captures something. */
    private static boolean isInner(Class<?> type) {
        return type.isLocalClass()
                ? instanceFields(type).anyMatch(Field::isSynthetic)
                : type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    }

    private static Stream<Field> instanceFields(Class<?> owner) {
        return Arrays.stream(owner.getDeclaredFields()).filter(field -> !Modifier.isStatic(field.getModifiers()));
    }

    private static Comparator<Field> order(Class<?> owner) {
        if (!owner.isRecord()) {
            return Comparator.comparing(Field::getName);
        }
        List<String> names = Arrays.stream(owner.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
        return Comparator.comparing(field -> names.indexOf(field.getName()));
    }
}
