package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.value.DeepEquals.Difference;
import dev.seawall.internal.codec.value.Encoder.Strategy;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The default codec. Kryo writes the numbers, strings and other scalars. The walk over objects follows the declared
 * types instead of a {@code Kryo} instance, which would let the bytes choose the class of each part, set fields through
 * {@code Unsafe} without a type check, and need a pool. A part that is more than its fields is left to JDK serialization.
 *
 * <p>Bytes that may not reproduce their value are read back and compared with it. If they do not, two slower strategies
 * get their turn, and then the value is not cached.
 */
final class BinaryCodec<V> implements BoundedCodec<V> {
    static final String FORMAT = "seawall-binary/1";

    final Schema schema;

    private final TypeCheck typeCheck;

    /** Set once this node's own loader has broken the declared type arguments, as a {@code Map<String, String>} row may. */
    private volatile boolean acceptsIllTyped;

    /**
     * Some classes lose more through their own hooks than by their fields: Jackson's nodes turn longs into ints. Once one
     * has, its hooks are not tried again.
     */
    private volatile Strategy firstStrategy = Strategy.COMPACT;

    BinaryCodec(DeclaredType type, ValueSettings settings, TypeCheck typeCheck) {
        this.typeCheck = typeCheck;
        schema = Schema.forCache(type, settings);
    }

    @Override
    public String format() {
        return FORMAT;
    }

    @Override
    public byte[] encode(V value, int maxBytes) throws IOException {
        Strategy usual = firstStrategy;
        try {
            return encode(value, usual, maxBytes);
        } catch (UncacheableValueException first) {
            Class<?> hooks = first.lossyHooks();
            Strategy other = hooks == null ? Strategy.COMPACT : new Strategy(false, SerialHooks.originOf(hooks));
            Set<Strategy> others = new LinkedHashSet<>(List.of(other, Strategy.COMPACT, Strategy.SERIALIZED));
            others.remove(usual);
            for (Strategy strategy : others) {
                try {
                    byte[] bytes = encode(value, strategy, maxBytes);
                    firstStrategy = strategy.serializesAll() ? usual : strategy;
                    return bytes;
                } catch (UncacheableValueException also) {
                    // The first failure is the one that names the cause.
                }
            }
            throw first;
        }
    }

    private byte[] encode(Object value, Strategy strategy, int maxBytes) throws IOException {
        Encoder encoder = new Encoder(schema, strategy, maxBytes);
        byte[] bytes = BoundedCodec.withinLimits(maxBytes, () -> encoder.encode(value));
        if (encoder.needsReadBack || (encoder.doubtsConstructors && !encodesAlikeOnceRead(bytes, maxBytes))) {
            verify(value, bytes, strategy);
            encoder.noteVerified();
        }
        return bytes;
    }

    /** Shows that no record's constructor changes this value, in less time than a comparison of objects takes. */
    private boolean encodesAlikeOnceRead(byte[] bytes, int maxBytes) {
        Encoder again = new Encoder(schema, Strategy.COMPACT, maxBytes);
        again.doubtsConstructors = true;
        try {
            Object copy = Decoder.of(schema, bytes, false).readAll();
            return Arrays.equals(bytes, again.encode(copy)) && !again.needsReadBack;
        } catch (RuntimeException | StackOverflowError explainedByTheComparison) {
            return false;
        }
    }

    private void verify(Object value, byte[] bytes, Strategy strategy) {
        DeepEquals comparison = DeepEquals.forBinary();
        Difference difference;
        boolean wellTyped;
        try {
            Decoder decoder = Decoder.of(schema, bytes, false);
            Object copy = decoder.readAll();
            wellTyped = !decoder.mayBeIllTyped || typeCheck.matches(copy);
            difference = comparison.compare(value, copy);
        } catch (RuntimeException | StackOverflowError e) {
            String cause = e instanceof UndecodableValueException
                    ? e.getMessage()
                    : e.getClass().getName() + ".";
            throw new UncacheableValueException("The value cannot be read back from its own bytes. " + cause
                    + " If it has a cycle, base hashCode on an id. Otherwise copy its data into a record.");
        }
        // Without its hooks, a class cannot be trusted to have restored what the comparison passed over.
        if (difference != null || (strategy.ignoresHooksOf() != null && comparison.isDoubtful())) {
            String fix =
                    "Store a transient field, recompute it in readObject, or copy the data that is needed into a record.";
            throw UncacheableValueException.differs(difference, fix, null);
        }
        if (!wellTyped) {
            acceptsIllTyped = true;
        }
    }

    @Override
    public V decode(byte[] bytes) {
        return decode(bytes, false);
    }

    @SuppressWarnings("unchecked") // Every part was checked against its declared type.
    V decode(byte[] bytes, boolean trusted) {
        Decoder decoder = Decoder.of(schema, bytes, trusted);
        Object value = decoder.readAll();
        if (!trusted && decoder.mayBeIllTyped && !acceptsIllTyped && !typeCheck.matches(value)) {
            throw new UndecodableValueException("a part of it is not of its declared type");
        }
        return (V) value;
    }
}
