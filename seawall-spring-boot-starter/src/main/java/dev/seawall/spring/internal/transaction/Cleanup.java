package dev.seawall.spring.internal.transaction;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs steps that must all be tried, even if some fail. */
public final class Cleanup {
    private Cleanup() {}

    /** Runs every step, and returns the first failure. */
    public static @Nullable RuntimeException runAll(List<Runnable> steps) {
        return tryEach(steps, Runnable::run);
    }

    /** Takes the step for every item, and then throws the first failure. */
    public static <T> void forEach(List<T> items, Consumer<T> step) {
        RuntimeException failure = tryEach(items, step);
        if (failure != null) {
            throw failure;
        }
    }

    /** Takes the step for every item, and returns the first failure. */
    static <T> @Nullable RuntimeException tryEach(List<T> items, Consumer<T> step) {
        RuntimeException first = null;
        for (T item : items) {
            try {
                step.accept(item);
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
}
