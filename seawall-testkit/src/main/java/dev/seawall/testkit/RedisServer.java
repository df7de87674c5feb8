package dev.seawall.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis or Valkey process, which a test can inspect, freeze, kill and restart.
 *
 * <p>The program is named by the system property {@code seawall.redis.server} or the environment variable {@code
 * SEAWALL_REDIS_SERVER}. Otherwise it is {@code redis-server} on the {@code PATH}.
 */
public final class RedisServer implements AutoCloseable {
    private static final String ADMIN = "seawall-testkit";

    private final int port;
    private final List<String> command = new ArrayList<>();
    private final String adminPassword = UUID.randomUUID().toString();
    private final ServerProcess process = new ServerProcess("redis", "KILL");

    private RedisServer(int port) {
        this.port = port;
    }

    /**
     * Starts a server and waits until it answers. It saves nothing unless it is told to.
     *
     * @param extraArgs further command-line arguments, such as {@code "--maxmemory", "8mb"}
     * @throws IllegalStateException if the program is missing or refuses the arguments
     */
    public static RedisServer start(String... extraArgs) {
        return start(List.of("save \"\""), List.of(extraArgs));
    }

    static RedisServer start(List<String> directives, List<String> args) {
        Path program = program();
        return Loopback.onFreePort(port -> {
            RedisServer server = new RedisServer(port);
            try {
                server.configure(program, directives, args);
                server.launch();
                return server;
            } catch (RuntimeException e) {
                server.close();
                throw e;
            }
        });
    }

    private static Path program() {
        String name = Programs.setting("seawall.redis.server").orElse("redis-server");
        return Programs.find(name)
                .orElseThrow(() -> new IllegalStateException("Cannot find the program '" + name
                        + "'. Install Redis 6.2 or later, or name its server in the system property"
                        + " seawall.redis.server or the environment variable SEAWALL_REDIS_SERVER."));
    }

    private void configure(Path program, List<String> directives, List<String> args) {
        List<String> lines = new ArrayList<>(List.of(
                "bind " + Loopback.HOST, "port " + port, "user " + ADMIN + " on >" + adminPassword + " ~* &* +@all"));
        lines.addAll(directives);
        Path file = process.directory().resolve("redis.conf");
        try {
            Files.write(file, lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        command.addAll(List.of(program.toString(), file.toString()));
        command.addAll(args);
    }

    private void launch() {
        // Only this server knows the password, so the answer cannot come from another that took the port.
        // Unlike PING, INFO is answered while a snapshot loads and by a replica that has lost its primary.
        process.start(command, () -> !String.valueOf(call("INFO")).contains("\nloading:1"));
    }

    /** Returns {@code redis://127.0.0.1:port}. */
    public String uri() {
        return "redis://" + Loopback.HOST + ":" + port;
    }

    /** Returns the port, which stays the same across restarts. */
    public int port() {
        return port;
    }

    /**
     * Runs one command on a new connection. It logs in as an ACL user of its own, {@code seawall-testkit}, so it works
     * whatever the test does to the default user.
     *
     * @return a {@code Long}, a {@code String}, a {@code List} of such replies, or null
     * @throws RedisErrorException if the reply is an error
     * @throws UncheckedIOException if the server is down, or silent for ten seconds
     */
    public @Nullable Object call(String... command) {
        return call(RespConnection.encode(command));
    }

    /** Runs a command whose arguments are binary. The reply is that of {@link #call(String...)}. */
    public @Nullable Object call(byte[]... command) {
        return RespConnection.decode(exchange(command));
    }

    /** Runs a command whose reply is one binary string, or null. */
    public byte @Nullable [] callForBytes(String... command) {
        Object reply = exchange(RespConnection.encode(command));
        if (reply == null || reply instanceof byte[]) {
            return (byte[]) reply;
        }
        throw new IllegalArgumentException("The reply to " + command[0] + " is not a string: use call instead");
    }

    private @Nullable Object exchange(byte[][] command) {
        if (command.length == 0) {
            throw new IllegalArgumentException("A command needs at least a name");
        }
        try (RespConnection connection = RespConnection.open(port)) {
            connection.send(RespConnection.encode("AUTH", ADMIN, adminPassword));
            connection.receive();
            connection.send(command);
            return connection.receive();
        } catch (IOException e) {
            throw new UncheckedIOException("No reply from " + this, e);
        }
    }

    /** Returns whether the process exists. A frozen one does. */
    public boolean isRunning() {
        return process.isAlive();
    }

    /** Kills the process with {@code SIGKILL}, if it is running, and waits until it is gone. */
    public void kill() {
        process.stop();
    }

    /**
     * Kills the process, if it is running, and starts another with the same port, arguments and directory. It comes
     * back with the data of the last {@code SAVE}, or else empty.
     */
    public void restart() {
        kill();
        launch();
    }

    /** Suspends the process with {@code SIGSTOP}. Connections stay open and new ones succeed, but nothing answers. */
    public void freeze() {
        process.signal("STOP");
    }

    /** Lets a frozen process go on. It then runs the commands that it was sent meanwhile. */
    public void resume() {
        process.signal("CONT");
    }

    /** Returns what the server has logged since it last started. */
    public String log() {
        return process.log();
    }

    /** Kills the process and removes its directory. */
    @Override
    public void close() {
        process.close();
    }

    @Override
    public String toString() {
        return uri();
    }
}
