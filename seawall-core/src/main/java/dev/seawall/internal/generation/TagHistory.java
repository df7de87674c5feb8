package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Watch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Redis knew of a value's tags after the value had been read from the database.
 *
 * <p>A key's tags are read before its load, so a write during the load leaves the entry with an old generation. A value's
 * tags are known only afterwards, when such a write has already made the new one. So the value may be stored under these
 * generations only if each is shown to be older than the value. Any later write then replaces one of them.
 */
public final class TagHistory {
    /** That of a value with no tags. */
    public static final TagHistory EMPTY = new TagHistory(List.of(), null, 0);

    private final List<Tag.Reading> readings;
    private final TagWriteLog.@Nullable Excerpt log;
    private final long loadBeganAt;

    TagHistory(List<Tag.Reading> readings, TagWriteLog.@Nullable Excerpt log, long loadBeganAt) {
        this.readings = readings;
        this.log = log;
        this.loadBeganAt = loadBeganAt;
    }

    /** Returns the sum of the tags' generations. */
    public int generation() {
        return readings.stream().mapToInt(reading -> reading.generation().id()).sum();
    }

    /** Returns whether it is on record that none of the tags was written between a local instant and this reading. */
    public boolean isQuietSince(long instant) {
        return firstMarked() == null && hasNoEndSince(instant);
    }

    /** Like {@link #isQuietSince}, except that a write may be open. */
    public boolean hasNoEndSince(long instant) {
        return readings.stream().allMatch(reading -> isQuietSince(reading, instant));
    }

    /** Returns what reports the end of a write that has marked one of the tags, or null. */
    public @Nullable Watch watchOnMark() {
        Tag.Reading marked = firstMarked();
        return marked == null ? null : marked.watch();
    }

    private Tag.@Nullable Reading firstMarked() {
        return readings.stream().filter(Tag.Reading::marked).findFirst().orElse(null);
    }

    /** Returns what is stored for a value's payload. */
    public byte[] label(byte[] payload) {
        List<String> names =
                readings.stream().map(reading -> reading.tag().name()).toList();
        return new TaggedPayload.Header(names, generation()).before(payload);
    }

    /** Returns the tags whose own record does not reach back to the instant. */
    List<Tag.Reading> unrecordedAt(long instant) {
        return readings.stream()
                .filter(reading -> !isRecordedAt(reading, instant))
                .toList();
    }

    TagHistory with(TagWriteLog.Excerpt later) {
        return new TagHistory(readings, later, loadBeganAt);
    }

    private boolean isRecordedAt(Tag.Reading reading, long instant) {
        return reading.heldSince() < instant
                || reading.time().isBefore(reading.generation().knownSince(), instant, loadBeganAt);
    }

    private boolean isQuietSince(Tag.Reading reading, long instant) {
        if (reading.heldSince() < instant) {
            return true;
        }
        ShardTime time = reading.time();
        if (!time.isBefore(reading.writtenAt(), instant, loadBeganAt)) {
            return false;
        }
        // The log lacks the writes of version 0.1.0, and only this much of the past is known to have none.
        return isRecordedAt(reading, instant)
                || (log != null
                        && time.ofReply().at() - instant < Tag.FIRST_LIFE.toNanos()
                        && log.isQuietSince(reading.tag(), instant, loadBeganAt));
    }
}
