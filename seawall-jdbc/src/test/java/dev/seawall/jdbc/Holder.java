package dev.seawall.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.HeldLock;
import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;

/** A holder of the lock in a JVM of its own, which does as it is told, line by line, and says what came of it. */
final class Holder implements AutoCloseable {
    static final Duration LEASE = Duration.ofSeconds(2);

    private final Process process;
    private final BufferedReader answers;

    Holder(String redisUri, String jdbcUrl) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName(),
                        redisUri,
                        jdbcUrl)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        answers = process.inputReader(UTF_8);
    }

    String order(String order) throws IOException {
        process.getOutputStream().write((order + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return nextLine();
    }

    String nextLine() throws IOException {
        return answers.readLine();
    }

    void signal(String signal) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid()))
                .start()
                .waitFor();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] args) throws Exception {
        // No logger may write among the answers.
        PrintStream out = System.out;
        System.setOut(System.err);
        try (Seawall seawall = Seawall.connect(args[0]);
                Connection connection = DriverManager.getConnection(args[1])) {
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            HeldLock held = null;
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                try {
                    switch (order) {
                        case "acquire" -> {
                            held = seawall.lock("stock").withLease(LEASE).acquire(Duration.ofSeconds(30));
                            held.onLoss(() -> out.println("lost"));
                        }
                        case "write" ->
                            FencedRowTest.ROW.update(connection, held.fencingToken(), Map.of("quantity", -1));
                        default -> held.close();
                    }
                    out.println("done");
                } catch (SeawallException e) {
                    out.println(e.getClass().getSimpleName());
                }
            }
        }
    }
}
