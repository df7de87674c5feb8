package dev.seawall.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * A real MySQL server with an empty database, set up for speed and not for durability. Bring the JDBC driver.
 *
 * <p>Its program is named by the system property {@code seawall.mysql.server} or the environment variable
 * {@code SEAWALL_MYSQL_SERVER}. Otherwise it is {@code mysqld} on the {@code PATH}.
 */
public final class MySqlServer implements AutoCloseable {
    private static final String USER = "seawall";

    private final String password = UUID.randomUUID().toString();
    private final ServerProcess process;
    private final int port;

    private MySqlServer(Path server, ServerProcess process, List<String> extraArgs) throws IOException {
        this.process = process;
        Path directory = process.directory();
        List<String> common = new ArrayList<>(List.of(
                "--no-defaults", "--datadir=" + directory.resolve("data"), "--innodb-flush-log-at-trx-commit=0"));
        if (Files.getAttribute(directory, "unix:uid").equals(0)) {
            common.add("--user=root");
        }

        List<String> install = new ArrayList<>(List.of(server.toString()));
        install.addAll(common);
        install.add("--initialize-insecure");
        Programs.run(directory, install);

        Path setUp = Files.writeString(directory.resolve("set-up.sql"), """
                CREATE DATABASE IF NOT EXISTS seawall CHARACTER SET utf8mb4;
                CREATE USER IF NOT EXISTS '%1$s'@'%2$s' IDENTIFIED BY '%3$s';
                GRANT ALL ON *.* TO '%1$s'@'%2$s' WITH GRANT OPTION;
                """.formatted(USER, Loopback.HOST, password));
        port = Loopback.onFreePort(candidate -> {
            List<String> mysqld = new ArrayList<>(List.of(server.toString()));
            mysqld.addAll(common);
            mysqld.addAll(List.of("--port=" + candidate, "--bind-address=" + Loopback.HOST, "--skip-name-resolve"));
            // Relative to the data directory, since a socket's path must be short.
            mysqld.addAll(List.of("--socket=socket", "--mysqlx=OFF", "--init-file=" + setUp));
            mysqld.addAll(extraArgs);
            process.start(mysqld, () -> process.log().contains("ready for connections"));
            return candidate;
        });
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
        return "jdbc:mysql://" + Loopback.HOST + ":" + port + "/seawall?user=" + USER + "&password=" + password;
    }

    /** Returns the port. */
    public int port() {
        return port;
    }

    /** Returns the name of a user with every privilege. */
    public String user() {
        return USER;
    }

    /** Returns that user's password, which is random. */
    public String password() {
        return password;
    }

    /** Ends the server and removes its data. */
    @Override
    public void close() {
        process.close();
    }

    private static Path mysqld() {
        return Programs.find(Programs.setting("seawall.mysql.server").orElse("mysqld"))
                .orElseThrow(() -> new IllegalStateException("Cannot find the program 'mysqld'. Install MySQL, or name"
                        + " the program in the system property seawall.mysql.server or the environment variable"
                        + " SEAWALL_MYSQL_SERVER."));
    }
}
