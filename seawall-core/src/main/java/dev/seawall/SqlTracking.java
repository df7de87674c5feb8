package dev.seawall;

import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a node's SQL reads and writes, as tags. Applications use {@code seawall-sql}, and call none of these methods.
 *
 * <p>A <em>watch</em> is a tag that stands for a table or a column. Writers name only the tags of what is watched, so an
 * entry is stored only once every writer knows of its watches.
 */
public interface SqlTracking {
    /**
     * Returns the load of a tracked cache that the calling thread is running, or those that it works for or is {@linkplain
     * Load#isPresumed presumed} to, or null. While a load runs elsewhere, this may walk the thread's stack.
     */
    @Nullable
    Load currentLoad();

    /** Returns false only if {@link #currentLoad} would return null. It is quick. */
    boolean mayBeInLoad();

    /** Returns a task that works for the same loads as the calling thread does now, and is presumed to work for no others. */
    Runnable decorate(Runnable task);

    /**
     * Begins a write, before the first statement of a transaction that changes rows. Until it ends, the calling thread's
     * reads of tracked caches go to the database. This sends nothing to Redis.
     *
     * @param tagsFor returns the tags of all that the transaction has changed so far, given the watches. The write's own
     *     methods call it on their thread, and the node's own threads if the commit is slow or late. It gets the same set until the watches change.
     */
    Write beginWrite(Function<Set<String>, ? extends Collection<String>> tagsFor);

    /** Returns the watches as this node last saw them, without asking Redis. It is the same set until they change. */
    Set<String> knownWatches();

    /**
     * Completes with the watches that changes which were committed before this call must heed. The tags of such changes
     * then go to {@link Seawall#deliver}. It fails with {@link RedisUnavailableException} if Redis cannot be used.
     */
    CompletableFuture<Set<String>> readWatches();

    /** Adds a watch that no entry may hold yet, for an hour at least. It does not wait, and a failure is ignored. */
    void publish(String watch);

    /** Returns the calling thread's transaction, as the node's {@link Transactions} reports it, or null. */
    @Nullable
    Transaction currentTransaction();

    /** As {@link Outbox#isOwnStatement}. Such a statement must not begin a write, which would store rows in turn. */
    boolean isOutboxStatement(String sql);

    /** Returns false once the node has begun to close. */
    boolean isOpen();

    /** Repeats a task on the node's timer until the node closes. It must not block. */
    void every(Duration period, Runnable task);

    /**
     * Runs a task that may block, on a thread that the node interrupts as it closes.
     *
     * @throws java.util.concurrent.RejectedExecutionException if the node is closed
     */
    void startJob(Runnable job);

    /** How the tags are named. */
    interface TagScheme {
        /** Returns whether writers name a tag, and those that it stands for, only while it is a watch. */
        boolean isWatch(String tag);

        /** Returns the tag of the whole table that a tag belongs to, which may be the tag itself, or null. */
        @Nullable
        String tableOf(String tag);
    }

    /** One run of a tracked cache's loader. It is thread-safe. */
    interface Load {
        /** Returns true if the thread may as well be working for somebody else. */
        boolean isPresumed();

        /** Adds the tags of a query, with their watches. Beyond 64, the table with the most is depended on as a whole. */
        void dependOn(Collection<String> tags);

        /** Keeps the result out of the cache. The reason follows "because" in a log line, so it must hold no values. */
        void untrackable(String reason);

        /** As {@link LoadContext#readsFromSnapshot}. */
        void readsFromSnapshot(Duration age);
    }

    /** The sessions of one database. */
    @FunctionalInterface
    interface Sessions {
        /** Returns the ids of those that are running a statement, which may be the application's. It may block. */
        Set<Long> busy() throws Exception;
    }

    /** The changes of one transaction, or of one statement that commits itself. One thread at a time may use it. */
    interface Write {
        /**
         * Marks the tags and stores them in the outbox, just before the commit. That takes one round trip, or none if there
         * are no tags. After an exception, roll back and call {@link #end}.
         *
         * @param connection the JDBC connection that will commit, for {@link Outbox#recordOn}, or null
         * @throws RedisUnavailableException if a STRONG cache has tags, and Redis did not take the marks
         * @throws IllegalStateException if there are tags, and the node is closed
         */
        void beforeCommit(@Nullable AutoCloseable connection);

        /**
         * Says that the database may commit after {@link #end}, as when a connection broke in the middle of a statement. The tags
         * then stay marked until its sessions show that it no longer can. That takes one round trip now.
         */
        void expectLateCommit(Sessions database);

        /**
         * Ends the write, after the commit or the rollback. It asks for the tags again, since there may be new watches.
         * Later calls do nothing.
         *
         * @param mayHaveCommitted false only if nothing was committed
         * @throws WriteNotConfirmedException if a STRONG cache's invalidation did not reach Redis
         */
        void end(boolean mayHaveCommitted);
    }
}
