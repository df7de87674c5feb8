package dev.seawall.support;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.seawall.Seawall;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.RedisCluster;
import dev.seawall.testkit.RedisSentinel;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DnsResolvers;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.util.List;
import java.util.stream.Stream;

/**
 * Each way to run Redis, for a test that must hold on all three. Sentinel and Cluster have a replica per primary. The
 * servers are slow to start, so tests share them, and they end with the JVM.
 */
public enum Deployment {
    STANDALONE,
    SENTINEL,
    CLUSTER;

    private static final class One {
        static final RedisServer SERVER = RedisServer.start();
    }

    private static final class Watched {
        static final RedisSentinel SERVERS = RedisSentinel.start();
    }

    private static final class Sharded {
        static final RedisCluster SERVERS = RedisCluster.start(3, 1);
    }

    /** A node, and the network between it and every server. */
    public static final class Remote {
        public final FaultNetwork network = new FaultNetwork();
        public Seawall node;
        private volatile boolean direct;

        /** Lets new connections go around the network, so that what it holds back arrives after their commands. */
        public void bypassNetwork() {
            direct = true;
        }
    }

    public static RedisSentinel sentinel() {
        return Watched.SERVERS;
    }

    public static RedisCluster cluster() {
        return Sharded.SERVERS;
    }

    /** Makes the servers healthy and empty, and starts that many nodes. */
    public List<Seawall> nodes(Fleet fleet, int count) {
        heal();
        flush();
        return Stream.generate(() -> fleet.node(builder())).limit(count).toList();
    }

    public Seawall.Builder builder() {
        return Seawall.builder()
                .redis(
                        switch (this) {
                            case STANDALONE -> One.SERVER.uri();
                            case SENTINEL -> sentinel().uri();
                            case CLUSTER -> cluster().uri();
                        });
    }

    public Remote remote(Fleet fleet) {
        return remote(fleet, builder());
    }

    public Remote remote(Fleet fleet, Seawall.Builder builder) {
        Remote remote = new Remote();
        fleet.own(remote.network);
        ClientResources resources = ClientResources.builder()
                .socketAddressResolver(MappingSocketAddressResolver.create(
                        DnsResolvers.UNRESOLVED,
                        server -> HostAndPort.of(
                                "127.0.0.1",
                                remote.direct ? server.getPort() : remote.network.route(server.getPort()))))
                .build();
        fleet.<AutoCloseable>own(() -> resources.shutdown(0, 2, SECONDS).get());
        remote.node = fleet.node(builder.clientResources(resources));
        return remote;
    }

    public RedisServer primaryOf(String key) {
        return switch (this) {
            case STANDALONE -> One.SERVER;
            case SENTINEL -> sentinel().primary();
            case CLUSTER -> cluster().ownerOf(cluster().slotOf(key));
        };
    }

    public RedisServer replicaOf(String key) {
        return (this == SENTINEL ? sentinel().replicas() : cluster().replicasOf(primaryOf(key))).get(0);
    }

    public void flush() {
        (this == CLUSTER ? cluster().primaries() : List.of(primaryOf(""))).forEach(primary -> primary.call("FLUSHALL"));
    }

    /** Kills the key's primary, and waits until its replica has taken over. */
    public void failOver(String key) {
        primaryOf(key).kill();
        if (this == SENTINEL) {
            sentinel().awaitHealthy();
        } else {
            cluster().awaitHealthy();
        }
    }

    private void heal() {
        if (this == SENTINEL) {
            sentinel().heal();
        } else if (this == CLUSTER) {
            cluster().heal();
        }
    }
}
