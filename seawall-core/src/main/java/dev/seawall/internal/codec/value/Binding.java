package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import java.io.Serializable;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * How the instances of one class are written in one slot.
 *
 * @param name set if the tag does not tell the class
 * @param isImmutable whether an instance cannot change, unless what it holds does
 * @param isUniform whether one instance that comes back the same shows that all do
 * @param isVerified set once instances need not be read back
 */
record Binding(
        Class<?> type,
        int tag,
        Layout layout,
        AllowList.@Nullable Name name,
        boolean mayBeConstant,
        boolean isImmutable,
        boolean isUniform,
        AtomicBoolean isVerified) {

    static Binding of(Class<?> type, int tag, Layout layout, AllowList.@Nullable Name name, boolean durable) {
        boolean isRecord = layout instanceof RecordLayout;
        boolean byFields = isRecord || layout instanceof ObjectLayout;
        boolean isImmutable =
                isRecord || Scalar.isImmutable(type) || Container.isImmutable(type) || type == Optional.class;
        boolean isFlattened =
                Elements.isCollectionOrMap(type) && !(Classes.isJdk(type) && Serializable.class.isAssignableFrom(type));
        boolean isUniform = byFields
                ? !SerialHooks.any(type) && !Classes.hasTransientFields(type)
                : tag != Tags.SERIALIZED && !isFlattened;
        AtomicBoolean isVerified = new AtomicBoolean(isUniform && !byFields);
        return new Binding(
                type, tag, layout, name, !durable && Constants.mayExistOf(type), isImmutable, isUniform, isVerified);
    }
}
