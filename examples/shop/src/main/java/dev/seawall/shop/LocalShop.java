package dev.seawall.shop;

import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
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
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts the servers that the arguments do not name, and then the shop. */
public final class LocalShop implements AutoCloseable {
    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
    private final Map<String, Object> servers = new LinkedHashMap<>();
    private String redisUrl = "";

    public static void main(String[] args) throws Exception {
        LocalShop shop = new LocalShop();
        Runtime.getRuntime().addShutdownHook(new Thread(shop::close));
        String url = shop.start(args);
        System.out.printf(
                "%nThe shop is at %s. Try:%n  curl %<s/products/1%n  curl -d productId=1 -d units=2 %<s/orders%n  curl %<s/stats%n",
                url);
        if (shop.servers.containsKey("spring.datasource.url")) {
            System.out.printf(
                    "For a second node:%n  java -jar examples/shop/target/shop.jar %s%n",
                    String.join(" ", shop.argumentsOfAnotherNode()));
        }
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
        return "http://127.0.0.1:"
                + ((WebServerApplicationContext) shop).getWebServer().getPort();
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
