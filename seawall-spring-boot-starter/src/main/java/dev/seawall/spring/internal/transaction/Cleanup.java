package dev.seawall.spring.internal.transaction;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs steps that must all be tried, even if some fail. */
public final class Cleanup {
    private Cleanup() {}

    /** Runs every step, and returns the first failure. */
    public static @Nullable RuntimeException runAll(List<Runnable> steps) {
        RuntimeException first = null;
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (RuntimeException failure) {
                if (first == null) {
                    first = failure;
                } else {
                    first.addSuppressed(failure);
                }
            }
        }
        return first;
    }

    /** Takes the step for every item, and then throws the first failure. */
    public static <T> void forEach(List<T> items, Consumer<T> step) {
        RuntimeException failure = runAll(
                items.stream().<Runnable>map(item -> () -> step.accept(item)).toList());
        if (failure != null) {
            throw failure;
        }
    }
}
