package dev.seawall.cdc;

import java.util.List;
import java.util.stream.Collectors;

/** A reason why changes would be missed, and the statement that fixes it, which is empty if there is none. */
record Problem(String cause, String statement) {
    Problem(String cause) {
        this(cause, "");
    }

    static Problem unreadable(String table) {
        return new Problem("Debezium cannot read the rows of " + table + ".");
    }

    /** After its first line, this can be pasted into a SQL console. */
    static String report(List<Problem> problems) {
        return problems.stream()
                .map(problem ->
                        "-- " + problem.cause + (problem.statement.isEmpty() ? "" : "\n" + problem.statement + ";"))
                .collect(Collectors.joining("\n", "The database is not set up for change capture:\n", ""));
    }
}
