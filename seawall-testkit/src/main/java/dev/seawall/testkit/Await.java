package dev.seawall.testkit;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Polls for a change in another process. */
final class Await {
    /** Generous, for a loaded build machine: nothing here takes more than a few seconds on an idle one. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final long POLL_MILLIS = 20;

    private Await() {}

    /** Waits for a condition. A server that cannot be reached or answers with an error counts as "not yet". */
    static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        RuntimeException lastFailure = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (UncheckedIOException | RedisErrorException e) {
                lastFailure = e;
            }
            try {
                Thread.sleep(POLL_MILLIS);
            } catch (InterruptedException e) {
                throw interrupted(what, e);
            }
        }
        throw new IllegalStateException("Waited " + PATIENCE.toSeconds() + " s in vain for " + what, lastFailure);
    }

    static IllegalStateException interrupted(String what, InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new IllegalStateException("Interrupted while waiting for " + what, cause);
    }
}
