package dev.seawall.cli.entry;

import dev.seawall.Invalidation;
import dev.seawall.internal.admin.Admin;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The texts in Redis that a key, as typed, can stand for. Redis does not record a cache's key type, and the type decides
 * what is escaped. For most keys all readings agree. Where they do not, using them all costs a miss at worst, whereas a
 * wrong guess would leave a stale value.
 */
public final class KeyTexts {
    /** Padding, of which a spreadsheet's is often no-break spaces. */
    private static final Pattern PADDING = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

    /** Marks of direction and zero-width spaces, which come along with a copy from a web page. */
    private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");

    /** Quotes as in CSV, in a spreadsheet's formula, in SQL and in a word processor, and a spreadsheet's mark of text. */
    private static final Pattern QUOTED = Pattern.compile("=?\"(.*)\"|'(.*)'|[“‘](.*)[”’]|'(.+)");

    private static final Pattern UUID = Pattern.compile(
            "(?:\\{|0x)?(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{12})}?");

    /** 42.0 and 0042, and then 1,234 with any country's marks. */
    private static final Pattern INTEGER = Pattern.compile("(?:\\+|([-−]))?0*(0|[1-9]\\d{0,39})(?:[.,]0+)?");

    private static final Pattern GROUPED =
            Pattern.compile("([-−])?([1-9]\\d{0,2}(?:[.,'’\\h]\\d{2}){0,9}(?:[.,'’\\h]\\d{3}){1,9})(?:[.,]00?)?");

    /** A row whose columns have one space between them, as sqlcmd can print it. */
    private static final Pattern ID_AND_MORE = Pattern.compile("(?!\\d{1,3}(?: \\d{3})++$)-?\\d+ .*");

    private KeyTexts() {}

    /** The likeliest comes first. {@code prefix} is what the cache's keys start with in Redis. */
    static List<String> of(String prefix, String key) {
        String bare = unquote(trim(key));
        Stream<String> ofWholeKey =
                bare.startsWith(prefix) ? asStored(bare.substring(prefix.length())) : Stream.empty();
        return Stream.concat(ofWholeKey, spellingsOf(key).flatMap(KeyTexts::textsOf))
                .distinct()
                .toList();
    }

    /** Several parts are the fields of a record, or the arguments of a Spring method. */
    static List<String> of(String prefix, List<String> parts) {
        if (parts.size() == 1) {
            return of(prefix, parts.get(0));
        }
        List<List<String>> spellings = List.of(List.of());
        for (String part : parts) {
            spellings = spellings.stream()
                    .flatMap(before -> spellingsOf(part)
                            .map(next -> Stream.concat(before.stream(), Stream.of(next))
                                    .toList()))
                    .toList();
        }
        return spellings.stream()
                .flatMap(fields -> Stream.concat(
                        Stream.of(Admin.keyTextOfFields(fields)),
                        Admin.keyTextsOf(fields.stream().collect(Collectors.joining(", ", "SimpleKey [", "]")))))
                .distinct()
                .toList();
    }

    public static String trim(String key) {
        return PADDING.matcher(key).replaceAll("");
    }

    static Stream<String> spellingsOf(String key) {
        String trimmed = trim(key);
        String bare = unquote(trimmed);
        String unpadded = trim(INVISIBLE.matcher(bare).replaceAll(""));
        return Stream.of(
                        key,
                        trimmed,
                        bare,
                        trim(bare),
                        unpadded,
                        // In batch mode, mariadb doubles a backslash.
                        bare.replace("\\\\", "\\"),
                        asUuid(unpadded),
                        asInteger(INTEGER, unpadded),
                        asInteger(GROUPED, unpadded),
                        ID_AND_MORE.matcher(unpadded).matches() ? unpadded.substring(0, unpadded.indexOf(' ')) : key)
                .distinct();
    }

    private static Stream<String> textsOf(String spelling) {
        return Stream.concat(Admin.keyTextsOf(spelling), asStored(spelling));
    }

    private static String unquote(String key) {
        Matcher quoted = QUOTED.matcher(key);
        if (!quoted.matches()) {
            return key;
        } else if (quoted.group(1) != null) {
            return quoted.group(1).replace("\"\"", "\"");
        }
        return quoted.group(2) != null ? quoted.group(2).replace("''", "'") : quoted.replaceFirst("$3$4");
    }

    /** Databases print a UUID in capitals, in braces or as bytes. */
    private static String asUuid(String key) {
        Matcher uuid = UUID.matcher(key);
        return uuid.matches() ? uuid.replaceFirst("$1-$2-$3-$4-$5").toLowerCase(Locale.ROOT) : key;
    }

    private static String asInteger(Pattern form, String key) {
        Matcher number = form.matcher(key);
        return number.matches()
                ? (number.group(1) == null ? "" : "-") + number.group(2).replaceAll("\\D", "")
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
