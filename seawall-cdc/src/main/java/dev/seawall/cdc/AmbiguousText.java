package dev.seawall.cdc;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Text from the log that can stand for several keys. All of them are invalidated. */
record AmbiguousText(List<String> readings) {
    private static final Pattern UUID_FROM_ZERO =
            Pattern.compile("00\\p{XDigit}{6}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern UUID_GROUPS = Pattern.compile("(.{8})(.{4})(.{4})(.{4})(.{12})");

    /** Returns the text itself if it has one reading. */
    static Object orPlain(String text, String connector) {
        if (text.endsWith(" ")) {
            // char(n) is padded, and a query finds the row with the spaces or without.
            return new AmbiguousText(List.of(text, text.stripTrailing()));
        }
        if (connector.equals("mariadb") && UUID_FROM_ZERO.matcher(text).matches()) {
            return new AmbiguousText(rotationsOf(text));
        }
        return text;
    }

    /** The binlog leaves out the zero bytes at a UUID's end, and Debezium puts them back at its start. */
    private static List<String> rotationsOf(String uuid) {
        List<String> rotations = new ArrayList<>(List.of(uuid));
        String digits = uuid.replace("-", "");
        for (int moved = 2; moved < digits.length() && digits.startsWith("00", moved - 2); moved += 2) {
            String rotated = digits.substring(moved) + digits.substring(0, moved);
            rotations.add(UUID_GROUPS.matcher(rotated).replaceFirst("$1-$2-$3-$4-$5"));
        }
        return rotations.stream().distinct().toList();
    }
}
