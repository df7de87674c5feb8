package dev.seawall;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's invalidations in the database until Redis has them, so that they outlive a writer that is cut off and dies.
 * Applications use the implementation in {@code seawall-jdbc}, and call none of these methods. Only {@link #start}, {@link #close} and
 * calls on a thread that holds a database connection may block. Every future must have a deadline.
 */
public interface Outbox {
    /** Called once, as the node starts. From now on, what writers leave behind is to go to {@link Seawall#deliver}. */
    void start(Seawall node, String namespace);

    /** Stores invalidations in the calling thread's transaction, which may write. An exception refuses the write. */
    Receipt record(List<Invalidation> invalidations);

    /**
     * Like {@link #record}, on the JDBC connection that is about to commit the change. Returns null if that connection does not
     * lead to the outbox.
     */
    default @Nullable Receipt recordOn(AutoCloseable connection, List<Invalidation> invalidations) {
        return null;
    }

    /** Returns whether SQL is the outbox's own change of its table, which SQL tracking must not take for a write. */
    default boolean isOwnStatement(String sql) {
        return false;
    }

    /**
     * Stores invalidations for a change that is yet to be committed in a transaction that is out of reach.
     * They are not to be delivered while this node lives and has not settled them. A failure refuses the write.
     */
    CompletableFuture<Receipt> announce(List<Invalidation> invalidations);

    /** Takes, on the caller's thread, the invalidations of a committed change. They are stored if settled as unconfirmed. */
    Receipt keep(List<Invalidation> invalidations);

    /**
     * Delivers at once what writers have left behind, and completes when nothing that was due is left. Reads of Redis wait
     * for that after an outage in which a node vanished. It may be called before {@link #start}.
     */
    default CompletableFuture<Void> catchUp() {
        return CompletableFuture.completedFuture(null);
    }

    /** Returns, without blocking, how many invalidations of the whole namespace were overdue at the last look. */
    long backlog();

    /** Returns, without blocking, how long ago the oldest of the {@link #backlog} was stored, or zero. */
    Duration backlogAge();

    /** Called once, before {@link #start}. Returns null unless every write of this node can be polled by the others. */
    default @Nullable WriteLog writeLog() {
        return null;
    }

    /** Called as the node closes, after its last write, and also if it fails to start. */
    void close();

    /** Stands for invalidations that were handed over together. */
    @FunctionalInterface
    interface Receipt {
        /**
         * Called once, when the write has ended. The future completes when what Redis did not confirm is sure to be delivered.
         *
         * @param committed false if the change was refused or rolled back, and also if its transaction's outcome is unknown
         * @param confirmed whether Redis has confirmed the write's invalidations
         */
        CompletableFuture<Void> settle(boolean committed, boolean confirmed);
    }

    /** The recent writes of all nodes, from which a node that cannot reach Redis learns which local entries are still current. */
    interface WriteLog {
        /** How long a write stays in the log, at least, once Redis has it and its change is committed. */
        Duration RETENTION = Duration.ofSeconds(5);

        /** Completes with the whole log, as it was at one instant after this call. It has every write that had returned by then. */
        CompletableFuture<List<Row>> poll();

        /** Adds a row that is open for {@link #RETENTION}, so that no node relies on the log for a cache, or for any if that is null. */
        void suspend(@Nullable String cache);

        /**
         * One row of the log.
         *
         * @param id the same in each poll
         * @param invalidation null for a row that concerns every cache
         * @param open whether its change may be committed only after this poll
         */
        record Row(long id, @Nullable Invalidation invalidation, boolean open) {}
    }
}
