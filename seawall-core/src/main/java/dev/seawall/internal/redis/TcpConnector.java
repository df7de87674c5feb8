package dev.seawall.internal.redis;

import static io.lettuce.core.protocol.ProtocolVersion.RESP2;
import static io.lettuce.core.protocol.ProtocolVersion.RESP3;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Threads;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.internal.ExceptionFactory;
import io.lettuce.core.protocol.DefaultEndpoint;
import io.lettuce.core.protocol.ProtocolVersion;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections with Lettuce's reconnects, buffering and replay turned off, and times them out. */
final class TcpConnector implements Connector {
    private static final Logger log = LoggerFactory.getLogger(TcpConnector.class);

    /** What Lettuce reports in place of a refusal, such as a wrong password, that came before it was listening. */
    private static final String CAUSE_LOST = "RedisHandshakeHandler not registered";

    private static final int RETRIES_FOR_A_CAUSE = 4;
    private static final Duration ATTEMPT_MARGIN = Duration.ofSeconds(1);
    private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(3);
    private static final String THREAD_DIED = "an I/O thread died";

    private final RedisSettings settings;
    private final Credentials credentials;
    private final Threads threads;
    private final Queue<Attempt> connecting = new ConcurrentLinkedQueue<>();
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    private volatile Resources resources;

    /** Only the timer touches this. */
    private int exhaustionsAtLastTick;

    /** Empty while the node is suspended, and once it is closed. */
    private volatile Map<ProtocolVersion, RedisClient> clients = Map.of();

    /** Which of a Cluster node's {@linkplain RedisAddress#certificateNames names} last passed, and is tried first. */
    private volatile int provenName;

    private record Attempt(CompletableFuture<Connection> connection, long beganAt) {}

    TcpConnector(RedisSettings settings, Clock clock, Threads threads) {
        this.settings = settings;
        credentials = settings.credentials() == null
                ? () -> completedFuture(settings.address().login())
                : new ProvidedCredentials(settings.credentials(), clock, threads);
        this.threads = threads;
        Heap.initialize(ExceptionFactory.class, DefaultEndpoint.class);
        resources = new Resources(settings.resources());
        resume();
        threads.timer().everyInRealTime(Connection.TICK, this::tick);
    }

    private void tick() {
        open.forEach(Connection::checkProgress);
        open.removeIf(Connection::isFinished);
        // Lettuce's own time-outs, one to connect and one to log in, need its threads.
        long limit =
                settings.connectTimeout().multipliedBy(2).plus(ATTEMPT_MARGIN).toNanos();
        failAttempts(limit, "the attempt to connect did not end");

        int exhaustions = Heap.exhaustions();
        // New threads would not outlive a heap that is still full.
        if (exhaustions == exhaustionsAtLastTick && replaceLostThreads()) {
            open.forEach(connection -> connection.close(new RedisUnavailableException(THREAD_DIED)));
            failAttempts(0, THREAD_DIED);
        }
        exhaustionsAtLastTick = exhaustions;
    }

    private void failAttempts(long olderThanNanos, String reason) {
        long now = System.nanoTime();
        for (Attempt attempt : List.copyOf(connecting)) {
            if (now - attempt.beganAt() >= olderThanNanos) {
                attempt.connection().completeExceptionally(new RedisUnavailableException(reason));
                connecting.remove(attempt);
            }
        }
    }

    private synchronized boolean replaceLostThreads() {
        if (clients.isEmpty() || !resources.hasLostThread()) {
            return false;
        }
        Resources lost = resources;
        resources = lost.onNewThreads();
        resume();
        threads.startJob(lost::close);
        log.error("An I/O thread has died. Seawall connects again on new threads of its own.");
        return true;
    }

