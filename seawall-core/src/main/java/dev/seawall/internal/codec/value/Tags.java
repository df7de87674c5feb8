package dev.seawall.internal.codec.value;

/** The varint that opens each value and says what follows. Changing a number changes the format. */
final class Tags {
    static final int NULL = 0;

    /** An object that was written before, by its number. */
    static final int REFERENCE = 1;

    /** An instance of an allowed class, by its name and fingerprint, or by its number if it was named before. */
    static final int NAMED = 2;

    /** Plus a position in {@link Scalar#ALL}. */
    static final int FIRST_SCALAR = 3;

    /** Opens the bytes of a value that has serialized parts. */
    static final int ENVELOPE = 55;

    /** An unmodifiable view of the value that follows. */
    static final int VIEW = 56;

    /** The name of a constant, and then its value. */
    static final int CONSTANT = 57;

    /** A mutable container, array or scalar that was written before, by its number among those. */
    static final int SHARED = 58;

    /** The next object of the value's stream. */
    static final int SERIALIZED = 59;

    /** Plus the position of a {@link Container}. */
    static final int FIRST_CONTAINER = 60;

    /** Plus a position among the classes that the slot declares. */
    static final int FIRST_MEMBER = 100;

    private Tags() {}
}
