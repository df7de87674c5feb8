package dev.seawall.sql.internal;

import dev.seawall.testkit.MariaDbServer;
import dev.seawall.testkit.MySqlServer;
import dev.seawall.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** The databases of the tests. A server starts at its first use, and ends with the JVM. */
@SuppressWarnings("ImmutableEnumChecker") // Each constant holds its server.
public enum Database {
    H2,
    POSTGRESQL,
    /** MariaDB, or MySQL where {@code SEAWALL_MYSQL_SERVER} names its program. */
    MARIADB;

    private String url;
    private int schemas;

    /** Returns a connection whose current schema is new and empty. The last such schema is dropped. */
    public synchronized Connection fresh() throws SQLException {
        if (this == H2) {
            return DriverManager.getConnection("jdbc:h2:mem:shop" + schemas++);
        }
        Connection connection = DriverManager.getConnection(url());
        if (this == POSTGRESQL) {
            run(
                    connection,
                    "drop schema if exists other cascade",
                    "drop schema public cascade",
                    "create schema public");
        } else {
            run(
                    connection,
                    "drop database if exists other",
                    "drop database if exists shop",
                    "create database shop",
                    "use shop");
        }
        return connection;
    }

    public boolean isMySql() {
        return this == MARIADB && System.getenv("SEAWALL_MYSQL_SERVER") != null;
    }

    /** Returns a JDBC URL with the user and the password. */
    public synchronized String url() {
        if (url == null) {
            if (this == POSTGRESQL) {
                url = untilExit(PostgresServer.start()).jdbcUrl();
            } else if (!isMySql()) {
                url = untilExit(MariaDbServer.start()).jdbcUrl();
            } else {
                // With a binlog, MySQL refuses functions that write.
                url = untilExit(MySqlServer.start("--skip-log-bin")).jdbcUrl().replace("jdbc:mysql", "jdbc:mariadb");
            }
            if (this == MARIADB) {
                url += "&allowMultiQueries=true&allowPublicKeyRetrieval=true";
            }
        }
        return url;
    }

    public static void run(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    private static <T extends AutoCloseable> T untilExit(T server) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                server.close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }));
        return server;
    }
}
