package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.OverloadedException;
import dev.seawall.SqlTracking;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The loads that a task on another thread works for, or is presumed to. Each takes what the task reads as its own. */
final class Handoff extends Dependent implements SqlTracking.Load {
    static final Handoff NONE = new Handoff(List.of(), null);

    private static final Pattern LAST_NUMBER = Pattern.compile("\\d+$");

    private final List<TrackedLoad> loads;

    /** The name of the thread that may as well be doing something else. Null if a load is known to have submitted the task. */
    private final @Nullable String presumedOf;

    private volatile boolean hasTagsOfFailure;

    private Handoff(List<TrackedLoad> loads, @Nullable String presumedOf) {
        this.loads = loads;
        this.presumedOf = presumedOf;
    }

    static Handoff by(TrackedLoad load) {
        return new Handoff(List.of(load), null);
    }

    static Handoff presumed(List<TrackedLoad> loads) {
        return new Handoff(loads, Thread.currentThread().getName());
    }

    /** The reads of one task must not share {@link #hasTagsOfFailure}. */
    Handoff forOneRead() {
        return new Handoff(loads, presumedOf);
    }

    boolean isOver() {
        for (int i = 0; i < loads.size(); i++) {
            if (!loads.get(i).isFinished()) {
                return false;
            }
        }
        return true;
    }

    @Override
    SqlTracking.Load sql() {
        return this;
    }

    @Override
    void noteView(long instant) {
        loads.forEach(load -> load.noteViewOfTask(instant));
    }

    /** A read outside a load accepts a copy for a whole window, so a write may be on its way to this node. */
    @Override
    void noteAgeOf(Copy<?> copy, CacheSettings<?, ?> cache) {
        long currentAt = copy.currentAt();
        for (TrackedLoad load : loads) {
            long oldest = load.beganAt() - cache.maxStaleness().toNanos();
            load.noteViewOfTask(Math.max(currentAt, oldest) - lagOf(copy, cache));
        }
    }

    /** A task's "not found" is common, whether it is thrown or declined. What was read to find that out is enough to follow it. */
    @Override
    void inherit(CacheSettings<?, ?> cache, RunningLoad nested, List<Object> identities, boolean hasFailed) {
        TrackedLoad tracked = nested.tracked;
        if (tracked == null || !tracked.dependencies.areComplete()) {
            super.inherit(cache, nested, identities, hasFailed);
            return;
        }
        hasTagsOfFailure |= hasFailed;
        noteView(nested.viewAt());
        dependOn(tracked.dependencies.tags());
        identities.forEach(identity -> dependOn(nested.tagsOf(identity)));
    }

    /** In an overload, reads are shed during every load. If none were stored, it would never end. */
    @Override
    void noteOutcome(CacheSettings<?, ?> cache, @Nullable Answer<?> answer, @Nullable Throwable failure) {
        if ((failure != null && Futures.causeOf(failure) instanceof OverloadedException)
                || (answer != null && answer.origin() != Answer.Origin.CURRENT)) {
            loads.forEach(load -> load.dependencies.makeBrief());
        } else {
            super.noteOutcome(cache, answer, hasTagsOfFailure ? null : failure);
        }
    }

    @Override
    public boolean isPresumed() {
        return presumedOf != null;
    }

    @Override
    public void dependOn(Collection<String> tags) {
        for (TrackedLoad load : loads) {
            if (presumedOf == null) {
                load.dependencies.dependOn(tags);
            } else if (load.dependencies.presume(tags)) {
                load.notePresumption(poolOf(presumedOf));
            }
        }
    }

    @Override
    public void untrackable(String reason) {
        for (TrackedLoad load : loads) {
            if (load.dependencies.areComplete()) {
                load.dependencies.untrackable(
                        presumedOf == null
                                ? reason
                                : "a thread named '" + poolOf(presumedOf)
                                        + "' may have worked for its loader, and there " + reason
                                        + ". If its loaders use no other thread, set singleThreadedLoads");
            }
        }
    }

    @Override
    public void readsFromSnapshot(Duration age) {
        loads.forEach(load -> load.noteSnapshotOfTask(age));
    }

    private static String poolOf(String thread) {
        return LAST_NUMBER.matcher(thread).replaceFirst("");
    }
}
