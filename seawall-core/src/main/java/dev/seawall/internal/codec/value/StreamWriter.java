package dev.seawall.internal.codec.value;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import com.esotericsoftware.kryo.io.Output;
import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * JDK serialization, for the parts of one value that have their own way of being written. The records and plain objects
 * inside them go back to the compact format, where they are smaller and need not be {@link Serializable}.
 */
final class StreamWriter extends ObjectOutputStream {
    private final Encoder encoder;
    private final Schema schema;
    private final Output bytes;
    private final Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    private @Nullable Object current;

    StreamWriter(Encoder encoder, Schema schema, Output bytes) throws IOException {
        super(bytes);
        this.encoder = encoder;
        this.schema = schema;
        this.bytes = bytes;
        enableReplaceObject(true);
    }

    void writePart(Object part) {
        try {
            writeObject(part);
        } catch (KryoBufferOverflowException tooLarge) {
            throw tooLarge;
        } catch (IOException | RuntimeException failure) {
            throw UncacheableValueException.behind(failure)
                    .orElseGet(() -> UncacheableValueException.unencodable(
                            part.getClass(),
                            "its serialization failed with "
                                    + failure.getClass().getName()))
                    .at(part);
        }
    }

    void writeCompact(Object part) {
        encoder.write(schema.anything, part);
    }

    /** Whether the object lies in the stream, where another part must refer to it if the two are to share it. */
    boolean hasWritten(Object object) {
        return written.contains(object);
    }

    byte[] finish() {
        try {
            flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toBytes();
    }

    @Override
    protected Object replaceObject(Object object) {
        current = object;
        if (!(object instanceof Serializable)
                || encoder.hasWritten(object)
                || HibernateObjects.isLazy(object.getClass())
                || (!encoder.strategy.serializesAll() && schema.staysCompact(object.getClass()))) {
            return new CompactPart(object);
        }
        checkCaptured(object);
        if (!Scalar.isImmutable(object.getClass())) {
            written.add(object);
        }
        return object;
    }

    /** An inner class would otherwise take along whatever created it, such as a service with its passwords. */
    private void checkCaptured(Object object) {
        for (Property field : Classes.readable(object.getClass())) {
            Object captured = field.field().isSynthetic() && !field.isTransient() ? field.get(object) : null;
            if (captured != null && !(captured instanceof Serializable) && !encoder.hasWritten(captured)) {
                throw UncacheableValueException.unencodable(object.getClass(), "it is an inner class, and not static")
                        .at(object);
            }
        }
    }

    /** Only a name and a fingerprint: the reader takes the fields from its own class, so the bytes cannot lie. */
    @Override
    protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
        Class<?> type = descriptor.forClass();
        if (type == CompactPart.class) {
            writeUTF("");
            return;
        }
        admit(type);
        writeUTF(type.getTypeName());
        writeInt(Fingerprints.ofSerialForm(type));
    }

    @Override
    protected void annotateProxyClass(Class<?> type) {
        admit(type);
    }

    private void admit(Class<?> type) {
        try {
            schema.allowList.learn(type);
        } catch (UncacheableValueException refused) {
            throw type.isInstance(current) ? refused.at(Objects.requireNonNull(current)) : refused;
        }
    }
}
