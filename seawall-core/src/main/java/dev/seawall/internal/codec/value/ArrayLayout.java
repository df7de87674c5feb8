package dev.seawall.internal.codec.value;

import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array of objects: its length, then its elements. */
record ArrayLayout(Class<?> componentClass, Slot element) implements Layout {
    @Override
    public void write(Encoder encoder, Object value) {
        Object[] array = (Object[]) value;
        encoder.output.writeVarInt(array.length, true);
        for (Object each : array) {
            encoder.write(element, each);
        }
    }

    @Override
    public Object read(Decoder decoder) {
        @Nullable Object[] array = (Object[]) Array.newInstance(componentClass, decoder.readCount());
        decoder.currentMutable().value = array;
        for (int i = 0; i < array.length; i++) {
            array[i] = decoder.read(element);
        }
        return array;
    }

    @Override
    public boolean isMutable() {
        return true;
    }

    @Override
    public List<Slot> slots() {
        return List.of(element);
    }
}
