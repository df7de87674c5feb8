package dev.seawall.drills;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One instance of an application that caches the versions of rows. */
interface Node extends AutoCloseable {
    /** The fallback: what a read returns when the node will not ask the database. No row has this version. */
    long REFUSED = -1;

    /** Loads those of the rows that Redis lacks, in bulk. */
    void warmUp(List<Long> ids);

    /** Returns the row's version, null if there is no such row, or {@link #REFUSED}. */
    @Nullable
    Long read(long id);

    void write(long id, Runnable change);

    /** The rows, through this node's data source. */
    Table table();

    Shop shop();

    /** Whether it is using Redis, knows of its peers if it needs to, and has no deletion left to send. */
    boolean isSettled();

    @Override
    void close();
}
