package dev.seawall.spring.internal.deletes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.spring.internal.cache.Unobserved;
import dev.seawall.spring.internal.proxy.ClassProxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.KeyScanOptions;
import org.springframework.data.redis.core.ScanOptions;

/**
 * Watches {@code DEL}, {@code UNLINK}, {@code GETDEL}, {@code EXISTS}, {@code KEYS} and {@code SCAN} on a blocking connection of the application's.
 *
 * @param deletes gives null while Seawall has no caches
 */
record KeyCommandsObserver(Object target, Supplier<@Nullable Deletes> deletes) implements InvocationHandler {
    static Object observe(Object target, Class<?> declared, Supplier<@Nullable Deletes> deletes) {
        return ClassProxies.of(target, declared, new KeyCommandsObserver(target, deletes));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (Unobserved.isRunning()) {
            return forward(method, arguments);
        }
        return switch (method.getName()) {
            case "del", "unlink", "getDel" -> delete(method, arguments);
            case "exists" -> orInSeawall(forward(method, arguments), arguments[0]);
            case "keys", "scan" -> withStandIns(forward(method, arguments), arguments);
            case "keyCommands", "stringCommands", "commands" -> {
                Object commands = forward(method, arguments);
                yield commands == null ? null : observe(commands, method.getReturnType(), deletes);
            }
            case "equals" -> proxy == arguments[0];
            default -> forward(method, arguments);
        };
    }

    private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
    }

    /** Evicts first, since Seawall replays an eviction after an outage in which the command throws. */
    private @Nullable Object delete(Method method, Object[] arguments) throws Throwable {
        Deletes known = deletes.get();
        if (known != null) {
            known.evictionsOf(textsOf(arguments[0])).run();
        }
        return forward(method, arguments);
    }

    private static List<String> textsOf(@Nullable Object keys) {
        return (keys instanceof byte[][] many ? Stream.<Object>of((Object[]) many) : Stream.ofNullable(keys))
                .filter(byte[].class::isInstance)
                .map(key -> new String((byte[]) key, UTF_8))
                .toList();
    }

    /** The answer is a count for several keys, and null in a pipeline or a {@code MULTI}. */
    private @Nullable Object orInSeawall(@Nullable Object answer, @Nullable Object asked) {
        Deletes known = Boolean.TRUE.equals(answer) ? null : deletes.get();
        if (known == null) {
            return answer;
        }
        List<String> keys = textsOf(asked);
        if (answer == null) {
            known.evictionsOf(keys).run();
            return null;
        }
        long found =
                keys.stream().filter(key -> known.lookUp(key).findOrEvict()).count();
        return answer instanceof Long count ? (Object) Math.min(count + found, keys.size()) : (Object) (found > 0);
    }

    /** The result is null in a pipeline or a {@code MULTI}. */
    private @Nullable Object withStandIns(@Nullable Object result, Object[] arguments) {
        String pattern = patternOf(arguments[arguments.length - 1]);
        Deletes known = pattern == null ? null : deletes.get();
        if (pattern == null || known == null) {
            return result;
        }
        if (result == null) {
            known.evictMatchesOf(pattern);
            return null;
        }
        List<byte[]> standIns = known.standInsFor(pattern, true).stream()
                .map(key -> key.getBytes(UTF_8))
                .toList();
        if (!standIns.isEmpty() && result instanceof Set<?> keys) {
            Set<Object> all = new LinkedHashSet<>(keys);
            all.addAll(standIns);
            return all;
        }
        return !standIns.isEmpty() && result instanceof Cursor<?> cursor
                ? followedBy(cursor, standIns.iterator())
                : result;
    }

    /** Returns null for a search that finds no strings. */
    static @Nullable String patternOf(@Nullable Object argument) {
        if (argument instanceof KeyScanOptions typed
                && typed.getType() != null
                && !typed.getType().equalsIgnoreCase("string")) {
            return null;
        }
        byte[] pattern = argument instanceof ScanOptions options ? options.getBytePattern() : null;
        if (argument instanceof ScanOptions) {
            return pattern == null ? "*" : new String(pattern, UTF_8);
        }
        return argument instanceof byte[] bytes ? new String(bytes, UTF_8) : null;
    }

    /** A proxy, since the interface differs between the versions of Spring Data Redis. */
    private static Object followedBy(Cursor<?> cursor, Iterator<byte[]> more) {
        return Proxy.newProxyInstance(
                Cursor.class.getClassLoader(),
                new Class<?>[] {Cursor.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "hasNext" -> cursor.hasNext() || more.hasNext();
                    case "next" -> cursor.hasNext() ? cursor.next() : more.next();
                    default ->
                        method.isDefault()
                                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                                : AopUtils.invokeJoinpointUsingReflection(cursor, method, arguments);
                });
    }
}
