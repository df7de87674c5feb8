package dev.seawall.sql.internal.jdbc;

import dev.seawall.sql.internal.Dialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection leads. A routing data source has several origins.
 *
 * @param dialect null for a database that cannot be tracked
 */
record Origin(@Nullable Dialect dialect, @Nullable String url) {
    /** The drivers answer without a round trip. */
    static Origin of(Connection connection) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        return new Origin(Dialect.ofProduct(String.valueOf(about.getDatabaseProductName())), about.getURL());
    }

    /** A URL may hold a password. */
    @Override
    public String toString() {
        return String.valueOf(dialect);
    }
}
