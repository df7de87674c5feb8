package dev.seawall.spring.internal.config;

import static dev.seawall.spring.internal.config.RedisLocations.read;

import dev.seawall.spring.internal.proxy.SpringFields;
import dev.seawall.spring.internal.proxy.TargetHandler;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Tells where the application's own connection factories lead. Loaded only where Spring Data Redis is present. */
final class ConnectionFactories {
    static final String TYPE = "org.springframework.data.redis.connection.RedisConnectionFactory";

    private static final List<String> PACKAGES =
            List.of("org.springframework.data.redis.connection.", "org.redisson.spring.data.connection.");

    private ConnectionFactories() {}

    /**
     * Refuses a location that none of the factories leads to, as when they are built in code. To follow them instead would
     * part this node from those that are running already with the same properties.
     */
    static void check(RedisLocation location, ConfigurableApplicationContext context) {
        Map<String, RedisConnectionFactory> factories = in(context);
        int declared =
                BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, RedisConnectionFactory.class).length;
        Assert.state(
                factories.isEmpty()
                        // One that is not made yet may be the right one.
                        || factories.size() < declared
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
    static boolean leadsTo(RedisLocation location, Object factory, ConfigurableApplicationContext context) {
        List<String> servers = serversOf(factory);
        if (servers.isEmpty()) {
            return RedisLocations.isStated(location, context) || redissonFollowsProperties(context);
        }
        if (location.sentinel() != null
                && read(factory, "getSentinelConfiguration")
                        instanceof RedisConfiguration.SentinelConfiguration sentinel
                && sentinel.getMaster() != null
                && !location.sentinel().primary().equals(sentinel.getMaster().getName())) {
            return false;
        }
        List<String> own =
                location.servers().stream().map(ConnectionFactories::plain).toList();
        return Objects.equals(read(factory, "getDatabase"), location.database())
                && servers.stream().map(ConnectionFactories::plain).anyMatch(own::contains);
    }

    /** Redisson's starter reads Boot's properties, with the same defaults, unless it is given a configuration. */
    private static boolean redissonFollowsProperties(ConfigurableApplicationContext context) {
        return ManagerChoice.isDeclaredUnder("org.redisson.spring.starter.", context.getBeanFactory(), "redisson")
                && Stream.of("spring.redis.redisson.file", "spring.redis.redisson.config")
                        .noneMatch(context.getEnvironment()::containsProperty);
    }

    /** Returns whether Boot's cache manager would get its connections from the application's code, which may route by tenant. */
    static boolean isRoutedByApplication(ConfigurableApplicationContext context) {
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        Map<String, RedisConnectionFactory> factories = in(context);
        return factories.entrySet().stream()
                .filter(bean -> factories.size() == 1
                        || (beans.containsBeanDefinition(bean.getKey())
                                && beans.getBeanDefinition(bean.getKey()).isPrimary()))
                .map(bean -> AopProxyUtils.ultimateTargetClass(TargetHandler.targetOf(bean.getValue())))
                .map(type -> ClassUtils.getMethodIfAvailable(
                        ClassUtils.getUserClass(type), "getConnection", new Class<?>[0]))
                .anyMatch(method -> method != null && !isLibrarys(method.getDeclaringClass()));
    }

    static boolean isLibrarys(Class<?> factory) {
        return PACKAGES.stream().anyMatch(factory.getName()::startsWith);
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
        } else if (SpringFields.find(TargetHandler.targetOf(factory), "configuration")
                instanceof RedisConfiguration.StaticMasterReplicaConfiguration replicated) {
            // No getter leads to these, and getHostName gives the default.
            nodes = replicated.getNodes().stream().map(node -> new RedisNode(node.getHostName(), node.getPort()));
        } else if (read(factory, "getHostName") instanceof String host
                && read(factory, "getPort") instanceof Integer port) {
            nodes = Stream.of(new RedisNode(host, port));
        }
        return nodes.map(node -> RedisLocation.server(
                        String.valueOf(node.getHost()), Objects.requireNonNullElse(node.getPort(), 0)))
                .toList();
    }
}
