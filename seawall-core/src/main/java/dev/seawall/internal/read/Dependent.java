package dev.seawall.internal.read;

import dev.seawall.Answer;
import dev.seawall.SqlTracking;
import dev.seawall.internal.cache.CacheSettings;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.local.Copy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tracked loads that depend on what a thread reads. Each way in which a read of a cache can be answered reports to it. */
abstract class Dependent {
    /** Takes the thread's SQL, and the tags of the entries that it reads. */
    abstract SqlTracking.Load sql();

    /** Notes that the thread has read something which may lack the commits after the instant. */
    abstract void noteView(long instant);

    /** Notes how old a copy that the thread has read may be. */
    abstract void noteAgeOf(Copy<?> copy, CacheSettings<?, ?> cache);

    /** Passes the tags of a cached value to the loads that have read it, if any. */
    static void passUp(@Nullable Dependent reader, CacheSettings<?, ?> cache, Copy<?> copy) {
        if (reader != null && reader.accepts(cache)) {
            reader.sql()
                    .dependOn(copy.generations().valueTags().stream()
                            .map(Tag::name)
                            .toList());
            reader.noteAgeOf(copy, cache);
        }
    }

    /** Takes what a load that the thread asked for has read. A failure follows in {@link #noteOutcome}. */
    void inherit(CacheSettings<?, ?> cache, RunningLoad nested, List<Object> identities, boolean hasFailed) {
        if (!accepts(cache) || hasFailed) {
            return;
        }
        noteView(nested.viewAt());
        for (Object identity : identities) {
            if (nested.isDeclined(identity)) {
                sql().untrackable("it read a value of cache '" + cache.name() + "' that cannot be cached");
            }
            sql().dependOn(nested.tagsOf(identity));
        }
    }

    /** A loader may catch a failure, as for "not found", and nothing tells which rows that came from. */
    void noteOutcome(CacheSettings<?, ?> cache, @Nullable Answer<?> answer, @Nullable Throwable failure) {
        if (accepts(cache) && failure != null) {
            sql().untrackable("its read of cache '" + cache.name() + "' failed");
        }
    }

    /** Until Redis has taken a loaded value, nothing shows that its replica had every write. */
    static long lagOf(Copy<?> copy, CacheSettings<?, ?> cache) {
        return copy.isFromRedis() ? 0 : cache.replicaLag().toNanos();
    }

    private boolean accepts(CacheSettings<?, ?> cache) {
        if (!cache.tracksSql()) {
            sql().untrackable("it read cache '" + cache.name() + "', which does not track SQL");
        }
        return cache.tracksSql();
    }
}
