package dev.seawall.internal.codec.value;

import java.util.HashMap;
import java.util.Map;

/** An enum constant, by its name. */
final class EnumNameLayout implements Layout {
    private final Class<?> type;
    private final Map<String, Object> constants = new HashMap<>();

    EnumNameLayout(Class<?> type) {
        this.type = type;
        for (Object constant : type.getEnumConstants()) {
            constants.put(((Enum<?>) constant).name(), constant);
        }
    }

    @Override
    public void write(Encoder encoder, Object value) {
        encoder.output().writeString(((Enum<?>) value).name());
    }

    @Override
    public Object read(Decoder decoder) {
        Object constant = constants.get(decoder.input().readString());
        if (constant == null) {
            throw new UndecodableValueException("it holds a constant that " + type.getName() + " does not have");
        }
        return constant;
    }
}
