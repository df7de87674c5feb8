package dev.seawall.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A real MySQL server with an empty database, set up for speed and not for durability. Bring the JDBC driver.
 *
 * <p>Its program is named by the system property {@code seawall.mysql.server} or the environment variable
 * {@code SEAWALL_MYSQL_SERVER}. Otherwise it is {@code mysqld} on the {@code PATH}.
 */
public final class MySqlServer implements AutoCloseable {
    private final Mysqld running;

    private MySqlServer(Path server, ServerProcess process, List<String> extraArgs) throws IOException {
        running = Mysqld.start(
                process,
                new Mysqld.Program(server, List.of("--initialize-insecure")),
                new Mysqld.Program(server, List.of("--mysqlx=OFF")),
                extraArgs);
    }

    /**
     * Creates a database, starts a server on it and waits until that accepts connections.
     *
     * @param extraArgs further command-line arguments, such as {@code "--max-connections=300"}
     * @throws IllegalStateException if the programs are missing or refuse the arguments
     */
    public static MySqlServer start(String... extraArgs) {
        ServerProcess process = new ServerProcess("mysql", "KILL");
        return process.setUp("MySQL", () -> new MySqlServer(mysqld().toRealPath(), process, List.of(extraArgs)));
    }

    /** Returns a JDBC URL that carries the user and the password. */
    public String jdbcUrl() {
        return running.jdbcUrl("mysql");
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

    private static Path mysqld() {
        return Programs.find(Programs.setting("seawall.mysql.server").orElse("mysqld"))
                .orElseThrow(() -> new IllegalStateException("Cannot find the program 'mysqld'. Install MySQL, or name"
                        + " the program in the system property seawall.mysql.server or the environment variable"
                        + " SEAWALL_MYSQL_SERVER."));
    }
}
