package dev.seawall.internal.redis;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.redis.inprocess.Store;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Connects a local node to a {@link Store} of its own. One thread runs the commands and hands over replies and pushes, as
 * Redis and Netty do between them. Nothing times out, so a breakpoint is no outage.
 */
final class InProcessConnector implements Connector {
    private static final int HEAP_SHARE = 8;
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

    /** Its queue is bounded by the connection's limit on commands in flight. */
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("seawall-store", true));

    private final Store store;
    private final Duration timeout;
    private volatile boolean suspended;

    // Only the thread touches these. A node has one link, so each connection follows the end of the last.
    private @Nullable Connection connection;
    private @Nullable Tracker tracker;

    InProcessConnector(Duration timeout, Clock clock) {
        this.timeout = timeout;
        long startMicros = MILLISECONDS.toMicros(System.currentTimeMillis());
        store = new Store(
                () -> startMicros + NANOSECONDS.toMicros(clock.now()),
                Runtime.getRuntime().maxMemory() / HEAP_SHARE,
                Keyspace::isEssential,
                this::push);
    }

    /** A build may have excluded it. Called before the node starts any thread. */
    static void checkInterpreter() {
        try {
            Class.forName("org.luaj.vm2.Globals", false, InProcessConnector.class.getClassLoader());
        } catch (ClassNotFoundException excluded) {
            throw new IllegalStateException(
                    "A local node runs its scripts on LuaJ, which is missing. Add the dependency org.luaj:luaj-jme,"
                            + " or connect to a Redis.",
                    excluded);
        }
    }

    private void push(String key) {
        if (tracker != null) {
            tracker.changed(key);
        }
    }

    @Override
    public CompletableFuture<Connection> toServer(Endpoint server) {
        return Futures.attempt(() -> CompletableFuture.supplyAsync(() -> connect(server), thread));
    }

    private Connection connect(Endpoint server) {
        if (suspended) {
            throw new RedisUnavailableException(NOT_CONNECTING);
        }
        connection = new Connection(new Channel(), server, true, timeout);
        return connection;
    }

    @Override
    public CompletableFuture<Connection> toSentinel(Endpoint sentinel) {
        return failedFuture(new IllegalStateException("A local node has no Sentinels"));
    }

    @Override
    public void suspend() {
        suspended = true;
        Futures.waitFor(CompletableFuture.runAsync(this::disconnect, thread), CLOSE_WAIT);
    }

    private void disconnect() {
        if (connection != null) {
            connection.close();
        }
    }

    @Override
    public void resume() {
        suspended = false;
    }

    @Override
    public void close() {
        suspend();
        thread.shutdown();
    }

    private final class Channel implements Transport {
        private volatile boolean closed;

        @Override
        public <T> CompletableFuture<T> send(
                Command command, boolean withSource, BiFunction<List<Object>, @Nullable Throwable, T> onReply) {
            byte[][] words = command.words(command.script() != null);
            CompletableFuture<List<Object>> reply = new CompletableFuture<>();
            CompletableFuture<T> handled = reply.handle(onReply);
            try {
                thread.execute(() -> answer(words, reply));
            } catch (RejectedExecutionException shutDown) {
                reply.cancel(false);
            }
            return handled;
        }

        private void answer(byte[][] words, CompletableFuture<List<Object>> reply) {
            if (closed) {
                reply.cancel(false);
                return;
            }
            try {
                reply.complete(store.run(words));
            } catch (RuntimeException | Error failure) {
                // Nothing else writes to the store, so no error has an innocent cause.
                Bugs.report(failure);
                reply.completeExceptionally(failure);
            }
        }

        @Override
        public void pushTo(Tracker listener) {
            thread.execute(() -> tracker = listener);
        }

        /** The store lasts as long as its node. */
        @Override
        public void onDisconnect(Runnable action) {}

        @Override
        public CompletableFuture<Void> close() {
            closed = true;
            return Futures.done();
        }
    }
}
