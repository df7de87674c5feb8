package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a person where in a value a part lies. Keys and indexes are left out, because they are data. */
final class FieldPaths {
    private static final int MAX_PARTS = 100_000;

    private record Step(
            Object object, String name, @Nullable Step previous) {}

    private final Queue<Step> pending = new ArrayDeque<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    private FieldPaths() {}

    /** Returns the shortest path, such as {@code Order.lines[].product}, or the value's class if there is none. */
    static String from(Object value, @Nullable Object part) {
        String name = value.getClass().getTypeName();
        String root = name.substring(name.lastIndexOf('.') + 1);
        try {
            return part == null ? root : root + new FieldPaths().search(value, part);
        } catch (RuntimeException | LinkageError unreadable) {
            return root;
        }
    }

    private String search(Object value, Object part) {
        visit(value, "", null);
        while (!pending.isEmpty()) {
            Step step = pending.remove();
            Object object = step.object();
            // Serialization shows a lambda only by what it has put in its place.
            if (object == part
                    || (part instanceof SerializedLambda && object.getClass().isHidden())) {
                Deque<String> names = new ArrayDeque<>();
                for (Step each = step; each != null; each = each.previous()) {
                    names.push(each.name());
                }
                return String.join("", names);
            }
            visitPartsOf(step);
        }
        return "";
    }

    private void visitPartsOf(Step step) {
        Object object = step.object();
        if (HibernateObjects.isLazy(object.getClass())) {
            visit(HibernateObjects.ifLoaded(object), "", step);
            return;
        }
        if (Scalar.tagOf(object.getClass()) >= 0) {
            return;
        }
        Elements.of(object).limit(MAX_PARTS).forEach(element -> visit(element, "[]", step));
        if (Elements.comparatorOf(object) != null) {
            visit(Elements.comparatorOf(object), ".comparator", step);
        }
        for (Property field : Classes.readable(object.getClass())) {
            visit(field.get(object), "." + field.name(), step);
        }
    }

    private void visit(@Nullable Object object, String name, @Nullable Step previous) {
        if (object != null && seen.size() < MAX_PARTS && seen.add(object)) {
            pending.add(new Step(object, name, previous));
        }
    }
}
