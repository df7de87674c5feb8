package dev.seawall.internal.generation;

import dev.seawall.Mode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One change of the kill switch. Of two, the one with the higher version is the later. */
record ModeSetting(long version, Mode mode) {
    private static final Pattern TEXT = Pattern.compile("(\\d{1,15}):([a-z]+)");

    /** Returns null for garbage. A mode that only a later release knows is read as the strictest. */
    static @Nullable ModeSetting parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        Mode mode = Stream.of(Mode.values())
                .filter(known -> nameOf(known).equals(parts.group(2)))
                .findAny()
                .orElse(Mode.BYPASS);
        return new ModeSetting(Long.parseLong(parts.group(1)), mode);
    }

    static String nameOf(Mode mode) {
        return mode.name().toLowerCase(Locale.ROOT);
    }

    static ModeSetting later(ModeSetting one, ModeSetting other) {
        boolean first =
                one.version != other.version ? one.version > other.version : one.mode.compareTo(other.mode) >= 0;
        return first ? one : other;
    }
}
