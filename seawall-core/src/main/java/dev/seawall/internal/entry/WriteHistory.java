package dev.seawall.internal.entry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Link;
import java.time.Duration;

/**
 * What one reply said of a key's earlier writes.
 *
 * @param readAt a local instant by which the reply and the generation had arrived
 * @param readAtMillis Redis's time in the reply
 * @param lastWrite Redis's time of the last write that it remembers, or 0
 * @param quietSince if this node {@linkplain WriteToken signed} that write, the local instant after which no write committed
 * @param memory for how long Redis remembers a write
 */
public record WriteHistory(
        Link link,
        Generation generation,
        long readAt,
        long readAtMillis,
        long lastWrite,
        long quietSince,
        Duration memory) {
    /** Returns whether a value that dates from a local instant can have missed no write from before the reply. */
    public boolean isQuietSince(long instant) {
        if (!link.isTrusted()) {
            return false;
        }
        // Redis read its clock before the reply arrived, so this is early, never late.
        long millis = readAtMillis + Math.floorDiv(instant - readAt, MILLISECONDS.toNanos(1));
        long lastKnown = Math.max(
                quietSince < instant ? 0 : lastWrite, Math.max(generation.clearedAt(), generation.knownSince()));
        return instant >= readAt || (lastKnown < millis && readAt - instant < memory.toNanos());
    }
}
