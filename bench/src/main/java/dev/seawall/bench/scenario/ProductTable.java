package dev.seawall.bench.scenario;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.bench.contender.Contender;
import dev.seawall.bench.contender.Product;
import dev.seawall.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;

/** Products in PostgreSQL. Each change raises a row's version by one. */
final class ProductTable {
    private final DataSource pool;
    private final String select;
    private final String update;

    ProductTable(DataSource pool, Contender owner, int rows) {
        String table = "products_" + owner.name();
        this.pool = pool;
        this.select = "SELECT sku, name, description, price, stock, active, tags, updated_at, version FROM " + table
                + " WHERE id = ?";
        this.update =
                "UPDATE " + table + " SET version = version + 1, updated_at = now() WHERE id = ? RETURNING version";
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    CREATE TABLE %1$s WITH (fillfactor = 70) AS
                    SELECT id::bigint, 'SKU-' || id AS sku, 'Electric kettle ' || id AS name,
                           'Stainless steel, 1.7 litres, with a limescale filter'::text AS description,
                           19.99 AS price, id %% 500 AS stock, true AS active, ARRAY['kitchen', 'appliances'] AS tags,
                           now() AS updated_at, 0::bigint AS version
                    FROM generate_series(%2$d, %3$d) AS id;
                    ALTER TABLE %1$s ADD PRIMARY KEY (id);
                    ANALYZE %1$s""".formatted(table, Keys.at(0), Keys.at(rows - 1)));
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot create " + table, e);
        }
    }

    static HikariDataSource pool(PostgresServer postgres, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(postgres.jdbcUrl());
        pool.setMaximumPoolSize(size);
        return pool;
    }

    Product find(long id) {
        return query(
                select,
                id,
                row -> new Product(
                        id,
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getBigDecimal(4),
                        row.getInt(5),
                        row.getBoolean(6),
                        List.of((String[]) row.getArray(7).getArray()),
                        row.getTimestamp(8).toInstant(),
                        row.getLong(9)));
    }

    /** Returns the new version. */
    long change(long id) {
        return query(update, id, row -> row.getLong(1));
    }

    private <T> T query(String sql, long id, RowReader<T> reader) {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setLong(1, id);
            try (ResultSet row = statement.executeQuery()) {
                if (!row.next()) {
                    throw new IllegalStateException("There is no product " + id);
                }
                return reader.read(row);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot reach product " + id, e);
        }
    }

    private interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }
}
