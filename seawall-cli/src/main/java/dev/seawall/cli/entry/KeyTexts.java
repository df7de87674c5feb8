package dev.seawall.cli.entry;

import dev.seawall.Invalidation;
import dev.seawall.internal.key.KeyFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The texts in Redis that a key, as typed, can stand for. Redis does not record a cache's key type, and the type decides
 * what is escaped. For most keys all readings agree. Where they do not, using them all costs a miss at worst, whereas a
 * wrong guess would leave a stale value.
 */
final class KeyTexts {
    private static final KeyFormat<String> OF_STRINGS = KeyFormat.of(String.class);

    /** As the Spring starter declares its keys. */
    private static final KeyFormat<Object> OF_OBJECTS = KeyFormat.of(Object.class);

    /** Padding, of which a spreadsheet's is often no-break spaces. */
    private static final Pattern PADDING = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

    private KeyTexts() {}

    /** The likeliest comes first. */
    static List<String> of(String key) {
        String trimmed = trim(key);
        return Stream.of(key, trimmed, unquote(trimmed))
                .distinct()
                .flatMap(form -> Stream.concat(Stream.of(OF_STRINGS.text(form), OF_OBJECTS.text(form)), asStored(form)))
                .distinct()
                .toList();
    }

    static String trim(String key) {
        return PADDING.matcher(key).replaceAll("");
    }

    /** As a column of CSV has it. */
    private static String unquote(String key) {
        return key.length() > 1 && key.startsWith("\"") && key.endsWith("\"")
                ? key.substring(1, key.length() - 1).replace("\"\"", "\"")
                : key;
    }

    private static Stream<String> asStored(String text) {
        try {
            return Stream.ofNullable(Invalidation.ofKey("any", text).keyText());
        } catch (IllegalArgumentException noKeyHasThatText) {
            return Stream.empty();
        }
    }
}
