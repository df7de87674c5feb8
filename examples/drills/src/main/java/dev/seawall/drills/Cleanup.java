package dev.seawall.drills;

import java.util.ArrayDeque;
import java.util.Deque;

/** Closes what was added to it, last first, and goes on past failures and interrupts. */
final class Cleanup implements AutoCloseable {
    private final Deque<AutoCloseable> steps = new ArrayDeque<>();

    <T extends AutoCloseable> T add(T step) {
        steps.push(step);
        return step;
    }

    @Override
    public void close() {
        DemoException failure = null;
        boolean interrupted = false;
        while (!steps.isEmpty()) {
            interrupted |= Thread.interrupted();
            try {
                steps.pop().close();
            } catch (Exception e) {
                if (failure == null) {
                    failure = new DemoException("Cleaning up failed", e);
                } else {
                    failure.addSuppressed(e);
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (failure != null) {
            throw failure;
        }
    }
}
