package dev.seawall.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A real MariaDB server with an empty database, set up for speed and not for durability. Bring the JDBC driver.
 *
 * <p>Its program is named by the system property {@code seawall.mariadb.server} or the environment variable
 * {@code SEAWALL_MARIADB_SERVER}. Otherwise it is {@code mariadbd} on the {@code PATH}, or in {@code /usr/sbin}.
 */
public final class MariaDbServer implements AutoCloseable {
    private static final String USER = "seawall";

    private final String password = UUID.randomUUID().toString();
    private final ServerProcess process;
    private final int port;

    private MariaDbServer(Path server, ServerProcess process, List<String> extraArgs) throws IOException {
        this.process = process;
        Path directory = process.directory();
        List<String> common = new ArrayList<>(List.of(
                "--no-defaults",
                "--datadir=" + directory.resolve("data"),
                "--innodb-log-file-size=8M",
                "--innodb-flush-log-at-trx-commit=0"));
        if (Files.getAttribute(directory, "unix:uid").equals(0)) {
            common.add("--user=root");
        }

        List<String> install = new ArrayList<>(List.of(installerOf(server).toString()));
        install.addAll(common);
        install.addAll(List.of("--skip-test-db", "--skip-name-resolve"));
        Programs.run(directory, install);

        Path setUp = Files.writeString(directory.resolve("set-up.sql"), """
                CREATE DATABASE IF NOT EXISTS seawall CHARACTER SET utf8mb4;
                GRANT ALL ON *.* TO '%s'@'%s' IDENTIFIED BY '%s' WITH GRANT OPTION;
                """.formatted(USER, Loopback.HOST, password));
        port = Loopback.onFreePort(candidate -> {
            List<String> mariadbd = new ArrayList<>(List.of(server.toString()));
            mariadbd.addAll(common);
            mariadbd.addAll(List.of("--port=" + candidate, "--bind-address=" + Loopback.HOST, "--skip-name-resolve"));
            // Relative to the data directory, since a socket's path must be short.
            mariadbd.addAll(List.of("--socket=socket", "--init-file=" + setUp));
            mariadbd.addAll(extraArgs);
            process.start(mariadbd, () -> process.log().contains("ready for connections"));
            return candidate;
        });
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
        return "jdbc:mariadb://" + Loopback.HOST + ":" + port + "/seawall?user=" + USER + "&password=" + password;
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
