package dev.seawall.internal.codec.value;

import dev.seawall.TypeToken;
import java.lang.reflect.Type;
import java.util.Set;

/** Builds formats, and sends values through them as a cache does. */
final class Formats {
    private Formats() {}

    static <V> ValueFormat<V> of(Class<V> type) {
        return allowing(type);
    }

    static <V> ValueFormat<V> of(TypeToken<V> type) {
        return allowing(type.type());
    }

    static <V> ValueFormat<V> allowing(Type type, Class<?>... allowed) {
        ValueFormat<V> format = ValueFormat.of(type, null, new ValueSettings(8 << 20, 1024, Set.of(allowed), Set.of()));
        format.checkType();
        return format;
    }

    static <V> ValueFormat<V> allowingPackage(Type type, String name) {
        return ValueFormat.of(type, null, new ValueSettings(8 << 20, 1024, Set.of(), Set.of(name)));
    }

    static ValueSettings limitedTo(int maxBytes) {
        return new ValueSettings(maxBytes, 1024, Set.of(), Set.of());
    }

    static <V> byte[] store(ValueFormat<V> format, V value) {
        return format.pack(format.encode(value));
    }

    static <V> V load(ValueFormat<V> format, byte[] stored) {
        return format.decode(format.unpack(stored, 0, stored.length));
    }

    static <V> V roundTrip(ValueFormat<V> format, V value) {
        // Through the copier, so that every round trip tests templates too.
        byte[] stored = store(format, value);
        load(format, stored);
        Copier<V> copier = format.copierOf(format.unpack(stored, 0, stored.length));
        copier.makeTemplate(Long.MAX_VALUE);
        return copier.get();
    }
}
