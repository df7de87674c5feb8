package dev.seawall.internal.value;

import com.esotericsoftware.kryo.io.Input;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of reading one value, from bytes that may be anything. */
final class Decoder {
    private final Input input;
    private final List<AllowList.Name> names = new ArrayList<>();
    private final List<Object> objects = new ArrayList<>();
    private final List<Runnable> repairs = new ArrayList<>();
    private int references;
    private int depth;
    private long elements;
    private @Nullable String skipped;

    Decoder(byte[] bytes) {
        this(new Input(bytes));
    }

    private Decoder(Input input) {
        this.input = input;
    }

    Input input() {
        return input;
    }

    Object readAll(Slot root) {
        Object value = read(root);
        if (value == null || input.position() != input.limit()) {
            throw new UndecodableValueException("it is not exactly one value");
        }
        repairs.forEach(Runnable::run);
        return value;
    }

    @Nullable
    Object read(Slot slot) {
        if (slot.isString()) {
            return input.readString();
        }
        int tag = slot.isPrimitive() ? slot.primitiveTag() : input.readVarInt(true);
        if (tag == Tags.NULL) {
            return null;
        }
        if (tag == Tags.REFERENCE) {
            references++;
            return slot.type().raw().cast(objects.get(input.readVarInt(true)));
        }
        Layout layout = tag == Tags.NAMED ? slot.layoutFor(readName()) : slot.layoutFor(tag);
        if (++depth > ValueFormat.MAX_DEPTH) {
            throw new UndecodableValueException("it is nested too deeply");
        }
        Object value = layout.read(this);
        depth--;
        return value;
    }

    /** Reads what {@link Encoder#writeApart} wrote. */
    @Nullable
    Object readApart(Slot slot) {
        Decoder apart = nextApart();
        Object value = apart.read(slot);
        if (apart.input.position() != apart.input.limit()) {
            throw new UndecodableValueException("a field is not exactly one value");
        }
        skipped = skipped == null ? apart.skipped : skipped;
        return value;
    }

    void skipApart(String field) {
        var unused = nextApart();
        skipped = field;
    }

    /** Returns a field that was stored and that its class does not have, if there was one. */
    @Nullable
    String skipped() {
        return skipped;
    }

    private Decoder nextApart() {
        int length = input.readVarInt(true);
        int start = input.position();
        if (length < 0 || length > input.limit() - start) {
            throw new UndecodableValueException("a field claims more bytes than there are");
        }
        input.setPosition(start + length);
        Decoder apart = new Decoder(new Input(input.getBuffer(), start, length));
        apart.depth = depth;
        apart.elements = start;
        return apart;
    }

    /** Each element takes a byte of its own, so all containers together cannot claim more than there are bytes. */
    int readCount() {
        int count = input.readVarInt(true);
        elements += count;
        if (count < 0 || elements > input.limit()) {
            throw new UndecodableValueException("it claims more elements than it can hold");
        }
        return count;
    }

    /** Gives an object the next number, before its fields are read. */
    void register(Object object) {
        objects.add(object);
    }

    int references() {
        return references;
    }

    /** Runs an action once every object is complete. */
    void repairLater(Runnable repair) {
        repairs.add(repair);
    }

    private AllowList.Name readName() {
        int number = input.readVarInt(true);
        if (number != 0) {
            return names.get(number - 1);
        }
        AllowList.Name name = new AllowList.Name(input.readString(), input.readInt());
        names.add(name);
        return name;
    }
}
