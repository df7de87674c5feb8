package dev.seawall.internal.recovery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Tells whether a node of version 0.1.0 may have written to one shard. The last heartbeat cannot, since one may have joined since. */
final class OldMembers {
    private static final Script SCRIPT = Script.onHash(OldMembers.class, "members.lua", "old_members.lua");

    private final Link link;
    private final LocalMember self;
    private final Rosters rosters;

    /** A version of the roster that lists none, which saves Redis a look at every member. */
    private volatile String cleanRoster = "";

    OldMembers(Link link, LocalMember self, Rosters rosters) {
        this.link = link;
        this.self = self;
        this.rosters = rosters;
    }

    /** Called on the timer after each heartbeat. */
    void noteRoster(String key) {
        String version = rosters.version(key);
        if (!version.equals(cleanRoster)) {
            cleanRoster = hasOld(rosters.members(key)) ? "" : version;
        }
    }

    /** Completes with whether the shard shows that none was there in this time before now. Never fails. */
    CompletableFuture<Boolean> wereAbsentFor(Duration time, String key) {
        if (hasOld(rosters.missing())) {
            return completedFuture(false);
        }
        long millis = time.plus(Rosters.DEAD_AFTER).toMillis();
        return Futures.orElse(
                link.send(SCRIPT.on(key, self.name(), cleanRoster, millis)).thenApply(reply -> reply.integer(0) == 1),
                false);
    }

    private static boolean hasOld(Set<String> members) {
        return members.stream().anyMatch(name -> !name.contains("."));
    }
}
