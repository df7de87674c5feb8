package dev.seawall.spring.internal.aot;

import static org.springframework.aot.hint.MemberCategory.INVOKE_DECLARED_CONSTRUCTORS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_DECLARED_METHODS;

import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Opens classes to the reflection with which Seawall encodes, copies and compares keys and values. */
final class TypeHints {
    private final RuntimeHints hints;
    private final Set<Object> seen = new HashSet<>();

    TypeHints(RuntimeHints hints) {
        this.hints = hints;
    }

    /** Registers a type, and all that it declares through type arguments, superclasses, fields and sealed members. */
    void registerGraph(ResolvableType type) {
        // By its text, since a type variable that bounds itself gives a new object at every step.
        if (type.resolve() == null || !seen.add(type.toString())) {
            return;
        }
        Class<?> raw = type.toClass();
        Stream.of(type.getGenerics()).forEach(this::registerGraph);
        // A part that is more than its fields goes through JDK serialization, with the JDK's classes that it holds.
        for (Class<?> owner = raw; isSerializable(owner); owner = owner.getSuperclass()) {
            hints.serialization().registerType(TypeReference.of(owner));
        }
        // Seawall asks which class declares equals and toString, and an image shows only hinted methods.
        for (Class<?> owner = ClassUtils.resolvePrimitiveIfNecessary(raw);
                owner != null;
                owner = owner.getSuperclass()) {
            Stream.of(owner.getDeclaredMethods())
                    .filter(method ->
                            ReflectionUtils.isEqualsMethod(method) || ReflectionUtils.isToStringMethod(method))
                    .filter(method -> method.getDeclaringClass().getCanonicalName() != null)
                    .forEach(method -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE));
        }
        if (raw.isArray()) {
            hints.reflection().registerType(raw);
            registerGraph(type.getComponentType());
        } else if (!isJdk(raw) && raw.getCanonicalName() != null && seen.add(raw)) {
            registerClass(raw);
            registerGraph(type.getSuperType());
            for (Field field : raw.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    registerGraph(ResolvableType.forField(field));
                }
            }
            if (raw.isSealed()) {
                Stream.of(raw.getPermittedSubclasses())
                        .map(ResolvableType::forClass)
                        .forEach(this::registerGraph);
            }
        }
    }

    void registerClass(Class<?> type) {
        hints.reflection().registerType(type, INVOKE_DECLARED_CONSTRUCTORS, INVOKE_DECLARED_METHODS);
        Stream.of(type.getDeclaredFields()).forEach(hints.reflection()::registerField);
    }

    private static boolean isSerializable(Class<?> type) {
        return Serializable.class.isAssignableFrom(type) && !type.isInterface() && type.getCanonicalName() != null;
    }

    private static boolean isJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader().equals(ClassLoader.getPlatformClassLoader());
    }
}
