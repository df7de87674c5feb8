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
import org.jspecify.annotations.Nullable;

/** The loads that a thread may be working for, though it runs none of them. Each takes what the thread reads as its own. */
final class PresumedLoads extends Dependent implements SqlTracking.Load {
    private final List<TrackedLoad> loads;
    private final String thread = Thread.currentThread().getName();

    private PresumedLoads(List<TrackedLoad> loads) {
        this.loads = loads;
    }

    static @Nullable PresumedLoads of(List<TrackedLoad> loads) {
        return loads.isEmpty() ? null : new PresumedLoads(loads);
    }

    @Override
    SqlTracking.Load sql() {
        return this;
    }

    @Override
    void noteView(long instant) {
        loads.forEach(load -> load.presumeView(instant));
    }

    /** A read outside a load accepts a copy for a whole window, so a write may be on its way to this node. */
    @Override
    void noteAgeOf(Copy<?> copy, CacheSettings<?, ?> cache) {
        long currentAt = copy.currentAt();
        for (TrackedLoad load : loads) {
            long oldest = load.beganAt() - cache.maxStaleness().toNanos();
            load.presumeView(Math.max(currentAt, oldest) - lagOf(copy, cache));
        }
    }

    /** In an overload, reads are shed during every load. If none were stored, it would never end. */
    @Override
    void noteOutcome(CacheSettings<?, ?> cache, @Nullable Answer<?> answer, @Nullable Throwable failure) {
        if ((failure != null && Futures.causeOf(failure) instanceof OverloadedException)
                || (answer != null && answer.origin() != Answer.Origin.CURRENT)) {
            loads.forEach(TrackedLoad::noteBackup);
        } else {
            super.noteOutcome(cache, answer, failure);
        }
    }

    @Override
    public boolean isPresumed() {
        return true;
    }

    @Override
    public void dependOn(Collection<String> tags) {
        loads.forEach(load -> load.dependencies.presume(tags, thread));
    }

    @Override
    public void untrackable(String reason) {
        String explained =
                "a thread named '" + TaskSites.poolOf(thread) + "' may have worked for its loader, and there " + reason;
        loads.forEach(load -> load.dependencies.untrackable(explained));
    }

    @Override
    public void readsFromSnapshot(Duration age) {
        loads.forEach(load -> load.presumeSnapshot(age));
    }
}
