package dev.seawall.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementServerProperties;

class ShopTest {
    final HttpClient http = HttpClient.newHttpClient();

    CompletableFuture<HttpResponse<String>> send(String method, String url) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }

    String get(String url) {
        return send("GET", url).join().body();
    }

    String post(String url) {
        return send("POST", url).join().body();
    }

    /** One story, because the shop is slow to start. */
    @Test
    void aShopOnTheEmbeddedDatabaseShowsItsChangesAndForgetsThemWithThatDatabase() {
        try (RedisServer redis = RedisServer.start()) {
            try (LocalShop shop = new LocalShop()) {
                String url = start(shop, redis, "--server.servlet.context-path=/store");
                assertThat(url).endsWith("/store");
                assertThat(send("GET", shop.dashboard()).join().statusCode()).isEqualTo(200);
                showsItsOwnChanges(url);
            }
            try (LocalShop shop = new LocalShop()) {
                String url = start(
                        shop,
                        redis,
                        "--server.servlet.context-path=/store",
                        "--management.server.port=0",
                        "--management.server.base-path=/ops");
                assertThat(get(url + "/products/2")).contains("\"price\":7.00");
                assertThat(post(url + "/orders?productId=2&units=1")).contains("\"total\":7.00");
                assertThat(send("GET", shop.dashboard()).join().statusCode()).isEqualTo(200);
                assertThat(shop.bean(ManagementServerProperties.class).getAddress())
                        .matches(InetAddress::isLoopbackAddress);
            }
        }
    }

    static String start(LocalShop shop, RedisServer redis, String... more) {
        Stream<String> usual =
                Stream.of("--server.port=0", "--seawall.redis-timeout=5s", "--spring.data.redis.url=" + redis.uri());
        return shop.start(Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    void showsItsOwnChanges(String url) {
        assertThat(get(url + "/products")).contains("\"totalElements\":1000");
        assertThat(get(url + "/products/1001")).contains("no such product");

        post(url + "/products?name=Kettle&price=30");
        assertThat(get(url + "/products/1001")).isEqualTo("{\"id\":1001,\"name\":\"Kettle\",\"price\":30.00}");
        assertThat(get(url + "/products")).contains("\"totalElements\":1001");
        assertThat(post(url + "/products/1001/stock?units=3"))
                .isEqualTo(get(url + "/products/1001/stock"))
                .isEqualTo("3");
        assertThat(post(url + "/orders?productId=1001&units=0")).contains("units must be");

        List<String> showingProduct2 = List.of("/products/2", "/basket?ids=3,2,5000", "/products", "/search?text=2");
        awaitHits(url, showingProduct2);
        showingProduct2.forEach(path -> assertThat(get(url + path)).contains("\"Product 2\",\"price\":7.00"));
        post(url + "/prices?ids=2,3&price=1");
        showingProduct2.forEach(path -> assertThat(get(url + path)).contains("\"Product 2\",\"price\":1.00"));
        awaitHits(url, showingProduct2);
        post(url + "/products/2/price?price=2");
        showingProduct2.forEach(path -> assertThat(get(url + path)).contains("\"Product 2\",\"price\":2.00"));
        assertThat(get(url + "/basket?ids=3,2")).containsSubsequence("Product 3", "Product 2");
        assertThat(get(url + "/stats")).contains("products", "pages", "stock");

        String byPost = get(url + "/shipping?units=1");
        await().until(() -> get(url + "/shipping?units=20").equals(get(url + "/shipping?units=20")));
        String byFreight = get(url + "/shipping?units=20");
        post(url + "/carriers/POST/new-rates");
        assertThat(get(url + "/shipping?units=1")).contains("POST").isNotEqualTo(byPost);
        assertThat(get(url + "/shipping?units=20")).isEqualTo(byFreight);
    }

    /** Waits until the paths are answered with no load, so that only an eviction can explain a new value. */
    void awaitHits(String url, List<String> paths) {
        await().until(() -> {
            List<String> before = loads(url);
            paths.forEach(path -> get(url + path));
            return loads(url).equals(before);
        });
    }

    List<String> loads(String url) {
        List<String> loads = Pattern.compile("\"loads\":\\d+")
                .matcher(get(url + "/stats"))
                .results()
                .map(MatchResult::group)
                .toList();
        assertThat(loads).isNotEmpty();
        return loads;
    }

    @Test
    void twoNodesOnPostgresShareTheirChangesAndNeverOversell() throws IOException {
        try (LocalShop one = new LocalShop();
                LocalShop other = new LocalShop()) {
            String first = one.start("--server.port=0", "--seawall.redis-timeout=5s", "--postgres");
            String second = other.start(
                    Stream.concat(one.argumentsOfAnotherNode().stream(), Stream.of("--seawall.redis-timeout=5s"))
                            .toArray(String[]::new));
            assertThat(get(second + "/products/1/stock")).isEqualTo("10");
            assertThat(List.of(
                            send("GET", first + "/search?text=a%00b"),
                            send("POST", first + "/products?name=a%00b&price=1")))
                    .allSatisfy(answer -> assertThat(answer.join().statusCode()).isEqualTo(400));

            awaitHits(second, List.of("/products/1", "/products/1/stock"));
            post(first + "/products/1/price?price=99");
            await().until(() -> get(second + "/products/1").contains("99.00"));

            List<CompletableFuture<HttpResponse<String>>> orders = IntStream.range(0, 16)
                    .mapToObj(buyer -> send("POST", (buyer % 2 == 0 ? first : second) + "/orders?productId=1&units=1"))
                    .toList();
            assertThat(orders.stream()
                            .collect(Collectors.groupingBy(order -> order.join().statusCode(), Collectors.counting())))
                    .isEqualTo(Map.of(200, 10L, 409, 6L));
            assertThat(List.of(get(first + "/products/1/stock"), get(second + "/products/1/stock")))
                    .containsOnly("0");
        }
    }
}
