package dev.seawall.drills;

import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The rows as the nodes of one run see them. Queries are counted here, outside both contenders. */
final class Table {
    private final Database database;
    private final Settings settings;
    private final Meter meter;
    private final long origin;
    private final Map<Long, Runnable> stalls;
    private final Map<Long, Duration> timeouts;

    /** What a data access layer makes of its driver's time-out. */
    static final class TimedOutException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TimedOutException() {
            super(new SQLTimeoutException("The query timed out"));
        }
    }

    Table(Database database, Settings settings, Meter meter) {
        this.database = database;
        this.settings = settings;
        this.meter = meter;
        origin = System.nanoTime();
        stalls = new ConcurrentHashMap<>();
        timeouts = new ConcurrentHashMap<>();
        database.reset(settings.rows());
    }

    private Table(Table same, Database database) {
        this.database = database;
        settings = same.settings;
        meter = same.meter;
        origin = same.origin;
        stalls = same.stalls;
        timeouts = same.timeouts;
    }

    /** Returns the same rows, reached through a wrapper of the pool. */
    Table through(UnaryOperator<DataSource> wrapper) {
        return new Table(this, database.through(wrapper));
    }

    Database database() {
        return database;
    }

    @Nullable
    Long readPrimary(long id) {
        return read(id, Long.MAX_VALUE);
    }

    @Nullable
    Long readReplica(long id) {
        return read(id, now());
    }

    /** Reads many rows of the primary in one query. */
    Map<Long, Long> readAll(Collection<Long> ids) {
        meter.queryBegan();
        try {
            return database.latestVersions(ids, settings.queryTime());
        } finally {
            meter.queryEnded();
        }
    }

    /** For a key filter, which is built before the measuring starts. */
    Stream<Long> ids() {
        return database.ids().stream();
    }

    void update(long id, long version) {
        database.addVersion(id, version, now() + settings.replicaLag().toNanos());
    }

    /** Makes the next query for this row run the stall once it has its result, as if its thread were paused. */
    void stallNextRead(long id, Runnable stall) {
        stalls.put(id, stall);
    }

    /** Makes every query for this row hold its connection for a time, and then throw {@link TimedOutException}. */
    void timeOut(long id, Duration after) {
        timeouts.put(id, after);
    }

    private @Nullable Long read(long id, long replicatedBy) {
        Long version;
        meter.queryBegan();
        try {
            version = database.latestVersion(id, replicatedBy, timeouts.getOrDefault(id, settings.queryTime()));
        } finally {
            meter.queryEnded();
        }
        if (timeouts.containsKey(id)) {
            throw new TimedOutException();
        }
        Runnable stall = stalls.remove(id);
        if (stall != null) {
            stall.run();
        }
        return version;
    }

    private long now() {
        return System.nanoTime() - origin;
    }
}
