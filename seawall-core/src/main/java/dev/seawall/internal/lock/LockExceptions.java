package dev.seawall.internal.lock;

import dev.seawall.SeawallException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The constructors of the public exceptions. Those are nested in API classes that themselves use this package. */
public record LockExceptions(
        BiFunction<String, @Nullable InterruptedException, SeawallException> notAcquired,
        Function<String, SeawallException> lost) {}
