package dev.seawall.spring.internal.transaction;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Computes the ages of database views, and logs once for each reason that keeps a load from being cached. */
final class ViewAges {
    private static final Logger log = LoggerFactory.getLogger(ViewAges.class);

    /** Older than any write, so that nothing which is read through such a view is cached. */
    private static final Duration UNKNOWN = Duration.ofDays(3650);

    /**
     * The shortest life of a tombstone. Through an older view, a cold key is no longer stored, and a connection that has
     * changed nothing in that time counts as idle. Only tests change it.
     */
    volatile Duration longAge = Duration.ofSeconds(5);

    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    /** Returns the age of a view that cannot be dated. The circumstance must be a constant, since each is logged once. */
    Duration unknown(String circumstance) {
        if (logged.add(circumstance)) {
            log.info("What is loaded {} is returned and not cached.", circumstance);
        }
        return UNKNOWN;
    }

    /** Says once why a thread that keeps a connection caches little. */
    Duration ofKeptConnection(Duration age) {
        if (age.compareTo(longAge) > 0 && logged.add("kept connection")) {
            log.info(
                    "Thread '{}' keeps a connection that Spring did not bind. What it loads meanwhile counts as being as old as"
                            + " that connection's first statement, and is seldom cached. Close the connection sooner, or keep"
                            + " it on a thread of its own.",
                    Thread.currentThread().getName());
        }
        return age;
    }

    /** Returns the time since the instant, or the {@link #unknown} age if it is null. */
    Duration since(@Nullable Long nanoTime, String circumstance) {
        return nanoTime == null ? unknown(circumstance) : since(nanoTime);
    }

    static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }

    static Duration older(Duration one, Duration other) {
        return one.compareTo(other) >= 0 ? one : other;
    }
}
