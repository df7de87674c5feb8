package dev.seawall.internal.recovery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Watches for members that do not record all their writes, on behalf of a node that does. A shard lists a member for long
 * after it has gone, so while one is listed, each heartbeat is followed by a look at its last beat. It runs on the timer.
 */
final class UnloggedWriters {
    private static final Script SCRIPT = Script.timed(UnloggedWriters.class, "last_beat.lua");
    private static final int MAX_KNOWN = 100_000;

    private final boolean watching;
    private final Clock clock;
    private final Timer timer;

    /** Any other member has only just joined, and counts as live until it has been looked at. */
    private final Set<String> known = new HashSet<>();

    private int firstLooks;
    private long heardAt = Clock.NEVER;
    private long servedAt = Clock.NEVER;
    private volatile boolean none;

    UnloggedWriters(Recording own, Clock clock, Timer timer) {
        watching = own == Recording.ALL_WRITES;
        this.clock = clock;
        this.timer = timer;
    }

    /** Returns whether none was heard from in the minute before the latest heartbeat. Any thread may ask. */
    boolean areGone() {
        return none;
    }

    /** Takes the members that a shard listed in its answer to a heartbeat. */
    void note(Link link, String key, Set<String> members, long sentAt) {
        if (!watching) {
            return;
        }
        servedAt = Math.max(servedAt, sentAt);
        List<String> unlogged = members.stream()
                .filter(name -> !name.endsWith(Recording.ALL_WRITES.suffix))
                .toList();
        if (!unlogged.isEmpty()) {
            lookAt(link, key, unlogged);
        }
        conclude();
    }

    private void lookAt(Link link, String key, List<String> names) {
        if (known.size() > MAX_KNOWN) {
            known.clear();
        }
        boolean first = known.addAll(names);
        firstLooks += first ? 1 : 0;
        Futures.detach(link.send(SCRIPT.on(key, names.toArray()))
                .handleAsync(
                        (reply, failure) -> {
                            if (failure == null) {
                                heardAt = Math.max(heardAt, clock.now() - MILLISECONDS.toNanos(reply.integer(0)));
                            } else if (first) {
                                heardAt = clock.now();
                            }
                            firstLooks -= first ? 1 : 0;
                            conclude();
                            return null;
                        },
                        timer));
    }

    /** Time counts only while Redis answers, since in an outage no member can be heard. */
    private void conclude() {
        none = firstLooks == 0 && servedAt - heardAt > Rosters.DEAD_AFTER.toNanos();
    }
}
