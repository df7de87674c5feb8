package dev.seawall;

import static java.util.concurrent.TimeUnit.SECONDS;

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
enum Deployment {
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
    static final class Remote {
        final FaultNetwork network = new FaultNetwork();
        Seawall node;
        private volatile boolean direct;

        /** Lets new connections go around the network, so that what it holds back arrives after their commands. */
        void bypassNetwork() {
            direct = true;
        }
    }

    static RedisSentinel sentinel() {
        return Watched.SERVERS;
    }

    static RedisCluster cluster() {
        return Sharded.SERVERS;
    }

    /** Makes the servers healthy and empty, and starts that many nodes. */
    List<Seawall> nodes(Fleet fleet, int count) {
        heal();
        flush();
        return Stream.generate(() -> fleet.node(builder())).limit(count).toList();
    }

    Seawall.Builder builder() {
        return Seawall.builder()
                .redis(
                        switch (this) {
                            case STANDALONE -> One.SERVER.uri();
                            case SENTINEL -> sentinel().uri();
                            case CLUSTER -> cluster().uri();
                        });
    }

    Remote remote(Fleet fleet) {
        return remote(fleet, builder());
    }

    Remote remote(Fleet fleet, Seawall.Builder builder) {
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

    RedisServer primaryOf(String key) {
        return switch (this) {
            case STANDALONE -> One.SERVER;
            case SENTINEL -> sentinel().primary();
            case CLUSTER -> cluster().ownerOf(cluster().slotOf(key));
        };
    }

    RedisServer replicaOf(String key) {
        return (this == SENTINEL ? sentinel().replicas() : cluster().replicasOf(primaryOf(key))).get(0);
    }

    void flush() {
        (this == CLUSTER ? cluster().primaries() : List.of(primaryOf(""))).forEach(primary -> primary.call("FLUSHALL"));
    }

    /** Kills the key's primary, and waits until its replica has taken over. */
    void failOver(String key) {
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
