package dev.seawall.internal.codec.value;

import static java.util.stream.Collectors.joining;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import dev.seawall.CodecException;
import dev.seawall.UncacheableValue;
import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import java.lang.reflect.Type;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a value that must outlive a change of its class, where a cache would just miss. They are the signature
 * of its type, and then the binary format with names in place of positions. Thread-safe.
 */
public final class DurableFormat<V> {
    private static final int MAX_BYTES = 8 << 20;

    private final DeclaredType type;
    private final String signature;
    private final Schema schema;

    /** A value, and a field of its stored form that its class does not have, if there is one. */
    public record Decoded<V>(V value, @Nullable String unknownField) {}

    /** Throws {@link IllegalArgumentException} if the type cannot be encoded. */
    public DurableFormat(Type declared) {
        DeclaredType given = DeclaredType.of(declared);
        type = given.raw().isPrimitive() ? DeclaredType.of(given.boxed()) : given;
        signature = signatureOf(type);
        try {
            schema = Schema.durable(type, new ValueSettings(MAX_BYTES, MAX_BYTES, Set.of(), Set.of()));
            schema.check();
        } catch (UncacheableValueException e) {
            throw new IllegalArgumentException(
                    "An atomic value is made of records, plain classes, sealed types and the JDK's value types, and "
                            + type + " is not. " + e.getMessage(),
                    e);
        }
    }

    /** Leaves out the names of the application's classes, which may be renamed. */
    static String signatureOf(DeclaredType type) {
        Class<?> raw = type.raw();
        if (raw.isArray()) {
            return signatureOf(type.component()) + "[]";
        }
        if (!Classes.isJdk(raw)) {
            return raw.isEnum() ? "enum" : "object";
        }
        return type.arguments().isEmpty()
                ? raw.getSimpleName()
                : type.arguments().stream()
                        .map(DurableFormat::signatureOf)
                        .collect(joining(",", raw.getSimpleName() + "<", ">"));
    }

    /** Throws {@link CodecException} if the value cannot be written, or would not come back the same. */
    public byte[] encode(V value) {
        Encoder encoder = new Encoder(schema, Encoder.Strategy.COMPACT, MAX_BYTES);
        try {
            encoder.output.writeString(signature);
            byte[] bytes = encoder.encode(value);
            DeepEquals.Difference difference =
                    DeepEquals.forData().compare(value, decode(bytes).value());
            if (difference != null) {
                throw UncacheableValueException.differs(
                        difference, "Make its constructor keep a value that it has made before.", null);
            }
            return bytes;
        } catch (UncacheableValueException e) {
            UncacheableValue why = e.within(value).report();
            throw new CodecException(
                    "The " + type + " cannot be an atomic value, because of " + why.path() + ". " + why.reason());
        } catch (KryoBufferOverflowException | StackOverflowError e) {
            throw new CodecException(
                    "The " + type + " is larger than 8 MiB, or nested too deeply. Store less in one atomic value.", e);
        } catch (UndecodableValueException e) {
            throw new CodecException("The " + type + " could not be read again. " + e.getMessage());
        }
    }

    /** Returns a new value, or throws {@link UndecodableValueException}. */
    @SuppressWarnings("unchecked") // Every part is checked against its declared type.
    public Decoded<V> decode(byte[] bytes) {
        Decoder decoder = Decoder.of(schema, bytes, false);
        try {
            if (!signature.equals(decoder.input.readString())) {
                throw new UndecodableValueException("it was stored as another type than " + type);
            }
            return new Decoded<>((V) decoder.readAll(), decoder.skipped);
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            throw UndecodableValueException.of(e, "reading it");
        }
    }
}
