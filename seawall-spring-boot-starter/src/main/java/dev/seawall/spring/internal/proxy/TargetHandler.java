package dev.seawall.spring.internal.proxy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** A proxy's handler that tells its target, whose fields the proxy does not have. */
public record TargetHandler(Object target, InvocationHandler handler) implements InvocationHandler {
    /** Returns the object itself if it is no such proxy. */
    public static Object targetOf(Object object) {
        return ClassProxies.handlerOf(object) instanceof TargetHandler known ? known.target : object;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return handler.invoke(proxy, method, arguments);
    }
}
