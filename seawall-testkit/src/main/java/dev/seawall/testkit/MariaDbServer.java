package dev.seawall.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A real MariaDB server with an empty database, set up for speed and not for durability. Bring the JDBC driver.
 *
 * <p>Its program is named by the system property {@code seawall.mariadb.server} or the environment variable
 * {@code SEAWALL_MARIADB_SERVER}. Otherwise it is {@code mariadbd} on the {@code PATH}, or in {@code /usr/sbin}.
 */
public final class MariaDbServer implements AutoCloseable {
    private static final String SMALL_LOG = "--innodb-log-file-size=8M";

    private final Mysqld running;

    private MariaDbServer(Path server, ServerProcess process, List<String> extraArgs) throws IOException {
        running = Mysqld.start(
                process,
                new Mysqld.Program(installerOf(server), List.of(SMALL_LOG, "--skip-test-db", "--skip-name-resolve")),
                new Mysqld.Program(server, List.of(SMALL_LOG)),
                extraArgs);
    }

    /**
     * Creates a database, starts a server on it and waits until that accepts connections.
     *
     * @param extraArgs further command-line arguments, such as {@code "--max-connections=300"}
     * @throws IllegalStateException if the programs are missing or refuse the arguments
     */
    public static MariaDbServer start(String... extraArgs) {
        ServerProcess process = new ServerProcess("mariadb", "KILL");
        return process.setUp("MariaDB", () -> new MariaDbServer(mariadbd().toRealPath(), process, List.of(extraArgs)));
    }

    /** Returns a JDBC URL that carries the user and the password. */
    public String jdbcUrl() {
        return running.jdbcUrl("mariadb");
    }

    /** Returns the port. */
    public int port() {
        return running.port();
    }

    /** Returns the name of a user with every privilege. */
    public String user() {
        return Mysqld.USER;
    }

    /** Returns that user's password, which is random. */
    public String password() {
        return running.password();
    }

    /** Ends the server and removes its data. */
    @Override
    public void close() {
        running.process().close();
    }

    private static Path mariadbd() {
        return Programs.setting("seawall.mariadb.server")
                .map(Programs::find)
                .orElseGet(() -> Programs.find("mariadbd").or(() -> Programs.find("/usr/sbin/mariadbd")))
                .orElseThrow(() -> new IllegalStateException("Cannot find the program 'mariadbd'. Install MariaDB, or"
                        + " name the program in the system property seawall.mariadb.server or the environment variable"
                        + " SEAWALL_MARIADB_SERVER."));
    }

    private static Path installerOf(Path server) {
        return Stream.of(".", "../bin", "../scripts")
                .map(directory -> server.resolveSibling(directory).resolve("mariadb-install-db"))
                .flatMap(program -> Programs.find(program.normalize().toString()).stream())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Cannot find 'mariadb-install-db' near " + server));
    }
}
