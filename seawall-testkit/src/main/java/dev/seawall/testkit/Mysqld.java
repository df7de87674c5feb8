package dev.seawall.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** What MySQL's and MariaDB's servers have in common. */
record Mysqld(ServerProcess process, int port, String password) {
    static final String USER = "seawall";

    /** A program, and the arguments that follow the common ones. */
    record Program(Path path, List<String> args) {}

    static Mysqld start(ServerProcess process, Program installer, Program server, List<String> extraArgs)
            throws IOException {
        Path directory = process.directory();
        List<String> common = new ArrayList<>(List.of(
                "--no-defaults", "--datadir=" + directory.resolve("data"), "--innodb-flush-log-at-trx-commit=0"));
        // A server that starts deletes the temporary tables in this folder, which crashes any other that is using one.
        // Relative, since MariaDB's installer splits a path at its spaces.
        common.add("--tmpdir=.");
        if (Files.getAttribute(directory, "unix:uid").equals(0)) {
            common.add("--user=root");
        }
        Programs.run(directory, command(installer, common));

        String password = UUID.randomUUID().toString();
        Path setUp = Files.writeString(directory.resolve("set-up.sql"), """
                CREATE DATABASE IF NOT EXISTS seawall CHARACTER SET utf8mb4;
                CREATE USER IF NOT EXISTS '%1$s'@'%2$s' IDENTIFIED BY '%3$s';
                GRANT ALL ON *.* TO '%1$s'@'%2$s' WITH GRANT OPTION;
                """.formatted(USER, Loopback.HOST, password));
        int port = Loopback.onFreePort(candidate -> {
            List<String> command = command(server, common);
            command.addAll(List.of("--port=" + candidate, "--bind-address=" + Loopback.HOST, "--skip-name-resolve"));
            // Relative to the data directory, since a socket's path must be short.
            command.addAll(List.of("--socket=socket", "--init-file=" + setUp));
            command.addAll(extraArgs);
            process.start(command, () -> process.log().contains("ready for connections"));
            return candidate;
        });
        return new Mysqld(process, port, password);
    }

    String jdbcUrl(String driver) {
        return "jdbc:" + driver + "://" + Loopback.HOST + ":" + port + "/seawall?user=" + USER + "&password="
                + password;
    }

    private static List<String> command(Program program, List<String> common) {
        List<String> command = new ArrayList<>(List.of(program.path().toString()));
        command.addAll(common);
        command.addAll(program.args());
        return command;
    }
}
