package dev.seawall.cdc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A session that changes the database behind Seawall's back. */
final class Db implements AutoCloseable {
    final String url;
    final Connection connection;

    Db(String url) {
        this.url = url;
        try {
            connection = DriverManager.getConnection(url);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    synchronized void run(String... statements) {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            } catch (SQLException e) {
                throw new IllegalStateException(sql, e);
            }
        }
    }

    synchronized List<List<String>> rows(String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            return rowsOf(result);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    static List<List<String>> rowsOf(ResultSet result) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getString(i));
            }
            rows.add(row);
        }
        return rows;
    }

    /** Returns the first cell, or null if there is no row. */
    String text(String sql) {
        List<List<String>> rows = rows(sql);
        return rows.isEmpty() ? null : rows.get(0).get(0);
    }

    /** Inserts a row for each id from the first to the last, with the values that follow the id. */
    void fill(String table, long first, long last, String values) {
        run(LongStream.rangeClosed(first, last)
                .mapToObj(id -> "(" + id + ", " + values + ")")
                .collect(Collectors.joining(",", "INSERT INTO " + table + " VALUES ", "")));
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
