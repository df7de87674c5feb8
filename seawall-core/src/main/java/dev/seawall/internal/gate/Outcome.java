package dev.seawall.internal.gate;

import dev.seawall.OverloadedException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the end of a load says about the database. */
enum Outcome {
    /** It answered, with a value or with a business exception. */
    ANSWERED,
    /** It timed out, or failed in a way that the user named. */
    FAILED,
    /** Nothing: the load was cut short on this side. */
    UNKNOWN,
    /** Nothing, and it was not asked. */
    NEVER_RAN;

    /** Ends the walk along a chain of causes that loops. */
    private static final int MAX_CAUSES = 32;

    /** By name, so that none of their modules is needed at run time. */
    private static final Set<String> TIMEOUTS = Set.of(
            TimeoutException.class.getName(),
            SocketTimeoutException.class.getName(),
            "java.net.http.HttpTimeoutException",
            "java.sql.SQLTimeoutException",
            "java.sql.SQLTransientConnectionException",
            "jakarta.persistence.QueryTimeoutException",
            "org.springframework.dao.QueryTimeoutException",
            "io.r2dbc.spi.R2dbcTimeoutException");

    /** PostgreSQL's driver reports a statement time-out by this SQLSTATE, not by the exception's class. */
    private static final String QUERY_CANCELED = "57014";

    static Outcome of(@Nullable Throwable failure, Predicate<Throwable> namedFailures) {
        boolean named = false;
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (isTimeout(cause)) {
                return FAILED;
            }
            if (cause instanceof OverloadedException
                    || cause instanceof InterruptedException
                    || cause instanceof CancellationException) {
                return UNKNOWN;
            }
            named |= namedFailures.test(cause);
        }
        return named ? FAILED : ANSWERED;
    }

    private static boolean isTimeout(Throwable failure) {
        for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
            if (TIMEOUTS.contains(type.getName())) {
                return true;
            }
            if (type.getName().equals("java.sql.SQLException")) {
                return QUERY_CANCELED.equals(((SQLException) failure).getSQLState());
            }
        }
        return false;
    }
}
