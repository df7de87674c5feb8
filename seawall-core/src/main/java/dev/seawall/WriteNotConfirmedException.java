package dev.seawall;

/**
 * A write to a {@link Consistency#STRONG} cache is committed, and Redis did not confirm it. The invalidation is queued,
 * and other nodes may serve the old value until it arrives. Do not repeat the change to the database.
 */
public final class WriteNotConfirmedException extends SeawallException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception with what kept Redis from confirming. */
    public WriteNotConfirmedException(String message, Throwable cause) {
        super(message, cause);
    }
}
