package dev.seawall.spring.internal.cache;

import dev.seawall.spring.internal.cache.Keys.Arguments;
import java.time.LocalDate;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;

/**
 * Writes a scalar, or a sequence of scalars, as Spring's Redis cache prints it. Unlike Spring, it escapes the elements of a
 * sequence, so that ("a, b", "c") and ("a", "b, c") stay apart. Each instance writes one key.
 */
final class KeyText {
    private static final int MAX_DEPTH = 32;
    private static final int USUAL_LENGTH = 80;

    /** Equal sets may iterate differently. Shorter first keeps whole numbers in their order. */
    private static final Comparator<String> SET_ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private final StringBuilder out = new StringBuilder(0);
    private boolean mayOmitDetails;
    private boolean mayDifferFromSprings;

    /**
     * Returns null if a part of the key has no text.
     *
     * @param depth how many containers are around it
     */
    @Nullable
    String write(Object key, int depth) {
        checkDepth(depth);
        if (!Keys.isSequence(key)) {
            // Spring formats a date for the locale.
            mayDifferFromSprings = key instanceof TemporalAccessor;
            return ofScalar(key);
        }
        out.ensureCapacity(USUAL_LENGTH);
        return appendSequence(key, depth) ? out.toString() : null;
    }

    /** Returns whether the key has a set or a collection class of the application's, and so may have {@link KeyDetails}. */
    boolean mayOmitDetails() {
        return mayOmitDetails;
    }

    boolean mayDifferFromSprings() {
        return mayDifferFromSprings;
    }

    private static @Nullable String ofScalar(Object key) {
        if (key instanceof Enum<?> constant) {
            return constant.name();
        }
        return Scalars.isScalar(key) && !(key instanceof Map) ? key.toString() : null;
    }

    private boolean appendSequence(Object sequence, int depth) {
        boolean arguments = sequence instanceof Arguments || sequence instanceof SimpleKey;
        boolean bracketed = arguments || depth > 0;
        String separator = bracketed ? ", " : ",";
        out.append(arguments ? "SimpleKey [" : bracketed ? "[" : "");
        Collection<?> elements = Keys.elementsOf(sequence);
        boolean set = !arguments && elements instanceof Set;
        mayOmitDetails |= set || elements.getClass().getClassLoader() != null;
        if (!(set ? appendSorted(elements, separator, depth + 1) : appendInOrder(elements, separator, depth + 1))) {
            return false;
        }
        out.append(bracketed ? "]" : "");
        return true;
    }

    private boolean appendInOrder(Collection<?> elements, String separator, int depth) {
        String before = "";
        for (Object element : elements) {
            out.append(before);
            if (!appendElement(element, depth)) {
                return false;
            }
            before = separator;
        }
        return true;
    }

    private boolean appendSorted(Collection<?> elements, String separator, int depth) {
        int start = out.length();
        List<String> texts = new ArrayList<>(elements.size());
        for (Object element : elements) {
            if (!appendElement(element, depth)) {
                return false;
            }
            texts.add(out.substring(start));
            out.setLength(start);
        }
        texts.sort(SET_ORDER);
        out.append(String.join(separator, texts));
        return true;
    }

    private boolean appendElement(@Nullable Object element, int depth) {
        if (element == null) {
            out.append("null");
            return true;
        }
        checkDepth(depth);
        if (element instanceof Long || element instanceof Integer) {
            out.append(((Number) element).longValue());
        } else if (element instanceof String text) {
            appendEscaped(text);
        } else if (element instanceof UUID || element instanceof LocalDate || element instanceof Boolean) {
            // Common arguments, whose text needs no escape.
            out.append(element);
        } else if (element instanceof Enum<?> constant) {
            appendEscaped(constant.name());
        } else if (Keys.isSequence(element)) {
            return appendSequence(element, depth);
        } else {
            String text = ofScalar(element);
            if (text == null) {
                return false;
            }
            appendEscaped(text);
        }
        return true;
    }

    private void appendEscaped(String text) {
        if (text.isEmpty() || text.equals("null")) {
            mayDifferFromSprings = true;
            out.append(text.isEmpty() ? "\\empty" : "\\null");
            return;
        }
        int written = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\\' || c == ',' || c == '[' || c == ']') {
                out.append(text, written, i).append('\\');
                written = i;
                mayDifferFromSprings = true;
            }
        }
        out.append(text.substring(written));
    }

    private static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException(
                    "The key has more than " + MAX_DEPTH + " levels, or contains itself. Use an id as the key.");
        }
    }
}
