package dev.seawall.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real PostgreSQL server with an empty database, set up for speed and not for durability. Bring the JDBC driver.
 *
 * <p>The directory of its programs is named by the system property {@code seawall.postgres.bin} or the environment
 * variable {@code SEAWALL_POSTGRES_BIN}. Otherwise it is that of {@code initdb} on the {@code PATH}, or the newest
 * under {@code /usr/lib/postgresql}. PostgreSQL refuses to run as root, so for root it runs as {@code nobody}.
 */
public final class PostgresServer implements AutoCloseable {
    private static final String USER = "seawall";
    private static final int NOBODY = 65_534;

    private final String password = UUID.randomUUID().toString();
    private final ServerProcess process;
    private final int port;

    private PostgresServer(Path initdbProgram, ServerProcess process, List<String> extraArgs) throws IOException {
        this.process = process;
        Path passwordFile = Files.writeString(process.directory().resolve("password"), password);
        List<String> launcher = dropRoot(process.directory(), passwordFile);

        List<String> initdb = new ArrayList<>(launcher);
        initdb.addAll(List.of(initdbProgram.toString(), "--pgdata=data", "--no-sync"));
        initdb.addAll(List.of("--encoding=UTF8", "--no-locale"));
        initdb.addAll(List.of("--username=" + USER, "--auth=scram-sha-256", "--pwfile=password"));
        Programs.run(process.directory(), initdb);

        port = Loopback.onFreePort(candidate -> {
            List<String> postgres = new ArrayList<>(launcher);
            postgres.addAll(
                    List.of(initdbProgram.resolveSibling("postgres").toString(), "-D", "data", "--port=" + candidate));
            postgres.addAll(List.of("--listen_addresses=" + Loopback.HOST, "--unix_socket_directories="));
            postgres.addAll(List.of("--fsync=off", "--full_page_writes=off"));
            postgres.addAll(extraArgs);
            process.start(postgres, () -> process.log().contains("ready to accept connections"));
            return candidate;
        });
    }

    /**
     * Creates a database, starts a server on it and waits until that accepts connections.
     *
     * @param extraArgs further command-line arguments, such as {@code "--max_connections=300"}
     * @throws IllegalStateException if the programs are missing or refuse the arguments
     */
    public static PostgresServer start(String... extraArgs) {
        // Unlike KILL, QUIT also ends the server's children and releases its shared memory.
        ServerProcess process = new ServerProcess("postgres", "QUIT");
        return process.setUp(
                "PostgreSQL", () -> new PostgresServer(initdb().toRealPath(), process, List.of(extraArgs)));
    }

    /** Returns a JDBC URL that carries the user and the password. */
    public String jdbcUrl() {
        return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/postgres?user=" + USER + "&password=" + password;
    }

    /** Returns the port. */
    public int port() {
        return port;
    }

    /** Returns the name of the superuser. */
    public String user() {
        return USER;
    }

    /** Returns the superuser's password, which is random. */
    public String password() {
        return password;
    }

    /** Ends the server and removes its data. */
    @Override
    public void close() {
        process.close();
    }

    private static Path initdb() {
        return Programs.setting("seawall.postgres.bin")
                .map(bin -> Programs.find(Path.of(bin, "initdb").toString()))
                .orElseGet(() -> Programs.find("initdb").or(PostgresServer::newestDebianInitdb))
                .orElseThrow(() -> new IllegalStateException("Cannot find the program 'initdb'. Install PostgreSQL,"
                        + " or name its bin directory in the system property seawall.postgres.bin or the environment"
                        + " variable SEAWALL_POSTGRES_BIN."));
    }

    private static Optional<Path> newestDebianInitdb() {
        File[] versions = new File("/usr/lib/postgresql").listFiles((parent, name) -> name.matches("\\d+"));
        return Stream.of(Objects.requireNonNullElse(versions, new File[0]))
                .sorted(Comparator.comparingInt(version -> -Integer.parseInt(version.getName())))
                .flatMap(version -> Programs.find(version + "/bin/initdb").stream())
                .findFirst();
    }

    /** If this JVM is root's, gives its files away and returns the prefix that runs a command as their new owner. */
    private static List<String> dropRoot(Path directory, Path passwordFile) throws IOException {
        if (!Files.getAttribute(directory, "unix:uid").equals(0)) {
            return List.of();
        }
        Path setpriv = Programs.find("setpriv")
                .orElseThrow(() -> new IllegalStateException(
                        "PostgreSQL refuses to run as root. Run as another user, or install setpriv (util-linux)."));
        Files.setAttribute(passwordFile, "unix:uid", NOBODY);
        Files.setAttribute(directory, "unix:uid", NOBODY);
        return List.of(setpriv.toString(), "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    }
}
