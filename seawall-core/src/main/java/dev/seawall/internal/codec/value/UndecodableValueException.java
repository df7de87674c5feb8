package dev.seawall.internal.codec.value;

/** Bytes are not a value of this cache. It has no cause, because a cause's message may quote them. */
public final class UndecodableValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UndecodableValueException(String reason) {
        super("The entry cannot be decoded: " + reason + ".", null, false, false);
    }
}
