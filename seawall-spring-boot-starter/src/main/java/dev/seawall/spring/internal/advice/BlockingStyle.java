package dev.seawall.spring.internal.advice;

import dev.seawall.spring.internal.cache.Stages;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** A method that returns its value, or an {@link Optional} of it. */
record BlockingStyle(boolean optional) implements Result.Style {
    @Override
    public @Nullable Object run(Call call) {
        if (call.writes.isEmpty()) {
            return resultOf(new BlockingRead(call, () -> valueOf(call.proceed())).run());
        }
        Supplier<@Nullable Object> write = () -> Changes.around(call, call::proceed, this::valueOf);
        if (call.reads.isEmpty()) {
            return write.get();
        }
        // The write goes inside the load, because what is loaded inside a write is not cached.
        Stages.join(Changes.evictBeforeRead(call));
        BlockingRead read = new BlockingRead(call, () -> valueOf(write.get()));
        Object result = resultOf(read.run());
        if (read.hasComputed()) {
            return result;
        }
        return Changes.forcesRun(call) ? write.get() : Changes.around(call, () -> result, this::valueOf);
    }

    private @Nullable Object valueOf(@Nullable Object result) {
        return optional ? ObjectUtils.unwrapOptional(result) : result;
    }

    private @Nullable Object resultOf(@Nullable Object value) {
        return optional ? Optional.ofNullable(value) : value;
    }
}
