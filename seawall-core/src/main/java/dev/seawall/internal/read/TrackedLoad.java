package dev.seawall.internal.read;

import dev.seawall.SqlTracking;
import dev.seawall.Transaction;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.tracking.Dependencies;
import dev.seawall.internal.tracking.TrackedCache;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The part of a load that only a tracked cache has. */
final class TrackedLoad extends Dependent {
    final Dependencies dependencies;

    private final TrackedCache cache;
    private final RunningLoad load;
    private final boolean mayHandOff;
    private final AtomicLong viewOfTasksAt = new AtomicLong(Long.MAX_VALUE);
    private volatile boolean finished;
    private volatile boolean propagated;
    private volatile @Nullable Set<String> tags;

    TrackedLoad(TrackedCache cache, RunningLoad load, boolean mayHandOff) {
        this.cache = cache;
        this.load = load;
        this.mayHandOff = mayHandOff;
        dependencies = cache.newDependencies(load::readsFromSnapshot);
    }

    @Override
    SqlTracking.Load sql() {
        return dependencies;
    }

    @Override
    void noteView(long instant) {
        load.noteView(instant);
    }

    /** A loader's read accepts only what was current after its start. */
    @Override
    void noteAgeOf(Copy<?> copy, CacheSettings<?, ?> inner) {
        noteView(beganAt() - lagOf(copy, inner));
    }

    /** Returns whether it must hear what unknown tasks read. One that will not be stored need not. */
    boolean heedsUnknownTasks() {
        return mayHandOff && dependencies.areComplete();
    }

    boolean isFinished() {
        return finished;
    }

    void notePresumption(String pool) {
        cache.notePresumption(pool);
    }

    long beganAt() {
        return load.beganAt();
    }

    /** Like {@link #noteView}, for a task on another thread. A hit comes here, so it takes no lock. */
    void noteViewOfTask(long instant) {
        if (!finished && instant < viewOfTasksAt.get()) {
            viewOfTasksAt.accumulateAndGet(instant, Math::min);
        }
    }

    void noteSnapshotOfTask(Duration age) {
        noteViewOfTask(load.instantAt(age));
    }

    long viewOfTasksAt() {
        return viewOfTasksAt.get();
    }

    /** Returns whether it may have been built from a fallback, which no write would replace. */
    boolean isBrief() {
        Set<String> own = tags;
        return own != null && own.contains(Dependencies.BRIEF);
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
    void finish(boolean wasBlocking, boolean hasFailed) {
        finished = true;
        if (!wasBlocking && !propagated) {
            dependencies.untrackable("its loader is asynchronous, and does not use LoadContext.propagateTo");
        }
        if (hasFailed) {
            return;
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
}
