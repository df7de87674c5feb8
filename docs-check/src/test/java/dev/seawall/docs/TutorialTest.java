package dev.seawall.docs;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import dev.seawall.docs.Page.Block;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringBootVersion;

/**
 * Follows docs/tutorial.md block by block: it keeps the files, acts out the commands, and compares each answer and each
 * headline with the page's. Ports are free ones, and this module's class path stands in for the two build files.
 */
class TutorialTest {
    private static final String FIRST_NODE = "8080";
    private static final String REDIS_PORT = "6390";
    private static final Pattern CURL = Pattern.compile("curl (?:-d (\\S+) )?'?localhost:(\\d+)(/[^\\s']*)'?");
    private static final Pattern RACE = Pattern.compile("\\((curl .*) & sleep 1; (curl .*); wait\\)");

    private final List<Block> blocks = Page.ofManual("docs/tutorial.md").blocks();
    private final Map<String, Block> files = new LinkedHashMap<>();
    private final Map<String, Service> nodes = new HashMap<>();
    private final HttpClient http = HttpClient.newHttpClient();
    private RedisServer redis;

    @TempDir
    Path folder;

    @AfterEach
    void stop() throws InterruptedException {
        for (Service node : nodes.values()) {
            node.kill();
        }
        if (redis != null) {
            redis.close();
        }
    }

    @Test
    @Timeout(300)
    void everyStepGivesWhatThePageShows() throws Exception {
        // This only picks the port. The page says when Redis runs.
        redis = RedisServer.start();
        redis.kill();

        for (Block block : blocks) {
            if (block.file().isPresent()) {
                files.put(block.file().get(), block);
                continue;
            }
            switch (block.language()) {
                case "sh" -> {
                    for (String command : block.text().lines().toList()) {
                        run(command);
                    }
                }
                case "console" -> converse(block);
                case "text" -> expectHeadline(block);
                default -> fail(block.place() + ": neither a file, nor commands, nor a headline");
            }
        }
        assertThat(nodes).hasSize(2);
    }

    @Test
    void bothBuildFilesNameTheSameLibrariesAndTheBootThatIsTested() {
        String maven = file("pom.xml");
        String gradle = file("build.gradle.kts");

        assertThat(found("implementation\\(\"[^:]+:([^:\"]+)", gradle))
                .isNotEmpty()
                .isEqualTo(found("<dependency>\\s*<groupId>.*\\s*<artifactId>([^<]+)", maven));
        assertThat(maven).contains("<version>" + SpringBootVersion.getVersion() + "</version>");
        assertThat(gradle).contains("version \"" + SpringBootVersion.getVersion() + "\"");
    }

    private void run(String command) throws Exception {
        if (command.equals("mvn package")) {
            build();
        } else if (command.startsWith("java -jar target/shop.jar")) {
            start(found("--server.port=(\\d+)", command).stream().findFirst().orElse(FIRST_NODE));
        } else if (command.startsWith("redis-server --port " + REDIS_PORT)) {
            redis.restart();
        } else if (command.equals("redis-cli -p " + REDIS_PORT + " shutdown")) {
            redis.kill();
        } else {
            // The build has made the jars, and the loop is only there to be watched.
            assertThat(command).as("a command that this test knows").matches("(mvn install|while curl) .*");
        }
    }

    private void build() throws Exception {
        for (Service node : nodes.values()) {
            node.stop();
        }
        nodes.clear();
        Files.createDirectories(classes());
        for (Map.Entry<String, Block> file : files.entrySet()) {
            Path path = Path.of(file.getKey());
            String text = file.getValue().text();
            if (path.startsWith("src/main/java")) {
                assertThat(new Example(text).compileTo(classes()))
                        .as(file.getValue().place())
                        .isEmpty();
            } else if (path.startsWith("src/main/resources")) {
                Files.writeString(
                        classes().resolve(path.getFileName()), text.replace(REDIS_PORT, String.valueOf(redis.port())));
            }
        }
    }

    private void start(String port) throws IOException {
        assertThat(nodes).doesNotContainKey(port);
        nodes.put(port, new Service(folder, classes()));
        nodes.get(port).port();
    }

    /** A read is repeated while it differs, as another node may lag by a second. Repeating lowers no count of queries. */
    private void converse(Block block) throws Exception {
        for (String exchange : block.text().substring("$ ".length()).split("(?m)^\\$ ", -1)) {
            String command = exchange.substring(0, exchange.indexOf('\n'));
            String shown = exchange.substring(command.length()).strip();
            String pattern = Pattern.quote(shown).replace("...", "\\E\\d+\\Q");
            String step = block.place() + ": " + command;
            Matcher race = RACE.matcher(command);
            if (race.matches()) {
                assertThat(race(race.group(1), race.group(2)).strip()).as(step).matches(pattern);
            } else if (command.startsWith("curl -d")) {
                assertThat(curl(command).get().strip()).as(step).matches(pattern);
            } else {
                eventually(
                        () -> assertThat(curl(command).get().strip()).as(step).matches(pattern));
            }
        }
    }

    /** Where the page sleeps, this waits for the read's query. */
    private String race(String read, String write) throws Exception {
        Service reader = nodes.get(FIRST_NODE);
        long before = reader.queries();
        CompletableFuture<String> slow = curl(read);
        eventually(() -> assertThat(reader.queries()).isGreaterThan(before));
        return curl(write).get() + slow.get();
    }

    private void expectHeadline(Block block) {
        eventually(() -> assertThat(curl("curl localhost:" + FIRST_NODE + "/actuator/seawall")
                        .get())
                .as(block.place())
                .contains('"' + block.text().strip() + '"'));
    }

    private CompletableFuture<String> curl(String command) throws IOException {
        Matcher curl = CURL.matcher(command);
        assertThat(curl.matches()).as(command).isTrue();
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(
                        "http://127.0.0.1:" + nodes.get(curl.group(2)).port() + curl.group(3)))
                .header("Accept", "*/*")
                .timeout(ofSeconds(30));
        if (curl.group(1) != null) {
            request.header("Content-Type", "application/x-www-form-urlencoded")
                    .POST(BodyPublishers.ofString(curl.group(1)));
        }
        return http.sendAsync(request.build(), BodyHandlers.ofString()).thenApply(HttpResponse::body);
    }

    private static void eventually(ThrowingRunnable check) {
        await().pollDelay(ZERO).atMost(ofSeconds(30)).untilAsserted(check);
    }

    private Path classes() {
        return folder.resolve("classes");
    }

    private String file(String name) {
        return blocks.stream()
                .filter(block -> block.file().filter(name::equals).isPresent())
                .findFirst()
                .orElseThrow()
                .text();
    }

    private static List<String> found(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
