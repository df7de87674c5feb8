package dev.seawall.internal.codec.value;

/** A part that is left to its own serialization. It takes no room here: it is the next object of the value's stream. */
record SerializedLayout(Class<?> declared) implements Layout {
    @Override
    public void write(Encoder encoder, Object value) {
        encoder.stream().writePart(value);
    }

    @Override
    public Object read(Decoder decoder) {
        return declared.cast(decoder.stream().readPart());
    }
}
