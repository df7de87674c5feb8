package dev.seawall.internal.entry;

import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Watch;
import org.jspecify.annotations.Nullable;

/**
 * A mark that Redis has acknowledged.
 *
 * @param endsAt a local instant before which it does not lapse
 * @param watch reports its loss; only the long marks of a large write have one
 */
public record Mark(Reply reply, long endsAt, @Nullable Watch watch) {
    /** Returns whether it should last until the instant. Unless it is watched, Redis may have evicted it all the same. */
    public boolean lastsUntil(long instant) {
        return endsAt > instant && reply.link().isTrusted() && (watch == null || !watch.isBroken());
    }
}
