package dev.seawall.internal.codec.value;

/** Bytes are not a value of this cache. It has no cause, because a cause's message may quote them. */
public final class UndecodableValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UndecodableValueException(String reason) {
        super("The entry cannot be decoded: " + reason + ".", null, false, false);
    }

    /** Decoding runs the application's constructors and hashCode methods on data that may be anything, so anything may fail. */
    static UndecodableValueException of(Throwable failure, String step) {
        return failure instanceof UndecodableValueException known
                ? known
                : new UndecodableValueException(
                        step + " failed with " + failure.getClass().getName());
    }
}
