package dev.seawall.internal.value;

import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of writing one value. */
final class Encoder {
    private static final int INITIAL_CAPACITY = 256;

    private final Output output;
    private final int maxBytes;
    private final List<AllowList.Name> names = new ArrayList<>();
    private @Nullable IdentityHashMap<Object, Integer> objects;
    private boolean wroteReference;
    private int depth;
    private long elements;

    Encoder(int maxBytes) {
        this.maxBytes = maxBytes;
        // Kryo may reserve a few bytes more than it writes. ValueFormat applies the exact limit.
        output = new Output(INITIAL_CAPACITY, maxBytes + INITIAL_CAPACITY);
    }

    Output output() {
        return output;
    }

    boolean wroteReference() {
        return wroteReference;
    }

    void write(Slot slot, @Nullable Object value) {
        if (slot.isString() && (value == null || value instanceof String)) {
            output.writeString((String) value);
            return;
        }
        if (value == null) {
            output.writeVarInt(Tags.NULL, true);
            return;
        }
        Slot.Binding binding = slot.bindingFor(value.getClass());
        if (binding instanceof Slot.StandIn standIn) {
            write(slot, standIn.hibernate().loaded(value));
        } else {
            write(slot, (Slot.Tagged) binding, value);
        }
    }

    private void write(Slot slot, Slot.Tagged binding, Object value) {
        if (binding.layout() instanceof ObjectLayout && writeReference(value)) {
            return;
        }
        if (!slot.isPrimitive()) {
            output.writeVarInt(binding.tag(), true);
        }
        if (binding.name() != null) {
            writeName(binding.name());
        }
        if (++depth > ValueFormat.MAX_DEPTH) {
            throw UncacheableValueException.tooDeep();
        }
        binding.layout().write(this, value);
        depth--;
    }

    /** Writes a value with its length, and with no reference to what lies outside it, so that a reader can skip it. */
    void writeApart(Slot slot, @Nullable Object value) {
        Encoder apart = new Encoder(maxBytes);
        apart.depth = depth;
        apart.write(slot, value);
        output.writeVarInt(apart.output.position(), true);
        output.writeBytes(apart.output.getBuffer(), 0, apart.output.position());
    }

    /** Called before a container's elements are copied. Each will take a byte, so too many can be refused early. */
    void reserve(long count) {
        elements += count;
        if (elements > maxBytes) {
            throw UncacheableValueException.tooLarge(maxBytes);
        }
    }

    private boolean writeReference(Object value) {
        if (objects == null) {
            objects = new IdentityHashMap<>();
        }
        Integer number = objects.putIfAbsent(value, objects.size());
        if (number == null) {
            return false;
        }
        output.writeVarInt(Tags.REFERENCE, true);
        output.writeVarInt(number, true);
        wroteReference = true;
        return true;
    }

    private void writeName(AllowList.Name name) {
        int number = names.indexOf(name) + 1;
        output.writeVarInt(number, true);
        if (number == 0) {
            names.add(name);
            output.writeString(name.className());
            output.writeInt(name.shape());
        }
    }
}
