package dev.seawall.internal.codec.value;

import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;

/** Stands in a value's stream for an object that lies in its compact bytes. Both are read in the order of writing. */
final class CompactPart implements Serializable {
    private static final long serialVersionUID = 1L;

    private transient Object part;

    CompactPart(Object part) {
        this.part = part;
    }

    private void writeObject(ObjectOutputStream out) {
        ((StreamWriter) out).writeCompact(part);
    }

    private void readObject(ObjectInputStream in) {
        part = ((StreamReader) in).readCompact();
    }

    private Object readResolve() {
        return part;
    }
}
