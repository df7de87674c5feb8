package dev.seawall.internal.redis;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Whether one primary has a replica, and the wait for one to acknowledge a write. {@code WAIT} covers only its own
 * connection's writes and holds up all else on it, so such writes go over a second connection, opened on first use.
 */
final class Replicas {
    private static final Duration CENSUS = Duration.ofSeconds(1);

    /** A replica that has left may have been promoted. It is still waited for, until nodes would have heard of that. */
    private static final Duration ABSENCE = Duration.ofSeconds(5);

    private final Connection main;
    private final Connector connector;
    private final Clock clock;
    private final Timer timer;

    private volatile boolean expected;
    private volatile long seenAt = Clock.NEVER;
    private @Nullable CompletableFuture<Side> side;

    Replicas(Connection main, Connector connector, Clock clock, Timer timer) {
        this.main = main;
        this.connector = connector;
        this.clock = clock;
        this.timer = timer;
    }

    /** Counts the replicas now, and again for as long as the link is open. */
    CompletableFuture<Void> follow() {
        CompletableFuture<Boolean> told = Info.read(main, "replication").thenApply(this::count);
        Futures.detach(told.exceptionally(failure -> true).thenAccept(again -> {
            if (!main.isOpen()) {
                closeSide();
            } else if (again) {
                Futures.detach(timer.delay(CENSUS.toNanos()).thenRun(() -> Futures.detach(follow())));
            }
        }));
        return Futures.settled(told);
    }

    private boolean count(Map<String, String> info) {
        long now = clock.now();
        if (info.values().stream().anyMatch(field -> field.contains("state=online"))) {
            seenAt = now;
        }
        expected = now - seenAt < ABSENCE.toNanos();
        return !info.isEmpty() || expected;
    }

    boolean areExpected() {
        return expected;
    }

    /** Sends a write, and fails unless a replica acknowledges it. It may have run all the same. */
    CompletableFuture<List<Object>> replicate(Function<Connection, CompletableFuture<List<Object>>> write) {
        return side().thenCompose(open -> {
            CompletableFuture<List<Object>> reply = write.apply(open.connection);
            Futures.detach(open.nextAcknowledgement());
            return reply.thenCompose(items -> open.nextAcknowledgement().thenApply(acknowledged -> items));
        });
    }

    private synchronized CompletableFuture<Side> side() {
        if (!main.isOpen()) {
            return CompletableFuture.failedFuture(new RedisUnavailableException("the connection was closed"));
        }
        if (side == null
                || side.isCompletedExceptionally()
                || (side.isDone() && !side.join().connection.isOpen())) {
            side = connector.toServer(main.endpoint()).thenApply(Side::new);
        }
        return side;
    }

    private synchronized void closeSide() {
        if (side != null) {
            Futures.detach(side.thenAccept(open -> open.connection.close()));
        }
    }

    /**
     * Redis answers in the order in which it runs commands, so any {@code WAIT} that is answered after a write covers
     * it. One is in flight at a time, and all writes share it.
     */
    private static final class Side {
        private final Connection connection;
        private CompletableFuture<List<Object>> waiting = CompletableFuture.completedFuture(List.of());

        Side(Connection connection) {
            this.connection = connection;
        }

        CompletableFuture<Boolean> nextAcknowledgement() {
            return nextWait().handle((reply, failure) -> {
                if (failure != null) {
                    throw withoutServerError(failure);
                }
                if (reply.get(0).equals(0L)) {
                    throw new RedisUnavailableException("no replica of " + connection.endpoint() + " acknowledged");
                }
                return true;
            });
        }

        private synchronized CompletableFuture<List<Object>> nextWait() {
            if (waiting.isDone()) {
                // Short enough that the connection does not time out first.
                waiting = connection.send(Command.toServer(
                        CommandType.WAIT, 1, connection.timeout().dividedBy(2).toMillis()));
            }
            return waiting;
        }

        /** An error from the server would be taken to mean that the write did not run. */
        private static RuntimeException withoutServerError(Throwable failure) {
            String reason = Failures.describe(failure);
            return Failures.isLasting(failure) || Failures.is(failure, "ERR unknown command")
                    ? new Misconfiguration.Found("WAIT fails (" + reason + "). Allow it, or use withoutReplicaWait().")
                    : new RedisUnavailableException(reason);
        }
    }
}
