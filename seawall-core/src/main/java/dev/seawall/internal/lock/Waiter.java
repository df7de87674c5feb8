package dev.seawall.internal.lock;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A caller in a queue. It leaves by cancelling {@code ownership}.
 *
 * @param thread the thread that will own the lock, or null for an asynchronous call
 */
record Waiter(
        LockSettings settings, long deadline, @Nullable Thread thread, CompletableFuture<Ownership> ownership) {}
