package dev.seawall.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.News;
import dev.seawall.internal.runtime.Timer;
import io.lettuce.core.protocol.CommandType;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Turns a new connection into a link, making do without whatever the server refuses. */
final class Handshake {
    private final Connector connector;
    private final Health health;
    private final Clock clock;
    private final Timer timer;
    private final News news;
    private final Map<Endpoint, Census> censuses = new ConcurrentHashMap<>();

    Handshake(Connector connector, Health health, Clock clock, Timer timer, News news) {
        this.connector = connector;
        this.health = health;
        this.clock = clock;
        this.timer = timer;
        this.news = news;
    }

    CompletableFuture<Link> open(Endpoint server) {
        return connector
                .toServer(server)
                .thenCompose(connection -> link(connection).whenComplete((link, failure) -> {
                    if (failure != null) {
                        connection.close(failure);
                    }
                }));
    }

    /** Drops what is remembered of a server that is no longer a primary. */
    void forget(Endpoint server) {
        censuses.remove(server);
    }

    private CompletableFuture<Link> link(Connection connection) {
        Replicas replicas = new Replicas(
                connection,
                censuses.computeIfAbsent(connection.endpoint(), primary -> new Census()),
                connector,
                clock,
                timer);
        return identify(connection)
                .thenCombine(
                        track(connection),
                        (info, tracker) -> new Link(connection, info, tracker.orElse(null), replicas, clock))
                .thenCombine(replicas.follow(), (link, counted) -> link);
    }

    private CompletableFuture<ServerInfo> identify(Connection connection) {
        return connection
                .send(Command.toServer(CommandType.INFO, "server"), reply -> ServerInfo.parse(reply, clock.now()))
                .exceptionallyCompose(failure -> {
                    if (!isRefusal(failure)) {
                        return failedFuture(failure);
                    }
                    health.lacks(
                            "INFO",
                            Failures.describe(failure),
                            "a restart cannot be told from an outage, so every outage ends with empty caches, and"
                                    + " locks and atomic values wait for no replica");
                    return connection
                            .send(Command.toServer(CommandType.CLUSTER, "NODES"), nodes -> true)
                            .exceptionallyCompose(
                                    noNodes -> isRefusal(noNodes) ? completedFuture(false) : failedFuture(noNodes))
                            .thenApply(clustered -> new ServerInfo("", clock.now(), clustered));
                });
    }

    private CompletableFuture<Optional<Tracker>> track(Connection connection) {
        String cost = "local copies are read again from Redis every maxStaleness, and waiters poll";
        if (!connection.speaksResp3()) {
            health.lacks("HELLO 3", "client tracking needs RESP3", cost);
            return completedFuture(Optional.empty());
        }
        Tracker tracker = new Tracker(news);
        connection.listen(tracker);
        // Not NOLOOP: it also hides the evictions that this connection's own commands set off.
        return connection
                .send(Command.toServer(CommandType.CLIENT, "TRACKING", "ON"), ok -> Optional.of(tracker))
                .exceptionallyCompose(failure -> {
                    if (!isRefusal(failure)) {
                        return failedFuture(failure);
                    }
                    health.lacks("CLIENT TRACKING", Failures.describe(failure), cost);
                    return completedFuture(Optional.empty());
                });
    }

    /** A server that is only busy must not be taken for one that lacks the command. */
    static boolean isRefusal(Throwable failure) {
        return Failures.serverError(failure) != null
                && !Failures.is(failure, "LOADING", "BUSY", "MASTERDOWN", "CLUSTERDOWN", "NOAUTH");
    }
}
