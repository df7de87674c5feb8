package dev.seawall.internal.codec.value;

import java.util.AbstractMap;
import java.util.List;
import java.util.Map;

/** A {@code Map.Entry}: its key, then its value. */
record EntryLayout(boolean mutable, Slot keySlot, Slot valueSlot) implements Layout {
    @Override
    public void write(Encoder encoder, Object value) {
        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) value;
        encoder.write(keySlot, entry.getKey());
        encoder.write(valueSlot, entry.getValue());
    }

    @Override
    public Object read(Decoder decoder) {
        Object key = decoder.read(keySlot);
        Object value = decoder.read(valueSlot);
        return mutable ? new AbstractMap.SimpleEntry<>(key, value) : new AbstractMap.SimpleImmutableEntry<>(key, value);
    }

    @Override
    public List<Slot> slots() {
        return List.of(keySlot, valueSlot);
    }
}