    private RedisClient client(ProtocolVersion protocol) {
        ClientOptions.Builder options = ClientOptions.builder()
                .protocolVersion(protocol)
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(TimeoutOptions.create())
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(settings.connectTimeout())
                        .build());
        if (settings.tls() != null) {
            options.sslOptions(settings.tls());
        }
        RedisClient client = RedisClient.create(resources.forLettuce());
        client.setOptions(options.build());
        return client;
    }

    @Override
    public CompletableFuture<Connection> toServer(Endpoint server) {
        List<String> names = settings.address().certificateNames(server);
        return loggedIn(login -> toServer(server, login, names, 0, provenName));
    }

    private CompletableFuture<Connection> toServer(
            Endpoint server, Login login, List<String> names, int tried, int first) {
        int index = (first + tried) % names.size();
        RedisURI uri = settings.address().ofServer(server, names.get(index), login, settings.connectTimeout());
        return negotiate(server, uri)
                .thenApply(connection -> {
                    if (tried > 0) {
                        provenName = index;
                    }
                    return connection;
                })
                .exceptionallyCompose(failure -> tried + 1 < names.size()
                                && Failures.causes(failure).anyMatch(CertificateException.class::isInstance)
                        ? toServer(server, login, names, tried + 1, first)
                        : failedFuture(failure));
    }

    /** Speaks RESP2 to a server or proxy that answers {@code HELLO 3} with an error. */
    private CompletableFuture<Connection> negotiate(Endpoint server, RedisURI uri) {
        return connect(RESP3, server, uri)
                .exceptionallyCompose(
                        failure -> refusesHello(failure) ? connect(RESP2, server, uri) : failedFuture(failure));
    }

    private static boolean refusesHello(Throwable failure) {
        return Failures.serverError(failure) != null
                && !Failures.is(failure, "WRONGPASS", "LOADING", "BUSY", "ERR max number");
    }

    /** A Sentinel with no password of its own is tried without one first: most have none, and would refuse one. */
    @Override
    public CompletableFuture<Connection> toSentinel(Endpoint sentinel) {
        Function<Login, CompletableFuture<Connection>> connect = login ->
                connect(RESP2, sentinel, settings.address().ofSentinel(sentinel, login, settings.connectTimeout()));
        if (settings.sentinelPassword() != null) {
            return connect.apply(new Login(settings.sentinelUser(), settings.sentinelPassword()));
        }
        return connect.apply(Login.NONE)
                .exceptionallyCompose(
                        failure -> Failures.is(failure, "NOAUTH") ? loggedIn(connect) : failedFuture(failure));
    }

    private CompletableFuture<Connection> loggedIn(Function<Login, CompletableFuture<Connection>> connect) {
        if (clients.isEmpty()) {
            return failedFuture(notConnecting());
        }
        return credentials
                .current()
                .thenCompose(login -> connect.apply(login).thenApply(connection -> {
                    credentials.track(connection, login, connect);
                    return connection;
                }));
    }

    private CompletableFuture<Connection> connect(ProtocolVersion protocol, Endpoint endpoint, RedisURI uri) {
        CompletableFuture<Connection> connection = attempt(protocol, endpoint, uri);
        for (int retry = 0; retry < RETRIES_FOR_A_CAUSE; retry++) {
            connection = connection.exceptionallyCompose(
                    failure -> Failures.describe(failure).equals(CAUSE_LOST)
                            ? attempt(protocol, endpoint, uri)
                            : failedFuture(failure));
        }
        return connection;
    }

    private CompletableFuture<Connection> attempt(ProtocolVersion protocol, Endpoint endpoint, RedisURI uri) {
        // Listed before the clients are read, so that a suspension either sees it or is seen by it.
        CompletableFuture<Connection> attempt = new CompletableFuture<>();
        connecting.add(new Attempt(attempt, System.nanoTime()));
        RedisClient client = clients.get(protocol);
        CompletableFuture<Connection> dialled =
                client == null ? failedFuture(notConnecting()) : dial(client, protocol, endpoint, uri);
        Futures.whenDone(dialled, (connection, failure) -> {
            if (failure != null) {
                attempt.completeExceptionally(Futures.causeOf(failure));
            } else if (!attempt.complete(requireNonNull(connection))) {
                connection.close();
            }
        });
        return attempt.whenComplete((connection, failure) ->
                connecting.removeIf(other -> other.connection().isDone()));
    }

    private CompletableFuture<Connection> dial(
            RedisClient client, ProtocolVersion protocol, Endpoint endpoint, RedisURI uri) {
        return Futures.attempt(
                        () -> client.connectAsync(ByteArrayCodec.INSTANCE, uri).toCompletableFuture())
                .exceptionallyCompose(failure -> failedFuture(Failures.ofClient(failure)))
                .thenApply(lettuce -> {
                    Connection connection =
                            new Connection(new TcpTransport(lettuce), endpoint, protocol == RESP3, settings.timeout());
                    open.add(connection);
                    return connection;
                });
    }

    private static RedisUnavailableException notConnecting() {
        return new RedisUnavailableException(NOT_CONNECTING);
    }

    /** Closes every connection and lets go of the event loops, which hold file descriptors too. */
    @Override
    public void suspend() {
        Collection<RedisClient> retired = retireClients();
        // Netty logs an error for an attempt that ends after its event loop.
        Futures.settled(Futures.all(connecting.stream().map(Attempt::connection).toList()))
                .completeOnTimeout(null, 2, SECONDS)
                .join();
        open.forEach(Connection::close);
        // Otherwise the shutdown closes them a second time, and Lettuce warns of that.
        Futures.settled(Futures.all(open.stream().map(Connection::released).toList()))
                .completeOnTimeout(null, 2, SECONDS)
                .join();
        // With a dead event loop, a shutdown never ends.
        retired.forEach(client -> Futures.waitFor(Futures.settled(client.shutdownAsync(0, 2, SECONDS)), SHUTDOWN_WAIT));
        resources.forgetThreads();
    }

    private synchronized Collection<RedisClient> retireClients() {
        Collection<RedisClient> retired = clients.values();
        clients = Map.of();
        return retired;
    }

    @Override
    public void resume() {
        clients = Map.of(RESP3, client(RESP3), RESP2, client(RESP2));
    }

    @Override
    public void close() {
        credentials.close();
        suspend();
        resources.close();
    }
}
