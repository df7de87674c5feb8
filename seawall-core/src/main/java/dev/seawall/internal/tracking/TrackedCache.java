package dev.seawall.internal.tracking;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the dependencies of one cache's loads into tags, and says once why a load has none. */
public final class TrackedCache {
    private static final Logger log = LoggerFactory.getLogger(TrackedCache.class);
    private static final int MAX_REASONS_LOGGED = 32;
    private static final int MAX_POOLS_LOGGED = 4;

    private final String name;
    private final Tracking tracking;
    private final Set<String> reasonsLogged = ConcurrentHashMap.newKeySet();
    private final Set<String> poolsLogged = ConcurrentHashMap.newKeySet();

    public TrackedCache(String name, Tracking tracking) {
        this.name = name;
        this.tracking = tracking;
    }

    public Dependencies newDependencies(Consumer<Duration> onSnapshot) {
        return new Dependencies(tracking, onSnapshot);
    }

    /** Returns whether the calling thread may read rows that it has not committed. */
    public boolean seesUncommitted() {
        return tracking.seesUncommitted();
    }

    /** Returns the tags of a load that has ended, or null if it must not be cached. */
    public @Nullable Set<String> tagsOf(Dependencies dependencies, long viewAt) {
        String reason = tracking.isStarted() ? dependencies.obstacle() : "no data source of this node is tracked";
        if (reason == null) {
            return tracking.withBroadTags(dependencies.tags(), viewAt);
        }
        if (reasonsLogged.size() < MAX_REASONS_LOGGED && reasonsLogged.add(reason)) {
            log.warn("A value of cache '{}' is returned and not cached, because {}.", name, reason);
        }
        return null;
    }

    /** Returns whether every write since a load's view has named these tags, and will for its life. If not, it sees to that. */
    public boolean areWatched(Set<String> tags, long viewAt, Duration life) {
        return tracking.areWatched(tags, viewAt, life);
    }

    /** Says that a load has taken on what a thread of this pool read. */
    public void notePresumption(String pool) {
        if (poolsLogged.size() < MAX_POOLS_LOGGED && poolsLogged.add(pool)) {
            log.info(
                    "Values of cache '{}' also depend on what threads named '{}' read during their loads, since a loader may"
                            + " hand work to them. If its loaders use no other thread, set singleThreadedLoads for more hits.",
                    name,
                    pool);
        }
    }
}
