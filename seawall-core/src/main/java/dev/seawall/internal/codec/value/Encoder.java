package dev.seawall.internal.codec.value;

import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.IdentityObjectIntMap;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of writing one value. */
final class Encoder {
    private static final int INITIAL_CAPACITY = 256;

    /**
     * Which parts are left to their own serialization.
     *
     * @param serializesAll every part that is {@link Serializable}, and not only those that need it
     * @param ignoresHooksOf but not this class and its subclasses, which are written by their fields
     */
    record Strategy(boolean serializesAll, @Nullable Class<?> ignoresHooksOf) {
        static final Strategy COMPACT = new Strategy(false, null);
        static final Strategy SERIALIZED = new Strategy(true, null);
    }

    final Schema schema;
    final Strategy strategy;
    final Output output;
    private final int maxBytes;
    private final List<AllowList.Name> names = new ArrayList<>();
    private final List<Binding> unverified = new ArrayList<>();

    /** The numbers of what can be referred to again. Plain objects and other mutable parts are counted separately. */
    private @Nullable IdentityObjectIntMap<Object> numbers;

    private int objects;
    private int mutables;
    private @Nullable StreamWriter stream;
    private ViewLayout.@Nullable Unwrapper unwrapper;
    private int depth;
    private long elements;

    /** Whether only a comparison with what the bytes decode to can show that they reproduce the value. */
    boolean needsReadBack;

    /** Whether the constructor of a record may change what it is given. */
    boolean doubtsConstructors;

    /** How many of the parts that were written so far could change. */
    int mutableParts;

    Encoder(Schema schema, Strategy strategy, int maxBytes) {
        this.schema = schema;
        this.strategy = strategy;
        this.maxBytes = maxBytes;
        output = newOutput();
    }

    /** Kryo may reserve a few bytes more than it writes. BoundedCodec applies the exact limit. */
    private Output newOutput() {
        return new Output(INITIAL_CAPACITY, maxBytes + INITIAL_CAPACITY);
    }

    StreamWriter stream() {
        try {
            stream = stream != null ? stream : new StreamWriter(this, schema, newOutput());
            return stream;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ViewLayout.Unwrapper unwrapper() {
        unwrapper = unwrapper != null ? unwrapper : ViewLayout.Unwrapper.create();
        return unwrapper;
    }

    byte[] encode(Object value) {
        write(schema.root, value);
        return stream == null ? output.toBytes() : Envelope.wrap(stream.finish(), output.toBytes());
    }

    void noteVerified() {
        unverified.forEach(binding -> binding.isVerified().set(true));
    }

    /** Whether the object lies in the compact bytes, and can be referred to there. */
    boolean hasWritten(Object object) {
        return numbers != null && numbers.containsKey(object);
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
        try {
            Binding usual = slot.bindingFor(value.getClass());
            if (usual == null) {
                write(slot, HibernateObjects.of(value.getClass()).loaded(value));
            } else {
                write(slot, choose(slot, usual, value), value);
            }
        } catch (UncacheableValueException e) {
            throw e.at(value);
        }
    }

    private Binding choose(Slot slot, Binding usual, Object value) {
        if (stream != null && stream.hasWritten(value)) {
            return slot.serialized(value.getClass());
        }
        if (strategy.ignoresHooksOf() != null && strategy.ignoresHooksOf().isInstance(value)) {
            return slot.byFields(value.getClass());
        }
        boolean serialized = strategy.serializesAll() && value instanceof Serializable && !slot.isPrimitive();
        return serialized || !usual.layout().reproduces(this, value) ? slot.serialized(value.getClass()) : usual;
    }

    private void write(Slot slot, Binding binding, Object value) {
        String constant = binding.mayBeConstant() ? Constants.nameOf(value) : null;
        if (constant != null) {
            output.writeVarInt(Tags.CONSTANT, true);
            output.writeString(constant);
        }
        if (!binding.isImmutable()) {
            mutableParts++;
            if (writeReference(binding.layout(), value)) {
                return;
            }
        }
        if (!binding.isVerified().get()) {
            needsReadBack = true;
            if (binding.isUniform()) {
                unverified.add(binding);
            }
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
    void writeSkippable(Slot slot, @Nullable Object value) {
        Encoder inner = new Encoder(schema, strategy, maxBytes);
        inner.depth = depth;
        inner.write(slot, value);
        output.writeVarInt(inner.output.position(), true);
        output.writeBytes(inner.output.getBuffer(), 0, inner.output.position());
    }

    /** Called before a container's elements are copied. Each will take a byte, so too many can be refused early. */
    void reserve(long count) {
        elements += count;
        if (elements > maxBytes) {
            throw UncacheableValueException.tooLarge(maxBytes);
        }
    }

    /** Refers to a value that was written before, or else gives it its number and returns false. */
    private boolean writeReference(Layout layout, Object value) {
        boolean isObject = layout instanceof ObjectLayout;
        if (!isObject && (!layout.isMutable() || schema.durable)) {
            return false;
        }
        numbers = numbers != null ? numbers : new IdentityObjectIntMap<>(6);
        int number = numbers.get(value, -1);
        if (number < 0) {
            numbers.put(value, isObject ? objects++ : mutables++);
            return false;
        }
        output.writeVarInt(isObject ? Tags.REFERENCE : Tags.SHARED, true);
        output.writeVarInt(number, true);
        needsReadBack = true;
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
