package dev.seawall.spring.internal.cache;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;

/**
 * Gets the arguments out of a {@link SimpleKey}. It has no accessor, and its {@code toString} prints ("a, b", "c") as it does
 * ("a", "b, c"). But it is serializable, and the first array in its serial form holds the arguments.
 */
final class SimpleKeys {
    private SimpleKeys() {}

    /** Returns the key's own array, which must not be changed. */
    static @Nullable Object[] argumentsOf(SimpleKey key) {
        try {
            return new ArgumentCapture(key).capture();
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "The arguments of a " + key.getClass().getName() + " cannot be read. Use a plain SimpleKey.", e);
        }
    }

    /** Serializes the key to nowhere, with null in place of each object that it holds. So these need not be serializable. */
    private static final class ArgumentCapture extends ObjectOutputStream {
        private final SimpleKey key;
        private @Nullable Object @Nullable [] arguments;

        ArgumentCapture(SimpleKey key) throws IOException {
            super(OutputStream.nullOutputStream());
            this.key = key;
            enableReplaceObject(true);
        }

        @Nullable
        Object[] capture() throws IOException {
            writeObject(key);
            if (arguments == null) {
                throw new IOException("Its serial form has no array");
            }
            return arguments;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        protected @Nullable Object replaceObject(Object written) {
            if (arguments == null && written instanceof Object[] array) {
                arguments = array;
            }
            return written == key ? key : null;
        }

        /** Nobody reads the stream, and this would take most of the time. */
        @Override
        protected void writeClassDescriptor(ObjectStreamClass descriptor) {}
    }
}
