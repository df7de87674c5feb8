package dev.seawall.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's process and its temporary directory. Neither outlives {@link #close} or an orderly exit of the JVM. */
final class ServerProcess implements AutoCloseable {
    private final String name;
    private final String stopSignal;
    private final Path directory;
    private final Path log;
    private final Thread exitHook = new Thread(this::destroy, "seawall-testkit-cleanup");

    private volatile @Nullable Process process;
    private boolean closed;

    ServerProcess(String name, String stopSignal) {
        this.name = name;
        this.stopSignal = stopSignal;
        try {
            directory = Files.createTempDirectory("seawall-" + name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot create a temporary directory for " + name, e);
        }
        log = directory.resolve("server.log");
        Runtime.getRuntime().addShutdownHook(exitHook);
    }

    /** The steps that prepare and start a server. */
    interface SetUp<T> {
        T run() throws IOException;
    }

    /** Runs the steps, and leaves no process or directory behind if they fail. */
    <T> T setUp(String server, SetUp<T> steps) {
        try {
            return steps.run();
        } catch (IOException e) {
            close();
            throw new UncheckedIOException("Cannot set up " + server, e);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    Path directory() {
        return directory;
    }

    /** Starts the server and waits until it is ready. If it exits instead, the exception carries its log. */
    void start(List<String> command, BooleanSupplier ready) {
        Process started = spawn(command);
        Await.until(name + " to start", () -> !started.isAlive() || ready.getAsBoolean());
        if (!started.isAlive()) {
            String output = log();
            String message = name + " exited with status " + started.exitValue() + ":\n" + output;
            throw output.contains("Address already in use")
                    ? new Loopback.PortTakenException(message)
                    : new IllegalStateException(message);
        }
    }

    private synchronized Process spawn(List<String> command) {
        if (closed) {
            throw new IllegalStateException("This " + name + " server is closed");
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        // The log is searched for English messages, and Redis refuses to start in a locale that is not installed.
        builder.environment().put("LC_ALL", "C");
        try {
            Process started = builder.start();
            process = started;
            return started;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + command.get(0), e);
        }
    }

    String log() {
        return Programs.read(log);
    }

    boolean isAlive() {
        Process current = process;
        return current != null && current.isAlive();
    }

    void signal(String signal) {
        Process current = process;
        if (current == null || !current.isAlive()) {
            throw new IllegalStateException("This " + name + " server is not running");
        }
        // Java can only send TERM and KILL. The shell's built-in exists even where the kill program does not.
        Programs.run(directory, List.of("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(current.pid())));
    }

    /** Ends the process and waits for that, even on an interrupted thread, such as that of a test that timed out. */
    void stop() {
        Process current = process;
        if (current == null || !current.isAlive()) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            if (stopSignal.equals("KILL")) {
                // A forked child, such as one that saves a snapshot, would go on writing to the directory.
                List<ProcessHandle> children = current.children().toList();
                current.destroyForcibly();
                children.forEach(ProcessHandle::destroyForcibly);
            } else {
                signal(stopSignal);
            }
            current.waitFor(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            current.destroyForcibly();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        } catch (IllegalStateException alreadyExiting) {
            // The hook is running too. Whichever comes second waits for the first.
        }
        destroy();
    }

    private synchronized void destroy() {
        if (closed) {
            return;
        }
        closed = true;
        stop();
        try (Stream<Path> tree = Files.walk(directory)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot remove " + directory, e);
        }
    }
}
