package dev.seawall.internal.value;

import dev.seawall.CodecException;
import dev.seawall.internal.type.Classes;
import dev.seawall.internal.type.DeclaredType;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The slots and layouts of one cache. Nothing about a class is kept statically, so class loaders can come and go. */
final class Schema {
    private final AllowList allowList;
    private final Map<DeclaredType, Slot> slots = new ConcurrentHashMap<>();
    private final boolean byName;

    private Schema(AllowList allowList, boolean byName) {
        this.allowList = allowList;
        this.byName = byName;
    }

    /** Returns the slot of the whole value, or throws {@link CodecException} if a part of it can never be written. */
    static Slot rootOf(DeclaredType type, ValueSettings settings) {
        return rootOf(type, settings, false);
    }

    /** With {@code byName}, fields, enum constants and sealed members go by name, so that classes can change. */
    static Slot rootOf(DeclaredType type, ValueSettings settings, boolean byName) {
        if (type.boxed() == Void.class) {
            throw new CodecException("It has no instances. Declare the type that the loader returns.");
        }
        Schema schema = new Schema(new AllowList(type, settings, !byName), byName);
        Slot root = schema.slot(type.raw().isPrimitive() ? DeclaredType.of(type.boxed()) : type);
        Set<Slot> checked = new HashSet<>();
        schema.check(root, checked);
        for (Class<?> allowed : settings.allowedClasses()) {
            schema.check(schema.slot(DeclaredType.of(allowed)), checked);
        }
        return root;
    }

    AllowList allowList() {
        return allowList;
    }

    boolean isByName() {
        return byName;
    }

    Slot slot(DeclaredType type) {
        return slots.computeIfAbsent(type, key -> new Slot(this, key));
    }

    /** Returns the layout of an enum, an array, a record or a plain class. */
    Layout layout(DeclaredType type) {
        Class<?> raw = type.raw();
        if (raw.isEnum()) {
            return byName ? new EnumNameLayout(raw) : new EnumLayout(raw);
        }
        if (raw.isArray()) {
            return new ArrayLayout(raw.componentType(), slot(type.component()));
        }
        Classes.whyOpaque(raw).or(() -> ObjectLayout.whyIncomplete(raw)).ifPresent(reason -> {
            throw unencodable(raw, reason);
        });
        if (byName) {
            return new FieldNameLayout(type, this);
        }
        return raw.isRecord() ? new RecordLayout(type, this) : new ObjectLayout(type, this);
    }

    static CodecException unencodable(Class<?> type, String reason) {
        return new CodecException(type.getTypeName() + " cannot be encoded: " + reason
                + ". Copy its data into a record, mark the field that holds it transient, or set a codec(Codec).");
    }

    private void check(Slot root, Set<Slot> checked) {
        Queue<Slot> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Slot slot = pending.remove();
            if (checked.add(slot)) {
                List<Layout> layouts = slot.declaredLayouts();
                if (layouts.isEmpty()) {
                    checkFillable(slot.type().boxed());
                }
                layouts.forEach(layout -> pending.addAll(layout.slots()));
            }
        }
    }

    private void checkFillable(Class<?> type) {
        if (type == Void.class || Scalar.anyIsA(type) || allowList.mayHaveSubclassOf(type)) {
            return;
        }
        if (Classes.isJdk(type)) {
            throw unencodable(type, "it is not one of the supported JDK types");
        }
        throw new CodecException(type.getName() + " is abstract, and none of its subclasses is known. Seal it, or name"
                + " them with allowTypes(Class...) or allowPackages(String...).");
    }
}
