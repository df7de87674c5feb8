package dev.seawall.spring.internal.proxy;

import static java.util.stream.Collectors.toSet;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cglib.core.SpringNamingPolicy;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.MethodInterceptor;
import org.springframework.cglib.proxy.MethodProxy;
import org.springframework.core.NativeDetector;
import org.springframework.objenesis.Objenesis;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Makes proxies that keep their target's class. There is one for each query, so all that can be is worked out once for a class. */
public final class ClassProxies {
    private static final Logger log = LoggerFactory.getLogger(ClassProxies.class);
    private static final Objenesis OBJENESIS = new SpringObjenesis();

    /** A driver's own interfaces are kept, so that casts to them work. */
    private static final ClassValue<Class<?>[]> INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .flatMap(ClassProxies::usable)
                    .distinct()
                    .toArray(Class<?>[]::new);
        }
    };

    /** So is its class, or the nearest that is not final. Empty if a subclass would miss calls, or cannot be made. */
    private static final ClassValue<Optional<Subclass>> SUBCLASSES = new ClassValue<>() {
        @Override
        protected Optional<Subclass> computeValue(Class<?> type) {
            Class<?> base = Modifier.isFinal(type.getModifiers()) ? type.getSuperclass() : type;
            Class<?>[] interfaces = INTERFACES.get(type);
            if (base.getModule().isNamed() || missesCalls(base, interfaces)) {
                return Optional.empty();
            }
            try {
                return Optional.of(Subclass.of(base, interfaces));
            } catch (RuntimeException | LinkageError e) {
                log.debug("{} gets a proxy of its interfaces", type, e);
                return Optional.empty();
            }
        }
    };

    /** For a class that a method is declared to return, when the object's own has no subclass. */
    private static final ClassValue<Subclass> DECLARED = new ClassValue<>() {
        @Override
        protected Subclass computeValue(Class<?> type) {
            return Subclass.of(type, INTERFACES.get(type));
        }
    };

    /** @param fields what final methods read, such as the one with which DBCP finds the driver's connection */
    private record Subclass(Class<?> type, List<Field> fields) {
        static Subclass of(Class<?> base, Class<?>[] interfaces) {
            Enhancer enhancer = new Enhancer();
            enhancer.setSuperclass(base);
            enhancer.setInterfaces(interfaces);
            enhancer.setNamingPolicy(SpringNamingPolicy.INSTANCE);
            enhancer.setCallbackType(MethodInterceptor.class);
            List<Field> fields = new ArrayList<>();
            if (!canBeSubclassed(base)) {
                ReflectionUtils.doWithFields(
                        base, fields::add, ReflectionUtils.COPYABLE_FIELDS.and(Field::trySetAccessible));
            }
            return new Subclass(enhancer.createClass(), List.copyOf(fields));
        }

        Object proxy(Object target, InvocationHandler handler) {
            Factory proxy = (Factory) OBJENESIS.newInstance(type);
            for (Field field : fields) {
                ReflectionUtils.setField(field, proxy, ReflectionUtils.getField(field, target));
            }
            proxy.setCallback(0, new Forwarding(handler));
            return proxy;
        }
    }

    private record Forwarding(InvocationHandler handler) implements MethodInterceptor {
        @Override
        public @Nullable Object intercept(Object proxy, Method method, Object[] arguments, MethodProxy unused)
                throws Throwable {
            return method.getName().equals("finalize") ? null : handler.invoke(proxy, method, arguments);
        }
    }

    private ClassProxies() {}

    /** A final method would run on the proxy itself. */
    public static boolean canBeSubclassed(Class<?> type) {
        return !Modifier.isFinal(type.getModifiers())
                && Stream.of(type.getMethods())
                        .filter(method -> method.getDeclaringClass() != Object.class)
                        .map(Method::getModifiers)
                        .noneMatch(modifiers -> Modifier.isFinal(modifiers) && !Modifier.isStatic(modifiers));
    }

    /**
     * Returns a proxy that keeps the target's class where it can.
     *
     * @param declared what the proxy must be an instance of, which for Druid's connections is a class
     */
    public static Object of(Object target, Class<?> declared, InvocationHandler handler) {
        // A native image has only the proxies that were named when it was built.
        if (NativeDetector.inNativeImage()) {
            return Proxy.newProxyInstance(ClassProxies.class.getClassLoader(), new Class<?>[] {declared}, handler);
        }
        Class<?> type = target.getClass();
        Optional<Subclass> subclass = SUBCLASSES.get(type);
        if (subclass.isPresent() && declared.isAssignableFrom(subclass.get().type())) {
            return subclass.get().proxy(target, handler);
        }
        return declared.isInterface()
                ? Proxy.newProxyInstance(type.getClassLoader(), INTERFACES.get(type), handler)
                : DECLARED.get(declared).proxy(target, handler);
    }

    /** A final method of an interface would run on the proxy, and a statement that is declared by its class gets none. */
    private static boolean missesCalls(Class<?> base, Class<?>[] interfaces) {
        Set<String> ofInterfaces = Stream.of(interfaces)
                .flatMap(each -> Stream.of(each.getMethods()))
                .map(Method::getName)
                .collect(toSet());
        return Stream.of(base.getMethods())
                .filter(method -> ofInterfaces.contains(method.getName()))
                .anyMatch(method -> Modifier.isFinal(method.getModifiers())
                        || (Statement.class.isAssignableFrom(method.getReturnType())
                                && !method.getReturnType().isInterface()));
    }

    public static @Nullable InvocationHandler handlerOf(Object object) {
        if (object instanceof Factory proxy && proxy.getCallback(0) instanceof Forwarding forwarding) {
            return forwarding.handler();
        }
        return Proxy.isProxyClass(object.getClass()) ? Proxy.getInvocationHandler(object) : null;
    }

    private static Stream<Class<?>> usable(Class<?> type) {
        boolean open = Modifier.isPublic(type.getModifiers())
                && !type.isSealed()
                && type.getModule().isExported(type.getPackageName());
        return open ? Stream.of(type) : Stream.of(type.getInterfaces()).flatMap(ClassProxies::usable);
    }
}
