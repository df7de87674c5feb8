package dev.seawall.spring.internal.config;

import static dev.seawall.spring.internal.config.RedisLocations.read;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.util.Assert;

/** Tells where the application's own connection factories lead. Loaded only where Spring Data Redis is present. */
final class ConnectionFactories {
    static final String TYPE = "org.springframework.data.redis.connection.RedisConnectionFactory";

    private ConnectionFactories() {}

    /**
     * Refuses a location that none of the factories leads to, as when they are built in code. To follow them instead would
     * part this node from those that are running already with the same properties.
     */
    static void check(RedisLocation location, ConfigurableApplicationContext context) {
        Map<String, RedisConnectionFactory> factories = in(context);
        Assert.state(
                factories.isEmpty()
                        || factories.keySet().stream()
                                .anyMatch(name -> ManagerChoice.isBoots(context.getBeanFactory(), name))
                        || factories.values().stream().anyMatch(factory -> leadsTo(location, factory, context)),
                () -> "Seawall would use database " + location.database() + " of " + location
                        + ", and no connection factory of the application's is known to lead there: "
                        + factories.keySet() + ". Give the factory's server, database and login in spring.data.redis.*,"
                        + " or name Seawall's Redis in seawall.redis.");
    }

    /**
     * A factory that is not made yet is known only by its declared type. Unlike a bean provider, this lookup passes
     * over one that cannot be made before the node, as when its configuration class uses the node.
     */
    static Map<String, RedisConnectionFactory> in(ApplicationContext context) {
        return BeanFactoryUtils.beansOfTypeIncludingAncestors(context, RedisConnectionFactory.class);
    }

    /** A factory that does not tell, such as Redisson's, is taken to lead to a location that the application has stated. */
    private static boolean leadsTo(RedisLocation location, Object factory, ConfigurableApplicationContext context) {
        List<String> servers = serversOf(factory);
        if (servers.isEmpty()) {
            return RedisLocations.isStated(location, context);
        }
        List<String> own =
                location.servers().stream().map(ConnectionFactories::plain).toList();
        return Objects.equals(read(factory, "getDatabase"), location.database())
                && servers.stream().map(ConnectionFactories::plain).anyMatch(own::contains);
    }

    private static String plain(String server) {
        return server.toLowerCase(Locale.ROOT).replaceFirst("^localhost:", "127.0.0.1:");
    }

    /** The factories for Lettuce and Jedis have the same getters, and no common type. Any other gives an empty list. */
    static List<String> serversOf(Object factory) {
        Stream<RedisNode> nodes = Stream.empty();
        if (read(factory, "getSentinelConfiguration") instanceof RedisConfiguration.SentinelConfiguration sentinel) {
            nodes = sentinel.getSentinels().stream();
        } else if (read(factory, "getClusterConfiguration")
                instanceof RedisConfiguration.ClusterConfiguration cluster) {
            nodes = cluster.getClusterNodes().stream();
        } else if (read(factory, "getHostName") instanceof String host
                && read(factory, "getPort") instanceof Integer port) {
            nodes = Stream.of(new RedisNode(host, port));
        }
        return nodes.map(node -> RedisLocation.server(
                        String.valueOf(node.getHost()), Objects.requireNonNullElse(node.getPort(), 0)))
                .toList();
    }
}
