package dev.seawall.internal.lock;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A caller in a line. It leaves by cancelling {@code hold}.
 *
 * @param thread the thread that will own the hold, or null for an asynchronous call
 */
record Waiter(
        LockSettings settings, long deadline, @Nullable Thread thread, CompletableFuture<Hold> hold) {}
