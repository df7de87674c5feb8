package dev.seawall.internal.codec.value;

import dev.seawall.Codec;
import dev.seawall.CodecException;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.TypeGraph;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** All that one cache does with its values: encoding, limits, compression and the fingerprint. Thread-safe. */
public final class ValueFormat<V> {
    static final int MAX_DEPTH = 500;

    private final Codec<V> codec;
    private final DeclaredType type;
    private final Class<?> valueClass;
    private final TypeCheck typeCheck;
    private final int maxBytes;
    private final int shape;
    private final Compression compression;
    private final Immutability immutability;
    private final DeepCopier deepCopier;

    private ValueFormat(DeclaredType type, @Nullable Codec<V> given, ValueSettings settings) {
        this.type = type;
        typeCheck = new TypeCheck(type);
        codec = given == null ? new BinaryCodec<>(type, settings, typeCheck) : given;
        String format = codec.format();
        if (format == null || format.isBlank()) {
            throw new IllegalArgumentException(codec.getClass().getName()
                    + ".format() returns no name. Return the format and its version, such as \"product/1\".");
        }
        valueClass = type.boxed();
        maxBytes = settings.maxBytes();
        shape = Fingerprints.of(TypeGraph.of(type, settings.allowedClasses()), format);
        compression = new Compression(settings.compressAbove(), maxBytes);
        immutability = new Immutability(maxBytes);
        deepCopier = new DeepCopier(immutability);
    }

    /** Returns the format for a type, with the default binary codec if {@code codec} is null. */
    public static <V> ValueFormat<V> of(Type type, @Nullable Codec<V> codec, ValueSettings settings) {
        return new ValueFormat<>(DeclaredType.of(type), codec, settings);
    }

    /** Throws {@link IllegalArgumentException} if the type declares a part that can never be stored. */
    public void checkType() {
        try {
            if (codec instanceof BinaryCodec<V> binary) {
                binary.schema.check();
            }
        } catch (UncacheableValueException e) {
            throw new IllegalArgumentException("Values of type " + type + " cannot be cached. " + e.getMessage(), e);
        }
    }

    /** Throws {@link CodecException} unless a value that a caller gives to the cache has its type arguments too. */
    public void checkTypeOf(V value) {
        if (!type.arguments().isEmpty() && !typeCheck.matches(value)) {
            throw new CodecException("The value is not a " + type + ". Look for an unchecked cast.");
        }
    }

    /** Returns a fingerprint of the codec and of the declared and listed types, which is the same on every JVM. */
    public int shape() {
        return shape;
    }

    /** Whether nothing in the value can change, so that callers may share it. */
    public boolean shareable(V value) {
        return immutability.isImmutable(value);
    }

    /** Returns the plain bytes of a value, or throws {@link UncacheableValueException}. */
    public byte[] encode(V value) {
        try {
            return codec instanceof BoundedCodec<V> bounded
                    ? bounded.encode(value, maxBytes)
                    : BoundedCodec.withinLimits(maxBytes, () -> encodeWithCustomCodec(value));
        } catch (Exception | LinkageError | StackOverflowError e) {
            // Only the class: a message may quote the value.
            throw UncacheableValueException.behind(e)
                    .orElseGet(() -> new UncacheableValueException(
                            "The codec " + codec.format() + " failed with "
                                    + e.getClass().getName()
                                    + ". Copy the data that is needed into a record, or use another codec.",
                            "codec"))
                    .within(value);
        }
    }

    private byte[] encodeWithCustomCodec(V value) throws IOException {
        byte[] plain = codec.encode(value);
        if (plain == null) {
            throw new UncacheableValueException(
                    "The codec " + codec.format() + " returned null. Return the value's bytes.");
        }
        // Local copies are made of these bytes, and a hit must neither fail nor put a map into a List<Order>.
        if (plain.length <= maxBytes && !comesBack(value, plain)) {
            throw new UncacheableValueException(
                    "The codec " + codec.format() + " does not read it back as a " + type + ". Use another codec.",
                    "codec");
        }
        return plain;
    }

    /** A loader may break the declared type arguments itself, as MyBatis does, and then its codec may too. */
    private boolean comesBack(V value, byte[] plain) {
        try {
            V copy = decode(plain, true);
            return type.arguments().isEmpty() || typeCheck.matches(copy) || !typeCheck.matches(value);
        } catch (UndecodableValueException e) {
            return false;
        }
    }

    /** Returns a new value from plain bytes, or throws {@link UndecodableValueException}. */
    public V decode(byte[] plain) {
        try {
            return decode(plain, false);
        } catch (OutOfMemoryError e) {
            // A library's readObject may allocate whatever length the bytes claim.
            if (!Envelope.wraps(plain)) {
                throw e;
            }
            throw new UndecodableValueException("it does not fit in the heap");
        }
    }

    /** Skips the checks and limits if the bytes are {@code trusted}, which is once they have been written or read here. */
    V decode(byte[] plain, boolean trusted) {
        V value;
        try {
            value = codec instanceof BinaryCodec<V> binary ? binary.decode(plain, trusted) : codec.decode(plain);
        } catch (Exception | LinkageError | StackOverflowError | AssertionError | InternalError e) {
            throw UndecodableValueException.of(e, "the codec " + codec.format());
        }
        if (!valueClass.isInstance(value)) {
            throw new UndecodableValueException("it is not a " + valueClass.getTypeName());
        }
        return value;
    }

    /** Returns a source of new values, for bytes that this format has written or read. */
    public Copier<V> copierOf(byte[] plain) {
        return new Copier<>(this, plain);
    }

    @Nullable
    Template templateOf(byte[] plain) {
        try {
            Template template = codec instanceof BinaryCodec ? deepCopier.templateOf(decode(plain, true), plain) : null;
            // A record's constructor may have put anything into the value, so no caller gets the first copy.
            return template != null && template.copy() != null ? template : null;
        } catch (RuntimeException | LinkageError | StackOverflowError decodingWillTell) {
            return null;
        }
    }

    /** Returns whether a reader would get the same data from either, once it had been stored. Throws if that cannot be told. */
    public boolean holdSameData(V one, V other) {
        byte[] first = encode(one);
        byte[] second = encode(other);
        return Arrays.equals(first, second) || DeepEquals.holdSameData(decode(first, true), decode(second, true));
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
