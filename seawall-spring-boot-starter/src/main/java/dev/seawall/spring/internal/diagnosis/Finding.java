package dev.seawall.spring.internal.diagnosis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that a person on call should know, in words.
 *
 * @param commands those that undo it, to be copied
 */
public record Finding(Kind kind, Level level, String title, String detail, List<String> commands) {
    public Finding(Kind kind, String detail, List<String> commands) {
        this(kind, kind.level, kind.title, detail, commands);
    }

    public Finding(Kind kind, String detail) {
        this(kind, detail, List.of());
    }

    /** From the gravest down. Notices come last, because they leave the verdict as it is. */
    public enum Level {
        CRITICAL,
        WARNING,
        GOOD,
        NOTICE;

        public boolean isTrouble() {
            return this == CRITICAL || this == WARNING;
        }
    }

    /** In the order in which they take the headline: the gravest first, and a cause before its effects. */
    public enum Kind {
        LOADS_HANG(Level.CRITICAL, "Loads are not finishing", "SeawallLoadsNotFinishing"),
        BREAKER_OPEN(Level.CRITICAL, "The database is not answering", "SeawallBreakerOpen"),
        SHEDDING(Level.CRITICAL, "Reads are being shed to protect the database", "SeawallLoadsShed"),
        LOADS_OVERDUE(Level.WARNING, "Loads are not finishing", "SeawallLoadsNotFinishing"),
        FLEET_SWITCHED_OFF(Level.WARNING, "The fleet's kill switch is on", "SeawallKillSwitchLeftOn"),
        OUTAGE_COVERED(
                Level.WARNING, "Redis is out, and the outbox keeps local entries current", "SeawallRedisNotInUse"),
        OUTAGE(Level.WARNING, "Redis is out, and the gate is guarding the database", "SeawallRedisNotInUse"),
        REDIS_FULL(Level.WARNING, "Redis is full, and stores nothing new", "SeawallRedisRefusesToStore"),
        REDIS_REFUSES(Level.WARNING, "Redis refuses to store", "SeawallRedisRefusesToStore"),
        REDIS_LATE(Level.WARNING, "Redis is slow to answer", "SeawallHeartbeatsLate"),
        OUTBOX_BEHIND(Level.WARNING, "The outbox is behind", "SeawallOutboxBehind"),
        LOADS_FAIL(Level.WARNING, "Loads are failing", "SeawallLoadsFailing"),
        CACHE_SWITCHED_OFF(Level.WARNING, "The kill switch is on", "SeawallKillSwitchLeftOn"),
        QUEUEING(Level.WARNING, "Loads are waiting at the gate", "SeawallLoadsQueued"),
        NOT_STORED(Level.WARNING, "Loaded values are not being stored", "SeawallValuesNotStored"),
        MOSTLY_MISSES(Level.WARNING, "Most reads reach the database", "SeawallMostReadsMiss"),
        MISMATCHES(Level.WARNING, "Cached values differed from the database", "SeawallStaleEntriesFound"),
        HIDDEN_ROWS(Level.WARNING, "A key filter hid rows", "SeawallFilterHidRows"),
        LOST_LOCKS(Level.WARNING, "Locks were lost", "SeawallLocksLost"),
        PROTECTED(Level.GOOD, "The database is protected", null),
        NOT_STARTED(Level.NOTICE, "Seawall is not in use yet", null),
        STOOD_STILL(Level.NOTICE, "The service stood still", null),
        SOME_LOADS_FAIL(Level.NOTICE, "Some loads are failing", null),
        SHADOW(Level.NOTICE, "Shadow mode is on", "SeawallKillSwitchLeftOn"),
        FALLBACKS(Level.NOTICE, "Fallbacks are answering", "SeawallDegradedAnswers"),
        UNCACHEABLE(Level.NOTICE, "Some values cannot be cached", null);

        final Level level;
        final String title;

        /** The rule in the manual's alerts that fires if this lasts. */
        final @Nullable String alert;

        Kind(Level level, String title, @Nullable String alert) {
            this.level = level;
            this.title = title;
            this.alert = alert;
        }

        public boolean isOfRedis() {
            return switch (this) {
                case OUTAGE_COVERED, OUTAGE, REDIS_FULL, REDIS_REFUSES, REDIS_LATE -> true;
                default -> false;
            };
        }
    }
}
