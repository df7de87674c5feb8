package dev.seawall.internal.read;

/** A loader asked for the key that it is loading. */
final class RecursiveLoadException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    RecursiveLoadException(String cache) {
        super("A loader of cache '" + cache + "' reads the key that it is loading, and would wait for itself."
                + " Read the database there instead.");
    }
}
