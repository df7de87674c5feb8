package dev.seawall;

import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The checks that the builders share. Each names the option at fault. */
final class Checks {
    /** Far above real use, and low enough that sums of nanoseconds cannot overflow. */
    private static final Duration LONGEST = Duration.ofDays(3650);

    private Checks() {}

    static <T> T given(String option, @Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException(option + " is null. Give it a value, or leave the call out.");
        }
        return value;
    }

    static Duration atLeast(String option, Duration value, Duration least) {
        return between(option, value, least, LONGEST);
    }

    static Duration between(String option, Duration value, Duration least, Duration most) {
        that(
                given(option, value).compareTo(least) >= 0 && value.compareTo(most) <= 0,
                option + " is " + text(value) + ". Set it between " + text(least) + " and " + text(most) + ".");
        return value;
    }

    static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    static String text(Duration duration) {
        return duration.toDays() > 1
                ? duration.toDays() + " days"
                : duration.toString().substring(2).toLowerCase(Locale.ROOT);
    }
}
