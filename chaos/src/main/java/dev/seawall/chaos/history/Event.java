package dev.seawall.chaos.history;

import java.util.List;

/**
 * All that a history holds besides its reads. Times are on the {@link RunClock}: a start is taken before the thing
 * happens, and an end after it. A node's number is never reused.
 */
public sealed interface Event {
    /** The id of no write. It also stands for the origin of a row's first version. */
    long NO_WRITE = 0;

    /** What an auditor's load is inside of, in place of a write. */
    long AUDIT = -1;

    /** How a change is made and announced. */
    enum Style {
        WRITE,
        WRITE_ASYNC,
        SCOPE,
        /** A scope that reserves its key, and leaves the new value in the cache. */
        PUT,
        TRANSACTION,
        ROLLBACK,
        /** An invalidation, and then a change that the cache is not told of, which is read and rolled back. */
        UNANNOUNCED_ROLLBACK,
        INVALIDATE,
        CLEAR,
        /** Only {@code invalidateTag} announces the change, with one of the key's tags. */
        INVALIDATE_TAG,
        /** Only a scope's {@code addTag} does. */
        SCOPE_TAG,
        /** Only the tracked data source announces the change, as its transaction commits. */
        SQL_TRANSACTION,
        SQL_AUTO_COMMIT,
        SQL_ROLLBACK;

        public boolean isBySql() {
            return this == SQL_TRANSACTION || this == SQL_AUTO_COMMIT || this == SQL_ROLLBACK;
        }

        /** Returns whether an outbox's rows commit with the change. */
        public boolean isTransactional() {
            return this == TRANSACTION || this == SQL_TRANSACTION;
        }

        public boolean isByTag() {
            return this == INVALIDATE_TAG || this == SCOPE_TAG;
        }

        /** Returns whether the keys or tags are marked, and an outbox has them, before the commit. */
        public boolean marks() {
            return this != INVALIDATE && this != CLEAR && this != UNANNOUNCED_ROLLBACK && this != INVALIDATE_TAG;
        }
    }

    /** How a write's call ended. */
    enum Outcome {
        RETURNED,
        /** It returned, and the node then had invalidations waiting for Redis. */
        RETURNED_UNDELIVERED,
        REFUSED,
        UNCONFIRMED,
        FAILED
    }

    /** What a node did about writes that may be lost. */
    enum Remedy {
        CLEAR_ALL,
        CLEAR_SOME,
        SUSPECT
    }

    /**
     * One key of one call of a loader, or a value that a write put.
     *
     * @param call the same for all keys of a bulk load, or {@link #PUT}
     * @param origin the write that made the version that it saw
     * @param inside the write whose scope or transaction it ran in, or {@link #AUDIT}
     */
    record Load(int node, long id, long call, int key, int version, long origin, long inside, long start, long end)
            implements Event {
        public static final long PUT = 0;
    }

    /** A write is about to begin. */
    record Begun(int node, long write, Style style, List<Integer> keys, long at) implements Event {}

    /** A writer's {@code COMMIT} succeeded. A writer that is killed can commit without recording this. */
    record Committed(long write, long start, long end) implements Event {}

    /** A write's call is over. */
    record Ended(long write, Outcome outcome, long at) implements Event {}

    /** A writer read a key that it had changed and not yet committed. */
    record ReadBack(long write, int key, boolean sawOwnChange) implements Event {}

    /** A committed version, as the database lists it after the run. */
    record Version(int key, int version, long write) implements Event {}

    /**
     * A lock was granted between {@code asked} and {@code granted}.
     *
     * @param heldAt the last instant at which its holder was told that it still held it
     */
    record Held(int node, String lock, long token, long asked, long granted, long heldAt) implements Event {
        public static final long NEVER_SEEN = -1;
    }

    /** One is about to be added to an atomic value or a counter. */
    record Adding(int node, long id, String item, long at) implements Event {}

    /** An addition's call is over. Its result is the sum, or one of the constants. */
    record Added(long id, long result, long at) implements Event {
        public static final long REFUSED = 0;
        public static final long UNKNOWN = -1;
    }

    /** Redis was flushed or restarted at some instant of the span, by whose end all nodes were well again. */
    record DataLost(long start, long end) implements Event {}

    /** What {@code Seawall.stats()} said at some instant of the span. */
    record Sample(int node, boolean usingRedis, boolean delivered, long start, long end) implements Event {
        public boolean isWell() {
            return usingRedis && delivered;
        }
    }

    /** A cache's key filter has rejected so many reads on a node since the last such event. */
    record Rejected(int node, TestCache testCache, long reads, long at) implements Event {}

    /** A cache's {@code hiddenRows} rose at some instant of the span. */
    record FoundHidden(int node, TestCache testCache, long start, long end) implements Event {}

    /** A cache's auditor reached so many verdicts on a node within the span. */
    record Audited(int node, TestCache testCache, long matches, long mismatches, long start, long end)
            implements Event {}

    /** A key filter that a node asked for is in use. */
    record Rebuilt(int node, TestCache testCache, long at) implements Event {}

    /** Every node of the run has an outbox with this interval. */
    record Relaying(long interval) implements Event {}

    /** A node logged a clear that no caller had asked for, or a suspicion. */
    record Remedied(int node, Remedy remedy, String evidence, long at) implements Event {}

    /** From this instant on, the outbox of every node covers outages. */
    record Covering(long at) implements Event {}

    /** A node began to connect to a Redis server. */
    record Dialed(int node, int port, long at) implements Event {}

    /** A read was refused by the gate. */
    record Shed(int node, long start, long end) implements Event {}

    /** A call threw what the API does not allow for. The node's log has the stack trace. */
    record Threw(int node, String type, long at) implements Event {}

    /** A node's process is gone. */
    record Died(int node, long at) implements Event {}

    /** Nothing passed between a node and any server for the whole span. */
    record Cut(int node, long start, long end) implements Event {}

    /** No node reached any primary for the whole span, and all must replay or clear after it. */
    record Outage(long start, long end) implements Event {}

    /**
     * A replica took over the keys at some instant of the span.
     *
     * @param successor its port
     */
    record Failover(int successor, List<Integer> keys, long start, long end) implements Event {}

    /**
     * One step of the schedule, until every node was well again.
     *
     * @param cleared whether entries that nobody writes were all gone afterwards
     */
    record Episode(String fault, boolean recovered, boolean cleared, long start, long end) implements Event {}
}
