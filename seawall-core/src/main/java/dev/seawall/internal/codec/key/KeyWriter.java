package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.value.Elements;
import dev.seawall.internal.codec.value.HibernateObjects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes one key in this grammar. Given the declared type a text has one reading, so distinct keys never collide.
 *
 * <pre>
 * part = "~" | [class "="] (atom | "''" | "(" parts ")" | "[" parts "]")
 * </pre>
 *
 * The class is left out if it is the declared one, or if the part is a string or a list.
 */
final class KeyWriter {
    static final String SYNTAX = ",()[]='~";
    static final int MAX_DEPTH = 32;
    static final int MAX_PARTS = 1_000_000;

    private final StringBuilder text = new StringBuilder(128);
    private int depth;
    private int parts;

    private KeyWriter() {}

    static String write(KeySlot root, Object key) {
        KeySlot.Form form = root.formOf(key);
        if (form.kind() == KeySlot.Kind.HIBERNATE_PROXY) {
            return write(root, HibernateObjects.unproxied(key));
        }
        // With nothing to tell it from, the outermost part needs no syntax.
        if (form.isOnlyClass() && form.kind() == KeySlot.Kind.ATOM) {
            return Atoms.escape(Atoms.text(key), "");
        }
        KeyWriter writer = new KeyWriter();
        writer.part(root, key);
        int margin = form.isOnlyClass() && form.kind() == KeySlot.Kind.FIELDS ? 1 : 0;
        return writer.text.substring(margin, writer.text.length() - margin);
    }

    private void part(KeySlot slot, @Nullable Object value) {

        if (++parts > MAX_PARTS || depth == MAX_DEPTH) {
            throw new IllegalArgumentException("The key has more than " + MAX_PARTS + " parts or " + MAX_DEPTH
                    + " levels, or contains itself. Use an id as the key.");
        }
        if (value == null) {
            text.append('~');
            return;
        }
        KeySlot.Form form = slot.formOf(value);
        if (form.kind() == KeySlot.Kind.HIBERNATE_PROXY) {
            part(slot, HibernateObjects.unproxied(value));
        } else {
            text.append(form.prefix());
            depth++;
            body(form, value);
            depth--;
        }
    }

    private void body(KeySlot.Form form, Object value) {
        List<KeySlot> slots = form.slots();
        switch (form.kind()) {
            case ATOM -> {
                if (value instanceof Long || value instanceof Integer) {
                    text.append(((Number) value).longValue());
                } else {
                    String atom = Atoms.escape(Atoms.text(value), SYNTAX);
                    text.append(atom.isEmpty() ? "''" : atom);
                }
            }
            case FIELDS -> {
                text.append('(');
                for (int i = 0; i < slots.size(); i++) {
                    part(slots.get(i), form.fields().get(i).get(value));
                    text.append(',');
                }
                close(')');
            }
            case LIST -> list(slots.get(0), (List<?>) value);
            case OPTIONAL, ARRAY ->
                list(slots.get(0), Elements.of(value).limit(MAX_PARTS).toList());
            case SET -> sorted((Set<?>) value, element -> part(slots.get(0), element));
            default ->
                sorted(((Map<?, ?>) value).entrySet(), entry -> {
                    text.append('(');
                    part(slots.get(0), entry.getKey());
                    text.append(',');
                    part(slots.get(1), entry.getValue());
                    text.append(')');
                });
        }
    }

    private void list(KeySlot slot, Iterable<? extends @Nullable Object> elements) {
        text.append('[');
        for (Object element : elements) {
            part(slot, element);
            text.append(',');
        }
        close(']');
    }

    /** Puts the bracket in place of the last comma. A part never ends in one, since an atom's are escaped. */
    private void close(char bracket) {
        text.setLength(text.length() - (text.charAt(text.length() - 1) == ',' ? 1 : 0));
        text.append(bracket);
    }

    private <E> void sorted(Set<E> elements, Consumer<E> writer) {
        int start = text.length();
        List<String> texts = new ArrayList<>();
        for (E element : elements) {
            writer.accept(element);
            texts.add(text.substring(start));
            text.setLength(start);
        }
        Collections.sort(texts);
        text.append('[').append(String.join(",", texts)).append(']');
    }
}
