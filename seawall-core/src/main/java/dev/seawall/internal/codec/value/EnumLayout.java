package dev.seawall.internal.codec.value;

/** An enum constant, by its ordinal. The fingerprint covers the names and their order. */
final class EnumLayout implements Layout {
    private final Object[] constants;

    EnumLayout(Class<?> type) {
        constants = type.getEnumConstants();
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public void write(Encoder encoder, Object value) {
        encoder.output().writeVarInt(((Enum<?>) value).ordinal(), true);
    }

    @Override
    public Object read(Decoder decoder) {
        return constants[decoder.input().readVarInt(true)];
    }
}
