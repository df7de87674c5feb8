package dev.seawall;

/**
 * A load was shed to protect the database, or a node has too many locks or waiters for one. The loader did not run, or the
 * lock was not taken, and the call may be tried again later.
 */
public final class OverloadedException extends SeawallException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception whose message says which limit was reached. */
    public OverloadedException(String message) {
        super(message);
    }
}
