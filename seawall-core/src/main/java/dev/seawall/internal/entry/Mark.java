package dev.seawall.internal.entry;

import dev.seawall.internal.redis.Reply;

/**
 * A mark that Redis has acknowledged.
 *
 * @param endsAt a local instant before which it does not lapse
 */
public record Mark(Reply reply, long endsAt) {
    /** Returns whether it should last until the instant. Only an eviction can have removed it without this node's knowing. */
    public boolean lastsUntil(long instant) {
        return endsAt > instant && reply.link().isTrusted();
    }
}
