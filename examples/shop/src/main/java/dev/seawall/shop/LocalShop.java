package dev.seawall.shop;

import static java.util.Objects.requireNonNull;

import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import jakarta.servlet.ServletContext;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.boot.DefaultPropertiesPropertySource;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementServerProperties;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.web.servlet.DispatcherServletPath;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** Starts the servers that the arguments do not name, and then the shop. */
public final class LocalShop implements AutoCloseable {
    private static final String HOST = "http://127.0.0.1:";
    private static final String REDIS = "spring.data.redis.url";
    private static final String DATABASE = "spring.datasource.url";
    private static final String NAMESPACE = "seawall.namespace";

    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
    private final Map<String, Object> servers = new LinkedHashMap<>();
    private String redisUrl = "";
    private String dashboard = "";
    private @Nullable ConfigurableApplicationContext context;

    public static void main(String[] args) throws Exception {
        LocalShop shop = new LocalShop();
        Runtime.getRuntime().addShutdownHook(new Thread(shop::close));
        String url = shop.start(args);
        System.out.printf(
                "%nThe shop is at %s. Try:%n  curl %<s/products/1%n  curl -d productId=1 -d units=2 %<s/orders%n", url);
        System.out.printf("The dashboard is at %s%n", shop.dashboard());
        if (shop.servers.get(NAMESPACE) instanceof String namespace) {
            System.out.printf("Its database is new, so its keys in Redis are under a new namespace: %s%n", namespace);
        }
        if (!List.of(args).contains("--traffic")) {
            System.out.println("For traffic to watch there, start the shop with --traffic.");
        }
        if (shop.servers.get(REDIS) instanceof String own) {
            System.out.printf("For a Redis outage of 15 seconds:%n  %s -u %s client pause 15000%n", redisCli(), own);
        }
        if (shop.servers.containsKey(DATABASE)) {
            System.out.printf(
                    "For a second node:%n  java -jar examples/shop/target/shop.jar %s%n",
                    String.join(" ", shop.argumentsOfAnotherNode()));
        }
    }

    /** In full, since {@code ./run} may have installed it where the user's shell does not look. */
    private static String redisCli() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, "redis-cli").toAbsolutePath())
                .filter(Files::isExecutable)
                .map(path -> path.toString().matches("[\\w./-]+")
                        ? path.toString()
                        : "'" + path.toString().replace("'", "'\\''") + "'")
                .findFirst()
                .orElse("redis-cli");
    }

    /** Returns the shop's URL. */
    String start(String... args) {
        if (Stream.of(args).noneMatch(arg -> arg.startsWith("--spring.data.redis."))) {
            RedisServer redis = RedisServer.start();
            started.push(redis);
            servers.put(REDIS, redis.uri());
        }
        if (List.of(args).contains("--postgres")) {
            PostgresServer postgres = PostgresServer.start();
            started.push(postgres);
            servers.put(DATABASE, postgres.jdbcUrl());
            servers.put("spring.datasource.username", postgres.user());
            servers.put("spring.datasource.password", postgres.password());
        }
        ConfigurableApplicationContext shop = new SpringApplicationBuilder(ShopApplication.class)
                .properties(servers)
                .initializers(context -> completeSettings(context.getEnvironment()))
                .registerShutdownHook(false)
                .run(args);
        started.push(shop);
        context = shop;
        redisUrl = shop.getEnvironment().getProperty(REDIS, "");
        dashboard = dashboardOf(shop);
        String url = urlOf(shop);
        if (List.of(args).contains("--traffic")) {
            started.push(new Traffic(url));
        }
        return url;
    }

    String dashboard() {
        return dashboard;
    }

    <T> T bean(Class<T> type) {
        return requireNonNull(context, "The shop has not started.").getBean(type);
    }

    /** Adds the settings that depend on others. The user's own come first. */
    private void completeSettings(ConfigurableEnvironment settings) {
        Map<String, Object> defaults = new HashMap<>();
        // Entries that were read from another database must not answer for this one.
        if (hasNewDatabase(settings) && !isOwn(REDIS, settings) && !settings.containsProperty(NAMESPACE)) {
            String namespace = "shop-" + UUID.randomUUID().toString().substring(0, 8);
            defaults.put(NAMESPACE, namespace);
            servers.put(NAMESPACE, namespace);
        }
        // A management port does not inherit the address, and Spring refuses one when there is no such port.
        if (ManagementPortType.get(settings) == ManagementPortType.DIFFERENT) {
            defaults.put("management.server.address", "127.0.0.1");
        }
        DefaultPropertiesPropertySource.addOrMerge(defaults, settings.getPropertySources());
    }

    private boolean hasNewDatabase(Environment settings) {
        String url = settings.getProperty(DATABASE);
        return url == null || url.startsWith("jdbc:h2:mem:") || isOwn(DATABASE, settings);
    }

    private boolean isOwn(String server, Environment settings) {
        return servers.get(server) instanceof String own
                && own.equals(settings.getProperty(server))
                && !(server.equals(REDIS) && settings.containsProperty("seawall.redis"));
    }

    private static String urlOf(ConfigurableApplicationContext shop) {
        return HOST
                + shop.getEnvironment().getProperty("local.server.port")
                + shop.getBean(ServletContext.class).getContextPath()
                + shop.getBean(DispatcherServletPath.class).getPrefix();
    }

    private static String dashboardOf(ConfigurableApplicationContext shop) {
        String root = ManagementPortType.get(shop.getEnvironment()) == ManagementPortType.DIFFERENT
                ? HOST
                        + shop.getEnvironment().getProperty("local.management.port")
                        + shop.getBean(ManagementServerProperties.class).getBasePath()
                : urlOf(shop);
        return root + shop.getBean(PathMappedEndpoints.class).getPath(EndpointId.of("seawall"));
    }

    /** The database's password goes into a file that only this user can read. */
    List<String> argumentsOfAnotherNode() throws IOException {
        Path file = Files.createTempFile("shop", ".properties");
        started.push(() -> Files.delete(file));
        Files.write(file, servers.entrySet().stream().map(Object::toString).toList());
        return List.of("--server.port=0", "--spring.data.redis.url=" + redisUrl, "--spring.config.import=file:" + file);
    }

    @Override
    public void close() {
        for (AutoCloseable each = started.poll(); each != null; each = started.poll()) {
            try {
                each.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(LocalShop.class).warn("Could not stop {}", each, e);
            }
        }
    }
}
