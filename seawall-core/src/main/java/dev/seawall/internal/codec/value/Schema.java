package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.DeclaredType;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** The slots and layouts of one cache or one atomic value. */
final class Schema {
    final AllowList allowList;
    private final ValueSettings settings;
    final boolean durable;
    private final Map<DeclaredType, Slot> slots = new ConcurrentHashMap<>();
    private final Map<Class<?>, Boolean> compact = new ConcurrentHashMap<>();
    final Slot root;
    final Slot anything;

    private Schema(DeclaredType type, ValueSettings settings, boolean durable) {
        this.settings = settings;
        this.durable = durable;
        allowList = new AllowList(type, settings, durable);
        root = slot(type.raw().isPrimitive() ? DeclaredType.of(type.boxed()) : type);
        anything = slot(DeclaredType.of(Object.class));
    }

    static Schema forCache(DeclaredType type, ValueSettings settings) {
        return new Schema(type, settings, false);
    }

    /**
     * Returns a schema whose bytes every release can read, also after the classes have changed. Fields, enum constants and
     * sealed members go by name, and nothing is learned or serialized.
     */
    static Schema durable(DeclaredType type, ValueSettings settings) {
        return new Schema(type, settings, true);
    }

    Slot slot(DeclaredType type) {
        return slots.computeIfAbsent(type, key -> new Slot(this, key));
    }

    /** Whether only its own serialization can reproduce an instance of a class that is no scalar and no container. */
    boolean isSerialized(Class<?> type) {
        return !durable
                && Serializable.class.isAssignableFrom(type)
                && !type.isEnum()
                && !type.isArray()
                && (SerialHooks.any(type) || Classes.whyOpaque(type).isPresent());
    }

    /**
     * Whether a serializable object inside a serialized part goes back to the compact format. A collection does not, because
     * its own parts often refer to it, and the stream cannot refer to what it has not finished.
     */
    boolean staysCompact(Class<?> type) {
        return compact.computeIfAbsent(
                type,
                first -> Elements.isCollectionOrMap(type)
                        ? CollectionClasses.isView(type)
                        : !Classes.isJdk(type)
                                && !Enum.class.isAssignableFrom(type)
                                && !type.isArray()
                                && !isSerialized(type));
    }

    /** Returns the layout of an enum, an array, a record or a plain class. */
    Layout layout(DeclaredType type) {
        Class<?> raw = type.raw();
        if (raw.isEnum()) {
            return new EnumLayout(raw, durable);
        }
        if (raw.isArray()) {
            return new ArrayLayout(raw.componentType(), slot(type.component()));
        }
        UnsafeClasses.checkWritableByFields(raw);
        if (durable) {
            return new FieldNameLayout(type, this);
        }
        return raw.isRecord() ? new RecordLayout(type, this) : new ObjectLayout(type, this);
    }

    /** Throws {@link UncacheableValueException} if a part that is declared or listed can never be written. */
    void check() {
        if (root.type.raw() == Void.class) {
            throw new UncacheableValueException("It has no instances. Declare the type that the loader returns.");
        }
        Queue<Slot> pending = new ArrayDeque<>(List.of(root));
        settings.allowedClasses().forEach(allowed -> pending.add(slot(DeclaredType.of(allowed))));
        Set<Slot> checked = new HashSet<>();
        while (!pending.isEmpty()) {
            Slot slot = pending.remove();
            Class<?> type = slot.type.boxed();
            // What a serializable class holds is judged with each value, since the field at fault may always be null.
            boolean judgedLater = !durable
                    && Serializable.class.isAssignableFrom(type)
                    && !type.isArray()
                    && !(Classes.isJdk(type) && Elements.isCollectionOrMap(type));
            if (!judgedLater && checked.add(slot)) {
                List<Layout> layouts = slot.declaredLayouts();
                if (layouts.isEmpty()) {
                    checkFillable(type);
                }
                layouts.forEach(layout -> pending.addAll(layout.slots()));
            }
        }
    }

    private void checkFillable(Class<?> type) {
        if (type == Void.class || Scalar.anyIsA(type) || allowList.mayHaveSubclassOf(type)) {
            return;
        }
        if (!durable && mayHoldData(type)) {
            return;
        }
        throw Classes.isJdk(type)
                ? UncacheableValueException.unencodable(type, "it is not one of the supported JDK types")
                : new UncacheableValueException(
                        type.getName() + " is abstract, and none of its subclasses is known. Seal it.");
    }

    /** Streams, connections, futures and functions are the JDK's open types that do not. */
    private static boolean mayHoldData(Class<?> type) {
        if (!Classes.isJdk(type) || type == Record.class || Elements.isCollectionOrMap(type)) {
            return true;
        }
        return type.isInterface()
                && !type.isAnnotationPresent(FunctionalInterface.class)
                && Stream.of(AutoCloseable.class, Iterator.class, Future.class, CompletionStage.class)
                        .noneMatch(running -> running.isAssignableFrom(type));
    }
}
