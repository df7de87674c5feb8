package dev.seawall.internal.value;

/** A value is sound but cannot be cached. Its caller should get it all the same. */
public final class UncacheableValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UncacheableValueException(String message) {
        super(message, null, false, false);
    }

    static UncacheableValueException tooLarge(int maxBytes) {
        return new UncacheableValueException("The value takes more than " + maxBytes
                + " bytes. Cache a smaller value, or raise maxValueBytes(int).");
    }

    static UncacheableValueException tooDeep() {
        return new UncacheableValueException("The value is nested more than " + ValueFormat.MAX_DEPTH
                + " levels deep, or has a cycle that the codec cannot write. Cache a flatter form of it.");
    }
}
