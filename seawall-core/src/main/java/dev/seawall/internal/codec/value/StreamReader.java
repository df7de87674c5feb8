package dev.seawall.internal.codec.value;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link StreamWriter} wrote, from bytes that may be anything. It creates only allowed classes. */
final class StreamReader extends ObjectInputStream {
    private final Decoder decoder;
    private final Schema schema;
    private final @Nullable StreamLimits limits;

    /** A class's superclasses follow it in the stream, and need no permission of their own. */
    private final Map<String, Class<?>> superclasses = new HashMap<>();

    /** It may be half built, and a map that is iterated then may keep a view of what it held at the time. */
    private @Nullable Object referenced;

    /** Takes no limits for bytes that this node has written or read before. */
    StreamReader(Decoder decoder, Schema schema, InputStream bytes, @Nullable StreamLimits limits) throws IOException {
        super(bytes);
        this.decoder = decoder;
        this.schema = schema;
        this.limits = limits;
        if (limits != null) {
            // The JVM's own filter holds too, if the application has set one.
            setObjectInputFilter(ObjectInputFilter.merge(limits, getObjectInputFilter()));
            enableResolveObject(true);
        }
    }

    @SuppressWarnings("BanSerializableRead")
    Object readPart() {
        try {
            return Objects.requireNonNull(readObject());
        } catch (IOException | ClassNotFoundException e) {
            throw new UndecodableValueException(
                    "a serialized part of it failed with " + e.getClass().getName());
        }
    }

    Object readCompact() {
        boolean isReference = decoder.input.getBuffer()[decoder.input.position()] == Tags.REFERENCE;
        Object part = Objects.requireNonNull(decoder.read(schema.anything));
        referenced = isReference ? part : null;
        return part;
    }

    @Override
    protected ObjectStreamClass readClassDescriptor() throws IOException {
        String name = readUTF();
        if (name.isEmpty()) {
            return ObjectStreamClass.lookup(CompactPart.class);
        }
        Class<?> type = superclasses.get(name);
        if (type == null) {
            type = schema.allowList.serializedClassOf(name);
        }
        if (readInt() != Fingerprints.ofSerialForm(type)) {
            throw new UndecodableValueException("it holds another version of " + type.getTypeName());
        }
        Class<?> parent = type.getSuperclass();
        if (parent != null) {
            superclasses.put(parent.getName(), parent);
        }
        return ObjectStreamClass.lookupAny(type);
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass descriptor) {
        return descriptor.forClass();
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) {
        throw new UndecodableValueException("it names a dynamic proxy, which is not allowed");
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected @Nullable Object resolveObject(@Nullable Object object) {
        if (limits != null && object != null && object != referenced) {
            limits.weigh(object);
        }
        return object;
    }
}
