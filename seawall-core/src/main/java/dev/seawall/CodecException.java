package dev.seawall;

import org.jspecify.annotations.Nullable;

/**
 * A value could not be encoded, or a stored {@link AtomicValue} does not fit its class. The message names the class at fault
 * and the fix, and never shows the value.
 */
public final class CodecException extends SeawallException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception with no cause. */
    public CodecException(String message) {
        super(message);
    }

    /** Creates an exception with a cause. */
    public CodecException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
