package dev.seawall.spring.internal.advice;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.spring.internal.cache.Futures;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** A method that returns its value, or an {@link Optional} of it. */
record BlockingHandler(boolean optional) implements ReturnType.Handler {
    @Override
    public @Nullable Object run(Call call) {
        if (!call.isWrite()) {
            return resultOf(new BlockingRead(call, () -> valueOf(call.proceed())).run());
        }
        Supplier<@Nullable Object> write = () -> MethodWrite.around(call, call::proceed, this::valueOf);
        if (call.reads.isEmpty()) {
            return write.get();
        }
        // The write goes inside the load, because what is loaded inside a write is not cached.
        Futures.join(MethodWrite.evictBeforeRead(call));
        BlockingRead read = new BlockingRead(call, () -> valueOf(write.get()));
        Object result = resultOf(read.run());
        if (read.hasComputed()) {
            return result;
        }
        return MethodWrite.forcesRun(call) ? write.get() : MethodWrite.around(call, () -> result, this::valueOf);
    }

    @Override
    public @Nullable Object runByElement(Call call, Elements elements) {
        BulkRead read = new BulkRead(
                call, elements, true, (arguments, chain) -> completedFuture(valueOf(call.proceedWith(arguments))));
        return resultOf(BulkRead.join(read.run(call.advice.running.current())));
    }

    private @Nullable Object valueOf(@Nullable Object result) {
        return optional ? ObjectUtils.unwrapOptional(result) : result;
    }

    private @Nullable Object resultOf(@Nullable Object value) {
        return optional ? Optional.ofNullable(value) : value;
    }
}
