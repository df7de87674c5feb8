package dev.seawall.internal.codec.value;

import java.util.List;

/** An enum constant, by its ordinal, since the fingerprint covers the names and their order. An atomic value has its name. */
record EnumLayout(Class<?> type, List<Enum<?>> constants, boolean byName) implements Layout {
    EnumLayout(Class<?> type, boolean byName) {
        this(type, List.of((Enum<?>[]) type.getEnumConstants()), byName);
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public void write(Encoder encoder, Object value) {
        if (byName) {
            encoder.output.writeString(((Enum<?>) value).name());
        } else {
            encoder.output.writeVarInt(((Enum<?>) value).ordinal(), true);
        }
    }

    @Override
    public Object read(Decoder decoder) {
        if (!byName) {
            return constants.get(decoder.input.readVarInt(true));
        }
        String name = decoder.input.readString();
        return constants.stream()
                .filter(constant -> constant.name().equals(name))
                .findFirst()
                .orElseThrow(() ->
                        new UndecodableValueException("it holds a constant that " + type.getName() + " does not have"));
    }
}
