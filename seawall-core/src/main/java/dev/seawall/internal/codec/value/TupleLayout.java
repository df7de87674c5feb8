package dev.seawall.internal.codec.value;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An {@code Optional} or a {@code Map.Entry}: one value for each slot, with no count. */
record TupleLayout(Container container, List<Slot> slots) implements Layout {
    @Override
    public void write(Encoder encoder, Object value) {
        Object[] parts = Elements.toArray(value);
        for (int i = 0; i < parts.length; i++) {
            encoder.write(slots.get(i), parts[i]);
        }
    }

    @Override
    public Object read(Decoder decoder) {
        @Nullable Object[] parts = new Object[slots.size()];
        Arrays.setAll(parts, i -> decoder.read(slots.get(i)));
        return container.finish(Arrays.asList(parts));
    }
}
