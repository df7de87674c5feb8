package dev.seawall.sql.internal.jdbc;

import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.Changes;
import dev.seawall.sql.internal.Effect;
import dev.seawall.sql.internal.Plan;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one transaction has changed, and the node's write that stands for it. */
final class PendingWrite {
    private final TrackedDatabase database;

    // The node's timer asks for the tags of a slow or late commit, so this object's lock guards these three.
    private final Changes changes = new Changes();
    private @Nullable Set<String> watchesOfTags;
    private Set<String> tags = Set.of();

    private SqlTracking.@Nullable Write write;
    private @Nullable EarlyWrites early;
    private boolean hasDdl;
    private boolean outdatesCatalog;

    PendingWrite(TrackedDatabase database) {
        this.database = database;
    }

    /** Adds one execution. The text is null for a write that has none. */
    void add(EarlyWrites.@Nullable Text text, Plan plan, List<@Nullable Object> parameters, @Nullable List<?> keys) {
        if (plan.effects().contains(Effect.DDL)) {
            hasDdl = true;
            outdatesCatalog |= plan.touchesAnything() != null;
        }
        SqlTracking node = database.nodeForWrites();
        if (node == null) {
            addEarly(text);
            return;
        }
        synchronized (this) {
            database.add(changes, plan, parameters, keys);
            watchesOfTags = null;
        }
        beginOn(node);
    }

    /** From now on, the calling thread's reads of tracked caches go to the database. */
    void begin() {
        SqlTracking node = database.nodeForWrites();
        if (node != null) {
            beginOn(node);
        }
    }

    /** Marks what a commit would make stale. An exception forbids that commit. */
    void mark(Connection connection) {
        if (write != null) {
            write.beforeCommit(connection);
        }
    }

    void expectLateCommit() {
        if (write != null) {
            write.expectLateCommit(database.sessions());
        }
    }

    /**
     * Ends the node's write.
     *
     * @param goesOn whether the changes may still be open, so that a later commit must invalidate them again
     */
    void end(boolean mayHaveCommitted, boolean goesOn) {
        SqlTracking.Write ended = write;
        write = null;
        if (goesOn && ended != null) {
            beginOn(database.requireNode());
        }
        try {
            if (mayHaveCommitted && hasDdl && database.nodeForWrites() != null) {
                database.noteDdl(outdatesCatalog);
            }
            if (mayHaveCommitted && early != null) {
                database.committed(early);
            }
        } finally {
            if (ended != null) {
                ended.end(mayHaveCommitted);
            }
        }
    }

    private void addEarly(EarlyWrites.@Nullable Text text) {
        if (early == null) {
            early = new EarlyWrites();
        }
        if (text == null) {
            early.addUnknown();
        } else {
            early.add(text);
        }
    }

    private void beginOn(SqlTracking node) {
        if (write == null) {
            write = node.beginWrite(this::tagsFor);
        }
    }

    /** It is asked before the commit and after it, and mostly nothing has changed. */
    @SuppressWarnings("ReferenceEquality") // It is the same set until the watches change.
    private synchronized Set<String> tagsFor(Set<String> watches) {
        if (watches != watchesOfTags) {
            tags = database.tagsOf(changes, watches);
            watchesOfTags = watches;
        }
        return tags;
    }
}
