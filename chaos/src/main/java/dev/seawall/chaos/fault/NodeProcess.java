package dev.seawall.chaos.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.seawall.chaos.history.OutboxUse;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.node.NodeCommand;
import dev.seawall.chaos.node.NodeMain;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link NodeMain} in a JVM of its own. */
final class NodeProcess {
    private static final long PATIENCE_SECONDS = 60;
    private static final String EXITED = "exited";

    final int number;

    private final RunClock clock;
    private final Path log;
    private final Process process;
    private final PrintStream orders;
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

    NodeProcess(
            int number,
            Path directory,
            RunClock clock,
            String redisUri,
            String databaseUrl,
            long seed,
            OutboxUse outbox) {
        this.number = number;
        this.clock = clock;
        log = directory.resolve(number + ".log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        // A node lives for a minute or so, and shares a few cores with the servers.
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        NodeMain.class.getName(),
                        directory.toString(),
                        Integer.toString(number),
                        Long.toString(clock.originNanos()),
                        redisUri,
                        Long.toString(seed),
                        outbox.name())
                .redirectError(log.toFile());
        builder.environment().put(NodeMain.DATABASE_URL, databaseUrl);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot start a node", e);
        }
        orders = new PrintStream(process.getOutputStream(), /* autoFlush= */ true, UTF_8);
        Thread listener = new Thread(this::listen, "node-" + number);
        listener.setDaemon(true);
        listener.start();
    }

    private void listen() {
        try {
            // The JVM's own warnings come this way too.
            process.inputReader(UTF_8)
                    .lines()
                    .filter(line -> line.matches("-?\\d+ \\w+"))
                    .forEach(answers::add);
        } catch (UncheckedIOException killed) {
            // The same as the end of its output.
        }
        answers.add(EXITED);
    }

    boolean tell(NodeCommand order) {
        return tell(order, 0);
    }

    boolean tell(NodeCommand order, int argument) {
        long sentAt = clock.now();
        orders.println(order + " " + argument);
        String answer = waitFor(() -> answers.poll(PATIENCE_SECONDS, TimeUnit.SECONDS));
        if (answer == null || answer.equals(EXITED)) {
            throw new IllegalStateException("Node " + number + " did not answer " + order + ". See " + log);
        }
        String[] words = answer.split(" ", -1);
        long answeredAt = Long.parseLong(words[0]);
        if (answeredAt < sentAt || answeredAt > clock.now()) {
            throw new IllegalStateException(
                    "The JVMs of this machine do not share System.nanoTime, as a history needs");
        }
        return Boolean.parseBoolean(words[1]);
    }

    void freeze() {
        signal("STOP");
    }

    void resume() {
        signal("CONT");
    }

    void kill() {
        process.destroyForcibly();
        awaitExit(process);
    }

    void beginShutdown() {
        orders.close();
    }

    void awaitShutdown() {
        awaitExit(process);
    }

    private void signal(String name) {
        // Java can only send TERM and KILL.
        ProcessBuilder kill =
                new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, Long.toString(process.pid()));
        if (awaitExit(waitFor(kill::start)) != 0) {
            throw new IllegalStateException("Node " + number + " is gone. See " + log);
        }
    }

    private int awaitExit(Process exiting) {
        if (!waitFor(() -> exiting.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS))) {
            throw new IllegalStateException("Node " + number + " does not exit. See " + log);
        }
        return exiting.exitValue();
    }

    private static <T extends @Nullable Object> T waitFor(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new IllegalStateException(e);
        }
    }
}
