package dev.seawall;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a node's invalidations in the database until Redis has them, so that they outlive a writer that is cut off and dies.
 * Applications use the implementation in {@code seawall-jdbc}, and call none of these methods. Every future must have a
 * deadline, and may complete on any thread.
 */
public interface Outbox {
    /** Called once, as the node starts. From now on, what writers leave behind is to go to {@link Seawall#deliver}. */
    void start(Seawall node, String namespace);

    /** Stores invalidations in the calling thread's transaction, which may write. An exception refuses the write. */
    Receipt record(List<Invalidation> invalidations, Transaction transaction);

    /**
     * Stores invalidations, without blocking, for a change that is yet to be committed in a transaction that is out of reach.
     * They are not to be delivered while this node lives and has not settled them. A failure refuses the write.
     */
    CompletableFuture<Receipt> announce(List<Invalidation> invalidations);

    /** Stores, without blocking, the invalidations of a committed change that Redis did not confirm. */
    CompletableFuture<Void> keep(List<Invalidation> invalidations);

    /** Returns, without blocking, how many invalidations of the whole namespace were overdue at the last look. */
    long backlog();

    /** Returns, without blocking, how long ago the oldest of the {@link #backlog} was stored, or zero. */
    Duration backlogAge();

    /** Called as the node closes, after its last write, and also if it fails to start. */
    void close();

    /** Stands for invalidations that were stored together. */
    @FunctionalInterface
    interface Receipt {
        /**
         * Called once, when the write has ended, and must not block.
         *
         * @param discard true if they are stored and no longer needed; otherwise, if they are stored, they are to be delivered
         */
        void settle(boolean discard);
    }
}
