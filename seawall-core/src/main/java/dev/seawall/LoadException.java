package dev.seawall;

/**
 * A loader threw a checked exception, or the caller was interrupted while it waited for a load. The cause says which.
 * A loader's unchecked exceptions reach its callers as they are.
 */
public final class LoadException extends SeawallException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception around its cause. */
    public LoadException(Throwable cause) {
        super("The load ended with " + cause, cause);
    }
}
