package dev.seawall.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.testkit.FaultNetwork;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DnsResolvers;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.util.List;
import java.util.stream.Stream;

/** What the deployment tests ask of a server, and do to it. */
public final class Servers {
    private Servers() {}

    public static String address(RedisServer server) {
        return "127.0.0.1:" + server.port();
    }

    /** Returns a number from {@code INFO}, or 0 if it is not there. */
    public static long info(RedisServer server, String field) {
        return server.call("INFO", "everything")
                .toString()
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceFirst("[^:]*:\\D*(\\d+).*", "$1")))
                .findFirst()
                .orElse(0);
    }

    public static boolean isRedis6(RedisServer server) {
        return info(server, "redis_version") == 6;
    }

    /** Makes {@code shop} the only user that can log in, beside the testkit's. */
    public static void admitOnlyShop(RedisServer server, List<String> rules) {
        server.call(Stream.concat(Stream.of("ACL", "SETUSER", "shop", "reset"), rules.stream())
                .toArray(String[]::new));
        server.call("ACL", "SETUSER", "default", "off");
    }

    /** Uptime comes in whole seconds, so a replica that is any younger cannot be told from a restarted server. */
    public static void awaitSeasoned(RedisServer replica) {
        await().until(() -> info(replica, "uptime_in_seconds") >= 3);
    }

    public static void awaitReplicated(RedisServer primary, RedisServer replica) {
        long offset = info(primary, "master_repl_offset");
        await().until(() -> info(replica, "slave_repl_offset") >= offset);
    }

    /** Leaves the replica with all that the primary has now, and nothing later. */
    public static void stopReplication(RedisServer primary, RedisServer replica) {
        awaitReplicated(primary, replica);
        replica.call("CONFIG", "SET", "masterauth", "no longer valid");
        replica.call("CLIENT", "KILL", "TYPE", "master");
    }

    /** Returns a builder whose node reaches every server through the network. */
    public static Seawall.Builder through(FaultNetwork network, Fleet fleet) {
        ClientResources resources = ClientResources.builder()
                .socketAddressResolver(MappingSocketAddressResolver.create(
                        DnsResolvers.UNRESOLVED,
                        server -> HostAndPort.of("127.0.0.1", network.route(server.getPort()))))
                .build();
        fleet.<AutoCloseable>own(() -> resources.shutdown(0, 2, SECONDS).get());
        return Seawall.builder().clientResources(resources);
    }
}
