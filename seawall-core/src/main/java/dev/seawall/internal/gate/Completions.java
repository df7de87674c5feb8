package dev.seawall.internal.gate;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Completes waiters' futures in a loop instead of by recursion. A callback that returns its permit at once admits the
 * next waiter, whose callback does the same: ten thousand of them would overflow the stack.
 */
final class Completions {
    @SuppressWarnings("ThreadLocalUsage") // One per gate, and set only during a call.
    private final ThreadLocal<Queue<Runnable>> inProgress = new ThreadLocal<>();

    void run(List<Runnable> completions) {
        if (completions.isEmpty()) {
            return;
        }
        Queue<Runnable> outer = inProgress.get();
        if (outer != null) {
            outer.addAll(completions);
            return;
        }
        Queue<Runnable> pending = new ArrayDeque<>(completions);
        inProgress.set(pending);
        try {
            while (!pending.isEmpty()) {
                pending.remove().run();
            }
        } finally {
            inProgress.remove();
        }
    }
}
