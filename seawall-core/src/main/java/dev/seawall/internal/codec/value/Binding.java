package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How the instances of one class are written in one slot. */
final class Binding {
    private final int tag;
    private final Layout layout;
    private final AllowList.@Nullable Name name;
    private final boolean mayBeConstant;
    private final boolean isImmutable;

    /** Whether one instance that comes back the same shows that all do. */
    private final boolean isUniform;

    private volatile boolean proven;

    Binding(Class<?> actual, int tag, Layout layout, AllowList.@Nullable Name name, boolean durable) {
        this.tag = tag;
        this.layout = layout;
        this.name = name;
        boolean byFields = layout instanceof ObjectLayout || layout instanceof RecordLayout;
        mayBeConstant = !durable && Constants.mayExistOf(actual);
        isImmutable = Immutability.isScalar(actual)
                || Container.isImmutable(actual)
                || actual == Optional.class
                || layout instanceof RecordLayout;
        isUniform = byFields
                ? !SerialHooks.any(actual)
                        && Classes.properties(actual).stream().noneMatch(Property::isTransient)
                : tag != Tags.SERIALIZED && !isFlattened(actual);
        proven = isUniform && !byFields;
    }

    private static boolean isFlattened(Class<?> actual) {
        return Elements.isCollectionOrMap(actual)
                && !(Classes.isJdk(actual) && Serializable.class.isAssignableFrom(actual));
    }

    int tag() {
        return tag;
    }

    Layout layout() {
        return layout;
    }

    AllowList.@Nullable Name name() {
        return name;
    }

    boolean mayBeConstant() {
        return mayBeConstant;
    }

    /** Whether an instance cannot change, unless what it holds does. */
    boolean isImmutable() {
        return isImmutable;
    }

    boolean isProven() {
        return proven;
    }

    void noteProven() {
        proven = isUniform;
    }
}
