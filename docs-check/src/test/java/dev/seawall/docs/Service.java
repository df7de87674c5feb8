package dev.seawall.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The tutorial's service, in a process of its own and on a free port. */
final class Service {
    private static final Pattern STARTED = Pattern.compile("Tomcat started on port (\\d+)");

    private final Path log;
    private final Process process;

    Service(Path folder, Path classes) throws IOException {
        log = Files.createTempFile(folder, "service", ".log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "shop.Shop",
                        "--server.port=0",
                        // A busy machine must not look like an outage, which would add queries.
                        "--seawall.redis-timeout=5s")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("CLASSPATH", classes + File.pathSeparator + System.getProperty("java.class.path"));
        process = builder.start();
    }

    /** Waits until the service has started. */
    int port() throws IOException {
        await().pollDelay(ofSeconds(0))
                .atMost(ofSeconds(90))
                .until(() -> !process.isAlive() || STARTED.matcher(log()).find());
        Matcher started = STARTED.matcher(log());
        assertThat(started.find()).as(log()).isTrue();
        return Integer.parseInt(started.group(1));
    }

    long queries() throws IOException {
        return log().lines().filter(line -> line.startsWith("Query ")).count();
    }

    /** Does what Ctrl-C does, so that H2 closes its file. */
    void stop() throws InterruptedException {
        process.destroy();
        if (!process.waitFor(30, SECONDS)) {
            kill();
        }
    }

    void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    private String log() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }
}
