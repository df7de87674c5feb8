package dev.seawall.sql.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A statement with its parameters. */
public record Sql(String text, List<Object> parameters) {
    public static Sql of(String text, Object... parameters) {
        return new Sql(text, Arrays.asList(parameters));
    }

    /** Returns the rows, sorted. */
    public List<String> answer(Connection connection) throws SQLException {
        try (PreparedStatement statement = bind(connection.prepareStatement(text));
                ResultSet rows = statement.executeQuery()) {
            List<String> answer = new ArrayList<>();
            while (rows.next()) {
                StringBuilder row = new StringBuilder();
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    row.append(rows.getString(i)).append('|');
                }
                answer.add(row.toString());
            }
            Collections.sort(answer);
            return answer;
        }
    }

    /** Runs a write. Returns the generated values of a column, if one is named. */
    public List<Object> execute(Connection connection, String keyColumn) throws SQLException {
        try (PreparedStatement statement = bind(
                keyColumn == null
                        ? connection.prepareStatement(text)
                        : connection.prepareStatement(text, new String[] {keyColumn}))) {
            statement.execute();
            List<Object> keys = new ArrayList<>();
            if (keyColumn != null) {
                try (ResultSet rows = statement.getGeneratedKeys()) {
                    while (rows.next()) {
                        keys.add(rows.getObject(1));
                    }
                }
            }
            return keys;
        }
    }

    private PreparedStatement bind(PreparedStatement statement) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
        return statement;
    }
}
