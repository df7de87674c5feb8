package dev.seawall.shop;

import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts the servers that the arguments do not name, and then the shop. */
public final class LocalShop implements AutoCloseable {
    private static final String HOST = "http://127.0.0.1:";

    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
    private final Map<String, Object> servers = new LinkedHashMap<>();
    private String redisUrl = "";
    private String dashboard = "";

    public static void main(String[] args) throws Exception {
        LocalShop shop = new LocalShop();
        Runtime.getRuntime().addShutdownHook(new Thread(shop::close));
        String url = shop.start(args);
        System.out.printf(
                "%nThe shop is at %s. Try:%n  curl %<s/products/1%n  curl -d productId=1 -d units=2 %<s/orders%n", url);
        System.out.printf("The dashboard is at %s%n", shop.dashboard());
        if (!List.of(args).contains("--traffic")) {
            System.out.println("For traffic to watch there, start the shop with --traffic.");
        }
        if (shop.servers.get("spring.data.redis.url") instanceof String own) {
            System.out.printf("For a Redis outage of 15 seconds:%n  %s -u %s client pause 15000%n", redisCli(), own);
        }
        if (shop.servers.containsKey("spring.datasource.url")) {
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
            servers.put("spring.data.redis.url", redis.uri());
        }
        if (List.of(args).contains("--postgres")) {
            PostgresServer postgres = PostgresServer.start();
            started.push(postgres);
            servers.put("spring.datasource.url", postgres.jdbcUrl());
            servers.put("spring.datasource.username", postgres.user());
            servers.put("spring.datasource.password", postgres.password());
        }
        ConfigurableApplicationContext shop = new SpringApplicationBuilder(ShopApplication.class)
                .properties(servers)
                .registerShutdownHook(false)
                .run(args);
        started.push(shop);
        redisUrl = shop.getEnvironment().getProperty("spring.data.redis.url", "");
        dashboard = dashboardOf(shop);
        String url = HOST + ((WebServerApplicationContext) shop).getWebServer().getPort();
        if (List.of(args).contains("--traffic")) {
            started.push(new Traffic(url));
        }
        return url;
    }

    String dashboard() {
        return dashboard;
    }

    private static String dashboardOf(ConfigurableApplicationContext shop) {
        return HOST
                + shop.getEnvironment().getProperty("local.management.port")
                + shop.getBean(PathMappedEndpoints.class).getPath(EndpointId.of("seawall"));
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
