package dev.seawall.internal.redis;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Finds out where the primaries are. It is asked on the timer, one question at a time. */
interface Discovery {
    /**
     * Returns the layout as it is now.
     *
     * @param links the open links, the one most likely to know of a change first
     */
    CompletableFuture<Layout> discover(List<Link> links);

    /** How often to ask while all is well. */
    Duration period();
}
