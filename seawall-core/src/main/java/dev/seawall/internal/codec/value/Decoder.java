package dev.seawall.internal.codec.value;

import com.esotericsoftware.kryo.io.Input;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state of reading one value, from bytes that may be anything. */
final class Decoder {
    /** Bounds the bytes that shared containers stand for, times their depth: what hashing them all can cost. */
    private static final long MAX_SHARED_WORK = 1L << 28;

    private final Schema schema;
    final Input input;
    private final @Nullable Envelope envelope;
    private final boolean trusted;
    private final List<AllowList.Name> names = new ArrayList<>();
    private final List<Object> objects = new ArrayList<>();
    private final List<Mutable> mutables = new ArrayList<>();
    private final List<Runnable> repairs = new ArrayList<>();
    private final HeapBudget heap = new HeapBudget();
    private @Nullable StreamReader stream;

    private int depth;
    private long elements;
    private long sharedBytes;
    private long sharedWork;

    /** Whether a part came by a way that checks its class, but not its type arguments. */
    boolean mayBeIllTyped;

    /** How many references to earlier parts have been read. */
    int references;

    /** A field that was stored and that its class does not have, if there was one. */
    @Nullable
    String skipped;

    /** A container, an array or a scalar that may be referred to again, and the bytes that it stands for. */
    static final class Mutable {
        @Nullable
        Object value;

        long bytes;
    }

    private Decoder(Schema schema, Input input, @Nullable Envelope envelope, boolean trusted) {
        this.schema = schema;
        this.input = input;
        this.envelope = envelope;
        this.trusted = trusted;
    }

    /** Takes bytes from Redis, or {@code trusted} ones that have been read once and need no limits. */
    static Decoder of(Schema schema, byte[] bytes, boolean trusted) {
        Envelope envelope =
                schema.durable || schema.root.isString() || !Envelope.wraps(bytes) ? null : Envelope.open(bytes);
        return new Decoder(schema, envelope == null ? new Input(bytes) : envelope.compact(), envelope, trusted);
    }

    StreamReader stream() {
        if (stream != null) {
            return stream;
        }
        if (envelope == null) {
            throw new UndecodableValueException("it lacks its serialized parts");
        }
        mayBeIllTyped = true;
        try {
            StreamLimits limits = trusted ? null : new StreamLimits(envelope.streamLength(), heap);
            stream = new StreamReader(this, schema, envelope.stream(), limits);
            return stream;
        } catch (IOException e) {
            throw new UndecodableValueException("its serialized parts are damaged");
        }
    }

    boolean isAtRoot() {
        return depth == 1;
    }

    Object readAll() {
        Object value = read(schema.root);
        if (value == null || input.position() != input.limit()) {
            throw new UndecodableValueException("it is not exactly one value");
        }
        repairs.forEach(Runnable::run);
        return value;
    }

    @Nullable
    Object read(Slot slot) {
        if (!slot.isPrimitive()) {
            allocate(HeapBudget.OBJECT);
        }
        if (slot.isString()) {
            return input.readString();
        }
        int tag = slot.isPrimitive() ? slot.primitiveTag : input.readVarInt(true);
        if (tag == Tags.NULL) {
            return null;
        }
        if (tag == Tags.REFERENCE || tag == Tags.SHARED) {
            references++;
            mayBeIllTyped |= !slot.type.arguments().isEmpty();
            int number = input.readVarInt(true);
            return slot.type.raw().cast(tag == Tags.REFERENCE ? objects.get(number) : shared(mutables.get(number)));
        }
        if (tag == Tags.CONSTANT) {
            return readConstant(slot);
        }
        Layout layout = tag == Tags.NAMED ? slot.layoutFor(readName()) : slot.layoutFor(tag);
        mayBeIllTyped |= tag == Tags.NAMED && !slot.type.arguments().isEmpty();
        if (++depth > ValueFormat.MAX_DEPTH) {
            throw new UndecodableValueException("it is nested too deeply");
        }
        Object value = layout.isMutable() ? readMutable(layout) : layout.read(this);
        depth--;
        return value;
    }

    private Object readMutable(Layout layout) {
        Mutable mutable = new Mutable();
        mutables.add(mutable);
        long before = input.position() + sharedBytes;
        Object value = layout.read(this);
        mutable.value = value;
        mutable.bytes = input.position() + sharedBytes - before;
        return value;
    }

    private Object shared(Mutable mutable) {
        // An array or a scalar is not hashed by its contents.
        if (mutable.value instanceof Collection || mutable.value instanceof Map) {
            sharedBytes += mutable.bytes;
            sharedWork += mutable.bytes * depth;
        }
        if (mutable.value == null || sharedWork > MAX_SHARED_WORK) {
            throw new UndecodableValueException("its collections repeat each other too often");
        }
        return mutable.value;
    }

    private Object readConstant(Slot slot) {
        String name = input.readString();
        // Its value counts as the level. This only keeps bytes from naming constants without end.
        if (input.getBuffer()[input.position()] == Tags.CONSTANT) {
            throw new UndecodableValueException("a constant has no value");
        }
        return Constants.resolve(name, Objects.requireNonNull(read(slot)));
    }

    /** Reads what {@link Encoder#writeSkippable} wrote. */
    @Nullable
    Object readSkippable(Slot slot) {
        Decoder inner = nextSkippable();
        Object value = inner.read(slot);
        if (inner.input.position() != inner.input.limit()) {
            throw new UndecodableValueException("a field is not exactly one value");
        }
        skipped = skipped == null ? inner.skipped : skipped;
        return value;
    }

    void skip(String field) {
        var unused = nextSkippable();
        skipped = field;
    }

    private Decoder nextSkippable() {
        int length = input.readVarInt(true);
        int start = input.position();
        if (length < 0 || length > input.limit() - start) {
            throw new UndecodableValueException("a field claims more bytes than there are");
        }
        input.setPosition(start + length);
        Decoder inner = new Decoder(schema, new Input(input.getBuffer(), start, length), null, trusted);
        inner.depth = depth;
        inner.elements = start;
        return inner;
    }

    /** Each element takes a byte of its own, so all containers together cannot claim more than there are bytes. */
    int readCount() {
        int count = input.readVarInt(true);
        elements += count;
        if (count < 0 || elements > input.limit()) {
            throw new UndecodableValueException("it claims more elements than it can hold");
        }
        allocate((long) count * Long.BYTES);
        return count;
    }

    /** Counts memory before it is taken. Bytes that have been read once are known to fit. */
    void allocate(long bytes) {
        if (!trusted) {
            heap.spend(bytes);
        }
    }

    /** Gives an object the next number, before its fields are read. */
    void register(Object object) {
        objects.add(object);
    }

    /** Returns the place of the container whose reading has just begun. Set its value before its elements can refer to it. */
    Mutable currentMutable() {
        return mutables.get(mutables.size() - 1);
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
