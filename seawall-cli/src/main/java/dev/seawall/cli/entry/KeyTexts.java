package dev.seawall.cli.entry;

import dev.seawall.Invalidation;
import dev.seawall.internal.admin.Admin;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The texts in Redis that a key, as typed, can stand for. Redis does not record a cache's key type, and the type decides
 * what is escaped. For most keys all readings agree. Where they do not, using them all costs a miss at worst, whereas a
 * wrong guess would leave a stale value.
 */
final class KeyTexts {
    /** Padding, of which a spreadsheet's is often no-break spaces. */
    private static final Pattern PADDING = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private KeyTexts() {}

    /** The likeliest comes first. {@code prefix} is what the cache's keys start with in Redis. */
    static List<String> of(String prefix, String key) {
        String trimmed = trim(key);
        String bare = unquote(trimmed);
        Stream<String> ofWholeKey =
                bare.startsWith(prefix) ? asStored(bare.substring(prefix.length())) : Stream.empty();
        Stream<String> ofOwnPart = Stream.of(key, trimmed, bare, asJavaPrints(bare))
                .distinct()
                .flatMap(form -> Stream.concat(Admin.keyTextsOf(form), asStored(form)));
        return Stream.concat(ofWholeKey, ofOwnPart).distinct().toList();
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

    /** Some databases print a UUID in capitals. */
    private static String asJavaPrints(String key) {
        return UUID.matcher(key).matches() ? key.toLowerCase(Locale.ROOT) : key;
    }

    private static Stream<String> asStored(String text) {
        try {
            return Stream.ofNullable(Invalidation.ofKey("any", text).keyText());
        } catch (IllegalArgumentException noKeyHasThatText) {
            return Stream.empty();
        }
    }
}
