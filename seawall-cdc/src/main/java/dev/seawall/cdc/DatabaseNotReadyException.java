package dev.seawall.cdc;

import dev.seawall.SeawallException;
import java.util.List;

/** The database is not set up for change capture. The message lists each cause, with the statement that fixes it. */
public final class DatabaseNotReadyException extends SeawallException {
    private static final long serialVersionUID = 1L;

    private final String[] statements;

    DatabaseNotReadyException(List<Problem> problems) {
        super(Problem.report(problems));
        statements = problems.stream()
                .map(Problem::statement)
                .filter(statement -> !statement.isEmpty())
                .toArray(String[]::new);
    }

    /** Returns the statements of the message, in the order in which to run them. Some causes have none. */
    public List<String> statements() {
        return List.of(statements);
    }
}
