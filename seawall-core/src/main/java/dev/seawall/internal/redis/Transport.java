package dev.seawall.internal.redis;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Carries a {@link Connection}'s commands in order. Replies and pushes arrive on one thread, in the server's order. */
interface Transport {
    /**
     * Sends a command. Once the transport is closed, the failure is a cancellation.
     *
     * @param withSource whether the server may not know the command's script
     */
    <T> CompletableFuture<T> send(
            Command command, boolean withSource, BiFunction<List<Object>, @Nullable Throwable, T> onReply);

    void pushTo(Tracker tracker);

    /** Runs the action when the other end is gone, or now if it is already. */
    void onDisconnect(Runnable action);

    CompletableFuture<Void> close();

    /** Cancels what is still in flight after {@link #close}, which the transport's own thread may not have carried out. */
    default void abandon() {}
}
