package dev.seawall.internal.codec.value;

import java.util.List;

/** How the instances of one class are written. */
interface Layout {
    void write(Encoder encoder, Object value);

    Object read(Decoder decoder);

    /** Whether it suits this instance. One that it does not suit is serialized. */
    default boolean reproduces(Encoder encoder, Object value) {
        return true;
    }

    /** Whether an instance that a value holds twice must come back as one. */
    default boolean isMutable() {
        return false;
    }

    /** Returns the slots inside an instance. */
    default List<Slot> slots() {
        return List.of();
    }
}
