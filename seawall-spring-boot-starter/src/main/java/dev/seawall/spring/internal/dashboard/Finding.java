package dev.seawall.spring.internal.dashboard;

/** Something that a person on call should know, in words. */
public record Finding(Level level, String title, String detail) {
    /** From the gravest down. Notices come last, because they leave the verdict as it is. */
    public enum Level {
        CRITICAL,
        WARNING,
        GOOD,
        NOTICE
    }
}
