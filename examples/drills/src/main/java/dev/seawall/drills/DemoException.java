package dev.seawall.drills;

import java.sql.SQLException;
import java.util.Objects;

/** A failure that the user is told of in one line. */
final class DemoException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DemoException(String message) {
        super(message);
    }

    DemoException(String what, Throwable cause) {
        super(what + ": " + reasonOf(cause), cause);
    }

    private static String reasonOf(Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause != null && !(failure instanceof DemoException) && !(failure instanceof SQLException)) {
            return reasonOf(cause);
        }
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
