package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.internal.runtime.Futures;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.push.PushMessage;
import io.lettuce.core.protocol.AsyncCommand;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One of Lettuce's connections. */
@SuppressWarnings("CollectionUndefinedEquality") // Commands are told apart by identity.
final class TcpTransport implements Transport {
    private final StatefulRedisConnection<byte[], byte[]> lettuce;

    /** Lettuce fails these when it closes, but only on its own thread, which may have died. */
    private final Queue<CompletableFuture<?>> inFlight = new ConcurrentLinkedQueue<>();

    TcpTransport(StatefulRedisConnection<byte[], byte[]> lettuce) {
        this.lettuce = lettuce;
    }

    @Override
    public <T> CompletableFuture<T> send(
            Command command, boolean withSource, BiFunction<List<Object>, @Nullable Throwable, T> onReply) {
        AsyncCommand<byte[], byte[], List<Object>> encoded = command.encode(withSource);
        // Attached before the dispatch: afterwards, a fast reply would run it on this thread, out of order.
        CompletableFuture<T> reply = encoded.handle((items, failure) -> {
            inFlight.remove(encoded);
            return onReply.apply(items, failure);
        });
        inFlight.add(encoded);
        try {
            lettuce.dispatch(encoded);
        } catch (RuntimeException | Error failure) {
            encoded.completeExceptionally(failure);
        }
        return reply;
    }

    @Override
    public void pushTo(Tracker tracker) {
        lettuce.addListener((PushMessage message) -> {
            if (!message.getType().equals("invalidate")) {
                return;
            }
            if (message.getContent().get(1) instanceof List<?> keys) {
                keys.forEach(
                        key -> tracker.changed(UTF_8.decode((ByteBuffer) key).toString()));
            } else {
                tracker.flushed();
            }
        });
    }

    @Override
    public void onDisconnect(Runnable action) {
        lettuce.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
                action.run();
            }
        });
        if (!lettuce.isOpen()) {
            action.run();
        }
    }

    @Override
    public CompletableFuture<Void> close() {
        // A client that shuts down closes its connections itself, and warns of a second close.
        boolean closing = lettuce instanceof RedisChannelHandler<?, ?> handler && handler.isClosed();
        return closing ? Futures.done() : lettuce.closeAsync();
    }

    @Override
    public void abandon() {
        for (CompletableFuture<?> command = inFlight.peek(); command != null; command = inFlight.peek()) {
            command.cancel(false);
            inFlight.remove(command);
        }
    }
}
