package dev.seawall.sql.internal;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The databases that can be tracked. MariaDB counts as MySQL. */
public enum Dialect {
    POSTGRESQL,
    MYSQL,
    H2;

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        Dialect dialect = ofProduct(product);
        if (dialect == null) {
            throw new SQLException(
                    "SQL tracking works on PostgreSQL, MariaDB, MySQL and H2, but this database is " + product + ".");
        }
        return dialect;
    }

    /** Returns null for a database that cannot be tracked. */
    public static @Nullable Dialect ofProduct(String product) {
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default -> null;
        };
    }

    @Nullable
    String currentSchema(Connection connection) throws SQLException {
        // Drivers and pools remember what they last set, and miss a USE or a rollback.
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(this == MYSQL ? "select database()" : "select current_schema")) {
            return row.next() ? row.getString(1) : null;
        }
    }
}
