package dev.seawall.internal.codec.value;

import java.util.List;
import java.util.Optional;

/** An {@code Optional}: its content, or null. */
record OptionalLayout(Slot content) implements Layout {
    @Override
    public void write(Encoder encoder, Object value) {
        encoder.write(content, ((Optional<?>) value).orElse(null));
    }

    @Override
    public Object read(Decoder decoder) {
        return Optional.ofNullable(decoder.read(content));
    }

    @Override
    public List<Slot> slots() {
        return List.of(content);
    }
}
