package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Creates instances of the application's classes. */
final class ObjectFactory {
    /** Each is a generated class, so the caches of one type share it. */
    private static final ClassValue<ObjectInstantiator<?>> INSTANTIATORS =
            Classes.memoized(type -> Classes.hasTransientFields(type)
                    ? constructorOf(type)
                    : new StdInstantiatorStrategy().newInstantiatorOf(type));

    private ObjectFactory() {}

    /** Runs no constructor, which may count or log its instances, unless transient fields need their initial values. */
    static ObjectInstantiator<?> instantiatorOf(Class<?> type) {
        return INSTANTIATORS.get(type);
    }

    /** Prefers the constructor without parameters. */
    static ObjectInstantiator<?> constructorOf(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return () -> construct(constructor);
        } catch (NoSuchMethodException e) {
            return new StdInstantiatorStrategy().newInstantiatorOf(type);
        }
    }

    static Object construct(Constructor<?> constructor, @Nullable Object... arguments) {
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new UndecodableValueException("the constructor of " + constructor.getName() + " refused it");
        }
    }
}
