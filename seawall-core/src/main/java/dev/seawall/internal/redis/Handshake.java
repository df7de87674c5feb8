package dev.seawall.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.InvalidationCounter;
import dev.seawall.internal.runtime.Timer;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns a new connection into a link, making do without whatever the server refuses. */
final class Handshake {
    private final Connector connector;
    private final String keyPrefix;
    private final Duration proxyTtl;
    private final Health health;
    private final Clock clock;
    private final Timer timer;
    private final InvalidationCounter invalidations;
    private final Map<Endpoint, Census> censuses = new ConcurrentHashMap<>();
    private final Set<Endpoint> proxies = ConcurrentHashMap.newKeySet();

    private record Terms(
            Capabilities capabilities, @Nullable Tracker tracker) {}

    Handshake(
            Connector connector,
            String keyPrefix,
            Duration proxyTtl,
            Health health,
            Clock clock,
            Timer timer,
            InvalidationCounter invalidations) {
        this.keyPrefix = keyPrefix;
        this.proxyTtl = proxyTtl;
        this.connector = connector;
        this.health = health;
        this.clock = clock;
        this.timer = timer;
        this.invalidations = invalidations;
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
        proxies.remove(server);
    }

    boolean foundProxy() {
        return !proxies.isEmpty();
    }

    private CompletableFuture<Link> link(Connection connection) {
        Replicas replicas = new Replicas(
                connection,
                censuses.computeIfAbsent(connection.endpoint(), primary -> new Census()),
                connector,
                clock,
                timer);
        return new ServerProbe(connection, keyPrefix, clock)
                .run()
                .thenCompose(found -> track(connection, found))
                .thenCombine(replicas.follow(), (agreed, counted) -> {
                    note(connection.endpoint(), agreed.capabilities());
                    return new Link(connection, agreed.capabilities().server(), agreed.tracker(), replicas, clock);
                });
    }

    private CompletableFuture<Terms> track(Connection connection, Capabilities found) {
        if (found.unsafeScripts() != null) {
            return failedFuture(new Misconfiguration.Found("it " + found.unsafeScripts()));
        }
        if (found.noTracking() != null) {
            return completedFuture(new Terms(found, null));
        }
        Tracker tracker = new Tracker(invalidations);
        connection.listen(tracker);
        // Not NOLOOP: a key that Redis evicts during a command of this connection would lose its tracking in silence.
        return connection
                .send(Command.toServer(CommandType.CLIENT, "TRACKING", "ON"), ok -> new Terms(found, tracker))
                .exceptionallyCompose(failure -> {
                    String reason = "refuses CLIENT TRACKING (" + Failures.describe(failure) + ")";
                    return Failures.isRefusal(failure)
                            ? completedFuture(new Terms(found.withoutTracking(reason), null))
                            : failedFuture(failure);
                });
    }

    private void note(Endpoint server, Capabilities capabilities) {
        if (capabilities.proxy() != null) {
            proxies.add(server);
        } else {
            proxies.remove(server);
        }
        health.found(server, capabilities.costs(proxyTtl));
    }
}
