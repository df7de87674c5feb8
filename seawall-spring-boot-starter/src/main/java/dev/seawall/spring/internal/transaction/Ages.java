package dev.seawall.spring.internal.transaction;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How old a view of the database is. */
final class Ages {
    /** Older than any write, so that nothing which is read through such a view is cached. */
    static final Duration UNKNOWN = Duration.ofDays(3650);

    private Ages() {}

    static Duration since(@Nullable Long nanoTime) {
        return nanoTime == null ? UNKNOWN : Duration.ofNanos(System.nanoTime() - nanoTime);
    }
}
