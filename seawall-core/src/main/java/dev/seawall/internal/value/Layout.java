package dev.seawall.internal.value;

import java.util.List;

/** How the instances of one class are written. */
interface Layout {
    void write(Encoder encoder, Object value);

    Object read(Decoder decoder);

    /** Returns the slots inside an instance. */
    default List<Slot> slots() {
        return List.of();
    }
}
