package dev.seawall.internal.value;

import dev.seawall.Codec;
import dev.seawall.CodecException;
import dev.seawall.internal.type.DeclaredType;
import dev.seawall.internal.type.TypeGraph;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that one cache does with its values: encoding, limits, compression and the fingerprint. Thread-safe. */
public final class ValueFormat<V> {
    static final int MAX_DEPTH = 500;

    private final Codec<V> codec;
    private final Class<?> valueClass;
    private final int maxBytes;
    private final int shape;
    private final Compression compression;
    private final Immutability immutability;
    private final Stencils stencils;

    private ValueFormat(DeclaredType type, Codec<V> codec, ValueSettings settings) {
        String format = codec.format();
        if (format == null || format.isBlank()) {
            throw new IllegalArgumentException(codec.getClass().getName()
                    + ".format() returns no name. Return the format and its version, such as \"product/1\".");
        }
        this.codec = codec;
        valueClass = type.boxed();
        maxBytes = settings.maxBytes();
        shape = TypeGraph.of(type, settings.allowedClasses()).fingerprint(format);
        compression = new Compression(settings.compressAbove(), maxBytes);
        immutability = new Immutability(type, maxBytes);
        stencils = new Stencils(immutability);
    }

    /**
     * Returns the format for a type, with the default binary codec if {@code codec} is null.
     *
     * @throws IllegalArgumentException if the type cannot be encoded
     */
    public static <V> ValueFormat<V> of(Type type, @Nullable Codec<V> codec, ValueSettings settings) {
        DeclaredType declared = DeclaredType.of(type);
        return new ValueFormat<>(declared, codec == null ? new BinaryCodec<>(declared, settings) : codec, settings);
    }

    /** Returns a fingerprint of the codec and of the declared and listed types, which is the same on every JVM. */
    public int shape() {
        return shape;
    }

    /** Whether nothing in the value can change, so that callers may share it. */
    public boolean shareable(V value) {
        return immutability.holdsFor(value);
    }

    /**
     * Returns the plain bytes of a value.
     *
     * @throws UncacheableValueException if it is too large, too deep, or not fully loaded
     * @throws CodecException if it holds a class that is not allowed or cannot be encoded
     */
    public byte[] encode(V value) {
        byte[] plain;
        try {
            plain = codec instanceof BoundedCodec<V> bounded ? bounded.encode(value, maxBytes) : codec.encode(value);
        } catch (UncacheableValueException | CodecException e) {
            throw e;
        } catch (StackOverflowError e) {
            throw UncacheableValueException.tooDeep();
        } catch (IOException | RuntimeException e) {
            throw new CodecException(
                    "The codec " + codec.format() + " failed on a " + valueClass.getTypeName() + " with "
                            + e.getClass().getName() + ". See the cause, or set another codec(Codec).",
                    e);
        }
        if (plain == null) {
            throw new CodecException("The codec " + codec.format() + " returned null. Return the value's bytes.");
        }
        if (plain.length > maxBytes) {
            throw UncacheableValueException.tooLarge(maxBytes);
        }
        return plain;
    }

    /** Returns a new value from plain bytes, or throws {@link UndecodableValueException}. */
    public V decode(byte[] plain) {
        V value;
        try {
            value = codec.decode(plain);
        } catch (UndecodableValueException e) {
            throw e;
        } catch (Exception | LinkageError | StackOverflowError e) {
            // Decoding runs the application's constructors and hashCode methods on data that may be anything.
            throw new UndecodableValueException("the codec " + codec.format() + " failed with "
                    + e.getClass().getName());
        }
        if (!valueClass.isInstance(value)) {
            throw new UndecodableValueException("it is not a " + valueClass.getTypeName());
        }
        return value;
    }

    /** Returns the quickest way to get what {@link #decode} gives for these bytes, again and again. It throws as that does. */
    @SuppressWarnings("unchecked") // A stencil copies the value that it was made from.
    public Supplier<V> copierOf(byte[] plain) {
        Optional<Supplier<Object>> stencil =
                codec instanceof BinaryCodec ? stencils.of(decode(plain), plain.length) : Optional.empty();
        return stencil.map(copies -> (Supplier<V>) copies).orElse(() -> decode(plain));
    }

    /** Returns what is stored in Redis for these plain bytes, which is never empty. */
    public byte[] pack(byte[] plain) {
        return compression.pack(plain);
    }

    /** Returns the plain bytes of a stored value, or throws {@link UndecodableValueException}. */
    public byte[] unpack(byte[] stored, int offset, int length) {
        return compression.unpack(stored, offset, length);
    }
}
