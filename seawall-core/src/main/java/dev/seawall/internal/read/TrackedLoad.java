package dev.seawall.internal.read;

import dev.seawall.Transaction;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.tracking.Dependencies;
import dev.seawall.internal.tracking.TrackedCache;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of a load that only a tracked cache has. Each way in which a nested read can be answered reports to it. */
final class TrackedLoad {
    final Dependencies dependencies;

    private final TrackedCache cache;
    private final RunningLoad load;
    private volatile boolean propagated;
    private volatile @Nullable Set<String> tags;

    TrackedLoad(TrackedCache cache, RunningLoad load) {
        this.cache = cache;
        this.load = load;
        dependencies = cache.newDependencies(load::readsFromSnapshot);
    }

    /** Returns that of the load which a read was made from, if there is one and it is tracked. */
    static @Nullable TrackedLoad of(@Nullable RunningLoad outer) {
        return outer == null ? null : outer.tracked;
    }

    /** Passes the tags of a cached value to the load that has read it, if any. */
    static void passUp(@Nullable RunningLoad outer, CacheSettings<?, ?> inner, Copy<?> copy) {
        TrackedLoad reader = of(outer);
        if (reader != null && reader.accepts(inner)) {
            reader.dependencies.dependOn(
                    copy.generations().valueTags().stream().map(Tag::name).toList());
            if (!copy.isFromRedis()) {
                // Nothing has shown yet that its replica had every write.
                reader.load.noteView(reader.load.beganAt() - inner.replicaLag().toNanos());
            }
        }
    }

    void inherit(CacheSettings<?, ?> inner, RunningLoad nested, List<Object> identities) {
        if (!accepts(inner)) {
            return;
        }
        load.noteView(nested.viewAt());
        for (Object identity : identities) {
            if (nested.isDeclined(identity)) {
                dependencies.untrackable("it read a value of cache '" + inner.name() + "' that cannot be cached");
            }
            dependencies.dependOn(nested.tagsOf(identity));
        }
    }

    /** A loader may catch a failure, as for "not found", and nothing tells which rows that came from. */
    void noteOutcome(CacheSettings<?, ?> inner, @Nullable Throwable failure) {
        if (accepts(inner) && failure != null) {
            dependencies.untrackable("its read of cache '" + inner.name() + "' failed");
        }
    }

    void notePropagation() {
        propagated = true;
    }

    /** Is called on the loader's thread before it runs. */
    void noteBegin(@Nullable Transaction view) {
        if (view != null && view.remembersRows()) {
            dependencies.untrackable("it was loaded in a session that had read rows before, and may answer without SQL."
                    + " Call it before the other queries of its transaction, and turn open-in-view off");
        }
    }

    /** Is called on the loader's thread when it returns, which an asynchronous one does before it is done. */
    void noteReturn() {
        if (cache.seesUncommitted()) {
            dependencies.untrackable("it was loaded in a transaction that had changed rows");
        }
    }

    /** Gives the load its tags, or keeps it out of the cache. */
    void finish(boolean wasBlocking) {
        if (!wasBlocking && !propagated) {
            dependencies.untrackable("its loader is asynchronous, and does not use LoadContext.propagateTo");
        }
        Set<String> found = cache.tagsOf(dependencies, load.viewAt());
        tags = found;
        if (found == null) {
            load.doNotCache();
        } else {
            load.addTags(found);
        }
    }

    /** Returns whether writers heed its tags, from its view until the end of an entry with this life. */
    boolean isWatchedFor(Duration life) {
        Set<String> own = tags;
        return own != null && cache.areWatched(own, load.viewAt(), life);
    }

    private boolean accepts(CacheSettings<?, ?> inner) {
        if (!inner.tracksSql()) {
            dependencies.untrackable("it read cache '" + inner.name() + "', which does not track SQL");
        }
        return inner.tracksSql();
    }
}
