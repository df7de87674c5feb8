package dev.seawall.cli.output;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Figures as people read them, the same in every locale. */
public final class Formats {
    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

    private Formats() {}

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public static String count(long number, String one, String many) {
        return number(number) + " " + (number == 1 ? one : many);
    }

    public static String count(long number, String noun) {
        return count(number, noun, noun + "s");
    }

    public static String bytes(long bytes) {
        int unit = Math.min(UNITS.size() - 1, (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        return unit == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, unit), UNITS.get(unit));
    }

    public static String percent(double share) {
        return share > 0 && share < 0.005 ? "<1%" : Math.round(100 * share) + "%";
    }

    public static String time(long millis) {
        Duration time = Duration.ofMillis(millis);
        if (time.toSeconds() == 0) {
            return millis + " ms";
        } else if (time.toMinutes() == 0) {
            return String.format(Locale.ROOT, "%.1f s", millis / 1000.0).replace(".0 ", " ");
        } else if (time.toHours() == 0) {
            return time.toMinutes() + " min " + time.toSecondsPart() + " s";
        }
        return time.toDays() == 0
                ? time.toHours() + " h " + time.toMinutesPart() + " min"
                : time.toDays() + " d " + time.toHoursPart() + " h";
    }

    /** Names a constant as the user writes it. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
