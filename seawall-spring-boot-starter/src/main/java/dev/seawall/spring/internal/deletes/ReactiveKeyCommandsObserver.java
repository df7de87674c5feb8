package dev.seawall.spring.internal.deletes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.spring.internal.proxy.ClassProxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Does for a reactive connection, and its key commands, what {@link KeyCommandsObserver} does for a blocking one. */
record ReactiveKeyCommandsObserver(Object target, Supplier<@Nullable Deletes> deletes) implements InvocationHandler {
    static Object observe(Object target, Class<?> declared, Supplier<@Nullable Deletes> deletes) {
        return ClassProxies.of(target, declared, new ReactiveKeyCommandsObserver(target, deletes));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "del", "unlink", "mDel", "mUnlink", "getDel" -> delete(method, arguments[0]);
            case "exists" -> orInSeawall(forward(method, arguments), arguments[0]);
            case "keys", "scan" -> withStandIns(forward(method, arguments), arguments);
            case "keyCommands", "stringCommands" -> {
                Object commands = forward(method, arguments);
                yield commands == null ? null : observe(commands, method.getReturnType(), deletes);
            }
            case "equals" -> proxy == arguments[0];
            default -> forward(method, arguments);
        };
    }

    private @Nullable Object forward(Method method, Object... arguments) throws Throwable {
        return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
    }

    private @Nullable Object delete(Method method, Object keys) throws Throwable {
        if (keys instanceof Publisher<?> commands) {
            return forward(
                    method, Flux.from(commands).concatMap(each -> evict(each).thenReturn(each)));
        }
        Mono<?> eviction = evict(keys);
        Object result = forward(method, keys);
        return result instanceof Mono<?> deletion ? eviction.then(deletion) : result;
    }

    private Mono<?> evict(Object keys) {
        Deletes known = deletes.get();
        Deletes.Evictions evictions =
                known == null ? null : known.evictionsOf(textsOf(keys).toList());
        return evictions == null ? Mono.empty() : offTheEventLoop(Mono.fromRunnable(evictions::run), evictions);
    }

    private static <T> Mono<T> offTheEventLoop(Mono<T> step, Deletes.Evictions evictions) {
        return evictions.isEmpty() ? step : step.subscribeOn(Schedulers.boundedElastic());
    }

    private @Nullable Object orInSeawall(@Nullable Object result, Object asked) {
        Deletes known = deletes.get();
        if (known == null || !(asked instanceof ByteBuffer) || !(result instanceof Mono<?> answer)) {
            return result;
        }
        Deletes.Evictions ofKey = known.lookUp(textsOf(asked).findFirst().orElseThrow());
        return answer.flatMap(exists ->
                exists.equals(true) ? Mono.just(true) : offTheEventLoop(Mono.fromCallable(ofKey::findOrEvict), ofKey));
    }

    private static Stream<String> textsOf(@Nullable Object keys) {
        if (keys instanceof Collection<?> many) {
            return many.stream().flatMap(ReactiveKeyCommandsObserver::textsOf);
        }
        Object key = keys instanceof KeyCommand command ? command.getKey() : keys;
        return key instanceof ByteBuffer bytes
                ? Stream.of(UTF_8.decode(bytes.duplicate()).toString())
                : Stream.empty();
    }

    private @Nullable Object withStandIns(@Nullable Object result, Object @Nullable [] arguments) {
        Object last = arguments == null || arguments.length == 0 ? null : arguments[arguments.length - 1];
        String pattern = last == null ? "*" : textsOf(last).findFirst().orElse(KeyCommandsObserver.patternOf(last));
        Deletes known = deletes.get();
        if (pattern == null || known == null) {
            return result;
        }
        // A prefix may depend on the calling thread, and a cache may be known only after the refresh.
        List<String> ofCaller = known.standInsFor(pattern, false);
        Flux<ByteBuffer> standIns = Mono.fromFuture(known::refresh)
                .thenMany(Flux.fromIterable(ofCaller))
                .concatWith(Flux.defer(() -> Flux.fromIterable(known.standInsFor(pattern, false))))
                .distinct()
                .map(key -> ByteBuffer.wrap(key.getBytes(UTF_8)));
        if (result instanceof Mono<?> listed) {
            return listed.flatMap(keys -> Flux.<Object>concat(Flux.fromIterable((List<?>) keys), standIns)
                    .collectList());
        }
        return result instanceof Flux<?> scanned ? Flux.<Object>concat(scanned, standIns) : result;
    }
}
