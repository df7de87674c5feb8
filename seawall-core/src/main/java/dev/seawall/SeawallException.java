package dev.seawall;

import org.jspecify.annotations.Nullable;

/** The root of Seawall's exceptions, all of which are unchecked. */
public class SeawallException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception with no cause. */
    public SeawallException(String message) {
        super(message);
    }

    /** Creates an exception with a cause. */
    public SeawallException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
