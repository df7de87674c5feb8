package dev.seawall.internal.codec.key;

import dev.seawall.internal.codec.value.Scalar;
import java.sql.Timestamp;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;

/** The parts of a key that have no parts themselves, and their text, which differs whenever the values do. */
final class Atoms {
    private static final Set<Class<?>> OTHERS = Set.of(byte[].class, Class.class, Date.class, Timestamp.class);
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private Atoms() {}

    static boolean isAtom(Class<?> type) {
        return Scalar.isBasic(type) || OTHERS.contains(type);
    }

    @SuppressWarnings("JavaUtilDate") // It is the application's.
    static String text(Object atom) {
        if (atom instanceof Enum<?> constant) {
            return constant.name();
        }
        // JDK 19 changed the decimal text of some floating-point numbers.
        if (atom instanceof Double number) {
            return Double.toHexString(number);
        }
        if (atom instanceof Float number) {
            return Float.toHexString(number);
        }
        if (atom instanceof ZonedDateTime time) {
            return time.toOffsetDateTime() + "@" + time.getZone().getId();
        }
        if (atom instanceof Locale locale) {
            return text(locale);
        }
        if (atom instanceof Date date) {
            return date instanceof Timestamp ? date.toInstant().toString() : Long.toString(date.getTime());
        }
        if (atom instanceof Class<?> type) {
            return type.getName();
        }
        return atom instanceof byte[] bytes ? HEX.formatHex(bytes) : atom.toString();
    }

    private static String text(Locale locale) {
        String tag = locale.toLanguageTag();
        if (Locale.forLanguageTag(tag).equals(locale)) {
            return tag;
        }
        // A tag drops ill-formed parts, such as the language of new Locale("en_US").
        return String.join(
                "/",
                tag,
                escape(locale.getLanguage(), "/"),
                escape(locale.getCountry(), "/"),
                escape(locale.getVariant(), "/"));
    }

    /** Writes as %XX or %uXXXX each char that is reserved, invisible, special to Redis, or lost by UTF-8. */
    static String escape(String text, String reserved) {
        StringBuilder escaped = null;
        int copied = 0;
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            if (isUnsafe(c) || (!isAlphanumeric(c) && reserved.indexOf(c) >= 0)) {
                escaped = escaped == null ? new StringBuilder(text.length() + 16) : escaped;
                escaped.append(text, copied, i).append('%');
                if (c >= 0x80) {
                    HEX.toHexDigits(escaped.append('u'), (byte) (c >> 8));
                }
                HEX.toHexDigits(escaped, (byte) c);
                copied = i + 1;
            }
            i += Character.charCount(c);
        }
        return escaped == null
                ? text
                : escaped.append(text, copied, text.length()).toString();
    }

    private static boolean isAlphanumeric(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    }

    /** Fixed ranges, since the classes of {@link Character} follow each JDK's version of Unicode. */
    private static boolean isUnsafe(int c) {
        if (c < 0x7F) {
            return c <= ' ' || c == '%' || c == '#' || c == '{' || c == '}';
        }
        return c <= 0xA0
                || c == 0x1680
                || (c >= 0x2000 && c <= 0x200F)
                || (c >= 0x2028 && c <= 0x202F)
                || (c >= 0x205F && c <= 0x206F)
                || c == 0x3000
                || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)
                || c == 0xFEFF;
    }
}
