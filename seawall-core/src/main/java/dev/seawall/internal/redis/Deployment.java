package dev.seawall.internal.redis;

import dev.seawall.RedisUnavailableException;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The servers behind a URI, found for the command line as a node finds them. It connects to those that the URI names, and
 * to those that their Sentinels or their Cluster name: the servers that a node uses, now or after a failover.
 */
public final class Deployment implements AutoCloseable {
    private final RedisAddress address;
    private final Clock clock = new Clock();
    private final Threads threads = new Threads(clock);
    private final Connector connector;
    private Kind kind = Kind.STANDALONE;
    private List<Member> primaries = List.of();

    public enum Kind {
        STANDALONE,
        SENTINEL,
        CLUSTER
    }

    /** A server, or why it cannot be reached. */
    public record Member(String address, @Nullable Server server, String problem) {
        public Server orThrow() {
            if (server == null) {
                throw new RedisUnavailableException(problem);
            }
            return server;
        }
    }

    private Deployment(RedisSettings settings) {
        address = settings.address();
        connector = new TcpConnector(settings, clock, threads);
    }

    /** Throws a {@link RedisUnavailableException} if nobody tells where the primaries are. */
    public static Deployment find(RedisSettings settings) {
        Deployment deployment = new Deployment(settings);
        try {
            deployment.discover();
            return deployment;
        } catch (RuntimeException failure) {
            deployment.close();
            throw failure;
        }
    }

    private void discover() {
        Discovery discovery;
        if (address.usesSentinel()) {
            kind = Kind.SENTINEL;
            discovery = new SentinelDiscovery(address, connector, threads.timer());
        } else {
            if (address.seeds().size() == 1) {
                Member only = join(address.seeds().get(0), new BitSet()).join();
                if (!isClustered(only.orThrow())) {
                    primaries = List.of(only);
                    return;
                }
            }
            kind = Kind.CLUSTER;
            discovery = new ClusterDiscovery(address, connector);
        }
        Layout layout = Futures.join(Futures.done()
                .thenComposeAsync(start -> discovery.discover(List.of()), threads.timer())
                .exceptionally(failure -> {
                    throw new RedisUnavailableException(Health.problem(discovery.name(), failure));
                }));
        primaries = all(layout.primaries().entrySet().stream()
                .filter(primary -> !primary.getValue().isEmpty())
                .map(primary -> join(primary.getKey(), layout.clustered() ? primary.getValue() : new BitSet())));
    }

    private static boolean isClustered(Server server) {
        Server.Response info = server.ask("INFO", "server");
        if (info.isError()) {
            return !server.ask("CLUSTER", "NODES").isError();
        }
        try {
            return ServerInfo.of(Info.fieldsOf(info.items()), 0).clustered();
        } catch (Misconfiguration.Found sentinel) {
            throw new RedisUnavailableException(Health.problem(Health.nameOf(server.endpoint()), sentinel));
        }
    }

    public Kind kind() {
        return kind;
    }

    public List<Member> primaries() {
        return primaries;
    }

    /** Connects to the Sentinels that the URI lists. */
    public List<Member> sentinels() {
        return all(address.seeds().stream()
                .map(seed -> member("Sentinel at " + seed, seed, connector.toSentinel(seed), new BitSet())));
    }

    public String primaryName() {
        return address.primaryName();
    }

    /** Connects to replicas, given as {@code host:port} by the server that was asked. */
    public List<Member> replicas(List<String> addresses, Server asked) {
        return all(addresses.stream().map(text -> join(Endpoint.parse(text, asked.endpoint()), new BitSet())));
    }

    private CompletableFuture<Member> join(Endpoint server, BitSet slots) {
        return member(Health.nameOf(server), server, connector.toServer(server), slots);
    }

    private static CompletableFuture<Member> member(
            String name, Endpoint endpoint, CompletableFuture<Connection> connecting, BitSet slots) {
        return connecting.handle((connection, failure) -> failure == null
                ? new Member(endpoint.toString(), new Server(connection, slots), "")
                : new Member(endpoint.toString(), null, Health.problem(name, failure)));
    }

    private static List<Member> all(Stream<CompletableFuture<Member>> attempts) {
        return attempts.toList().stream()
                .map(CompletableFuture::join)
                .sorted(Comparator.comparing(Member::address))
                .toList();
    }

    @Override
    public void close() {
        connector.close();
        threads.close();
    }
}
