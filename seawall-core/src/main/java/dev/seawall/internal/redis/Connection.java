package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.OperationalException;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection, which is never reopened and never resends a command that may have run.
 *
 * <p>It times out as a whole, when Redis owes an answer and gives none. So a long pipeline that is moving is left
 * alone, and once one caller has waited out the time-out, all others fail at once.
 *
 * <p>It also ends when the {@link Heap} runs out. Lettuce carries on after such an error, though it may have dropped a push,
 * or a reply so that those behind it answer the wrong commands.
 */
final class Connection {
    /** How often {@link #checkProgress} is called. Time is counted in ticks, so a pause of this JVM is not blamed on Redis. */
    static final Duration TICK = Duration.ofMillis(25);

    private static final int MAX_IN_FLIGHT = 250_000;
    private static final int BACKLOG_IN_TIMEOUTS = 6;

    /** How long a closed connection's own thread gets to fail what is in flight. */
    private static final int TICKS_TO_RELEASE = 8;

    /** Made in advance, since it is needed on a full heap. */
    private final Throwable fullHeap = new OperationalException("this JVM's heap ran out", null);

    private final int exhaustions = Heap.exhaustions();
    private final Transport transport;
    private final Endpoint endpoint;
    private final boolean resp3;
    private final Duration timeout;
    private final long ticksPerTimeout;
    private final Set<Script> scriptsSent = ConcurrentHashMap.newKeySet();
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong answered = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> closedBy = new AtomicReference<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    /** Set when a reply has gone missing, so that those behind it belong to other commands. */
    private volatile boolean outOfStep;

    // Only the timer touches these.
    private long answeredAtLastTick;
    private int silentTicks;
    private long backlogEnd;
    private int backlogTicks;
    private int closedTicks;
    private boolean finished;

    Connection(Transport transport, Endpoint endpoint, boolean resp3, Duration timeout) {
        this.transport = transport;
        this.endpoint = endpoint;
        this.resp3 = resp3;
        this.timeout = timeout;
        this.ticksPerTimeout = Math.max(2, timeout.dividedBy(TICK));
        transport.onDisconnect(() -> close(new RedisUnavailableException("the connection was closed")));
    }

    CompletableFuture<List<Object>> send(Command command) {
        return send(command, Function.identity());
    }

    /** {@code onReply} runs on the connection's thread, before any later reply or push is handled. */
    <T> CompletableFuture<T> send(Command command, Function<List<Object>, T> onReply) {
        Script script = command.script();
        if (script == null) {
            return dispatch(command, false, onReply);
        }
        // A script goes out in full the first time, so that it keeps its place in the pipeline.
        boolean known = scriptsSent.contains(script);
        CompletableFuture<T> reply = dispatch(command, !known, onReply);
        scriptsSent.add(script);
        return reply.exceptionallyCompose(failure -> Failures.is(failure, "NOSCRIPT")
                ? dispatch(command, true, onReply)
                : CompletableFuture.failedFuture(failure));
    }

    /**
     * Sends {@code ASKING}, which covers only the very next command, and then that command. Only the connection's own
     * thread can write two with nothing between them, and the reply to a {@code PING} leads there.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed, not dropped.
    CompletableFuture<List<Object>> sendAsking(Command command) {
        return send(Command.toServer(CommandType.PING), pong -> {
                    Futures.detach(send(Command.toServer(CommandType.ASKING)));
                    return dispatch(command, command.script() != null, Function.identity());
                })
                .thenCompose(reply -> reply);
    }

    /**
     * Logs in again. From 7.2 on, Redis drops its refusal of a login if it has other replies to send, and every later
     * reply would then answer the wrong command. A {@code PING} right behind the login shows that.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is composed, not dropped.
    CompletableFuture<Void> logIn(Login login) {
        return send(Command.toServer(CommandType.PING), pong -> {
                    CompletableFuture<Void> loggedIn = send(login.asCommand(), reply -> {
                        if (!Arrays.equals((byte[]) reply.get(0), "OK".getBytes(UTF_8))) {
                            outOfStep = true;
                            close(new RedisUnavailableException("it gave no answer to a new login"));
                        }
                        return null;
                    });
                    Futures.detach(send(Command.toServer(CommandType.PING)));
                    return loggedIn;
                })
                .thenCompose(loggedIn -> loggedIn);
    }

    private <T> CompletableFuture<T> dispatch(Command command, boolean withSource, Function<List<Object>, T> onReply) {
        if (!isOpen() || sent.get() - answered.get() >= MAX_IN_FLIGHT) {
            return CompletableFuture.failedFuture(new RedisUnavailableException(
                    "Redis at " + endpoint + (isOpen() ? " has too many commands in flight" : " is not connected")));
        }
        sent.incrementAndGet();
        return transport.send(command, withSource, (items, failure) -> {
            answered.incrementAndGet();
            if (failure instanceof Error) {
                // Lettuce blames the oldest command for an error on its thread, and leaves that command's reply unread.
                outOfStep = true;
                close(failure);
            }
            if (outOfStep || heapRanOut()) {
                throw new CompletionException(new OperationalException(null, closedBy()));
            }
            if (failure != null) {
                // Lettuce cancels what is in flight on a closed connection, which says nothing of the cause.
                Throwable reason = failure instanceof CancellationException ? closedBy.get() : null;
                throw new CompletionException(reason != null ? reason : Failures.ofClient(failure));
            }
            try {
                return onReply.apply(items);
            } catch (RuntimeException | Error unexpected) {
                // Most senders take any failure for an outage.
                Bugs.report(unexpected);
                throw unexpected;
            }
        });
    }

    void checkProgress() {
        if (heapRanOut()) {
            close(fullHeap);
        }
        if (!isOpen()) {
            if (++closedTicks > TICKS_TO_RELEASE || released.isDone()) {
                transport.abandon();
                released.complete(null);
                finished = true;
            }
            return;
        }
        long answeredNow = answered.get();
        long sentNow = sent.get();
        silentTicks = answeredNow == answeredAtLastTick && sentNow > answeredNow ? silentTicks + 1 : 0;
        answeredAtLastTick = answeredNow;
        if (answeredNow >= backlogEnd) {
            backlogEnd = sentNow;
            backlogTicks = 0;
        }
        if (silentTicks >= ticksPerTimeout) {
            close(new RedisUnavailableException("no answer for " + timeout.toMillis() + " ms"));
        } else if (++backlogTicks > BACKLOG_IN_TIMEOUTS * ticksPerTimeout) {
            close(new RedisUnavailableException("answers are too far behind"));
        }
    }

    /** Returns whether it needs no more ticks. */
    boolean isFinished() {
        return finished;
    }

    void listen(Tracker tracker) {
        transport.pushTo(tracker);
    }

    /** Fails whatever is in flight. Only the first reason is kept. */
    void close(Throwable reason) {
        if (closedBy.compareAndSet(null, reason)) {
            Futures.relay(transport.close(), released);
        }
    }

    void close() {
        close(new RedisUnavailableException("the connection is no longer needed"));
    }

    /** Completes once the transport has let go of the closed connection. */
    CompletableFuture<Void> released() {
        return released;
    }

    boolean isOpen() {
        return closedBy() == null;
    }

    @Nullable
    Throwable closedBy() {
        Throwable reason = closedBy.get();
        return reason == null && heapRanOut() ? fullHeap : reason;
    }

    private boolean heapRanOut() {
        return Heap.exhaustions() != exhaustions;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    Duration timeout() {
        return timeout;
    }

    boolean speaksResp3() {
        return resp3;
    }
}
