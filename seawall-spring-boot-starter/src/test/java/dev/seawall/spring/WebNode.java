package dev.seawall.spring;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An application with a web server and all of Boot's auto-configuration, as Actuator's clients see it. */
record WebNode(Node node, String authorization) implements AutoCloseable {
    /** A test that wants Spring Security sets it up itself, the same way on both lines of Boot. */
    private static final String NO_DEFAULT_SECURITY = Stream.of(
                    "autoconfigure.security.servlet.SecurityAutoConfiguration",
                    "autoconfigure.security.servlet.UserDetailsServiceAutoConfiguration",
                    "autoconfigure.security.reactive.ReactiveSecurityAutoConfiguration",
                    "autoconfigure.security.reactive.ReactiveUserDetailsServiceAutoConfiguration",
                    "actuate.autoconfigure.security.servlet.ManagementWebSecurityAutoConfiguration",
                    "actuate.autoconfigure.security.reactive.ReactiveManagementWebSecurityAutoConfiguration")
            .map(name -> ",org.springframework.boot." + name)
            .collect(Collectors.joining());

    static final String BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

    private static final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static WebNode start(String redis, List<Class<?>> beans, String... properties) {
        return new WebNode(
                Node.start(
                        redis,
                        Stream.concat(Stream.of(ConfigurationTest.Whole.class), beans.stream())
                                .toList(),
                        Stream.concat(
                                        Stream.of(
                                                ConfigurationTest.NO_DATABASE + NO_DEFAULT_SECURITY,
                                                "server.port=0",
                                                "server.address=127.0.0.1",
                                                "server.shutdown=immediate",
                                                "management.health.diskspace.enabled=false",
                                                "management.endpoint.health.show-details=always"),
                                        Stream.of(properties))
                                .toArray(String[]::new)),
                "");
    }

    /** The port is {@code server} or {@code management}. */
    HttpResponse<String> send(String method, String port, String path, String accept) {
        String number = node.context().getEnvironment().getProperty("local." + port + ".port");
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + number + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("Accept", accept)
                .timeout(Duration.ofSeconds(20));
        if (!authorization.isEmpty()) {
            request.header("Authorization", authorization);
        }
        try {
            return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(method + " " + path + " got no answer", e);
        }
    }

    HttpResponse<String> get(String path) {
        return send("GET", "management", path, "*/*");
    }

    JsonNode json(String path) {
        try {
            return new ObjectMapper().readTree(get(path).body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        node.close();
    }
}
