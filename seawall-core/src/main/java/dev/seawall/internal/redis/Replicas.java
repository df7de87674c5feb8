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
 * Counts one primary's replicas, and waits for one to acknowledge a write. {@code WAIT} covers only its own
 * connection's writes and holds up all else on it, so such writes go over a second connection, opened on first use.
 */
final class Replicas {
    private static final Duration CENSUS_PERIOD = Duration.ofSeconds(1);

    private final Connection main;
    private final Census census;
    private final Connector connector;
    private final Clock clock;
    private final Timer timer;

    private @Nullable CompletableFuture<Side> side;

    Replicas(Connection main, Census census, Connector connector, Clock clock, Timer timer) {
        this.main = main;
        this.census = census;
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
                Futures.detach(timer.delay(CENSUS_PERIOD.toNanos()).thenRun(() -> Futures.detach(follow())));
            }
        }));
        return Futures.settled(told);
    }

    private boolean count(Map<String, String> info) {
        census.count(info.values().stream().anyMatch(field -> field.contains("state=online")), clock.now());
        return !info.isEmpty() || census.expectsReplica();
    }

    boolean areExpected() {
        return census.expectsReplica();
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
