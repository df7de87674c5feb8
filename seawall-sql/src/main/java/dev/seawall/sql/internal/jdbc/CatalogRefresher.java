package dev.seawall.sql.internal.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.SqlTracking;
import dev.seawall.sql.internal.SqlTracker;
import dev.seawall.sql.internal.TemporaryTables;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one data source's catalog current. It reads on a thread of the node, since a caller that holds a connection could wait for
 * ever for a second one.
 */
final class CatalogRefresher {
    private static final Logger log = LoggerFactory.getLogger(CatalogRefresher.class);
    private static final Duration TICK = Duration.ofMillis(50);
    private static final Duration PERIOD = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final Duration FIRST_WAIT = Duration.ofSeconds(10);

    /**
     * What the last read found.
     *
     * @param tracker null for a database that cannot be tracked
     * @param isolation the level that the pool's connections come with
     * @param ddl how many DDL statements had been committed before it began
     */
    record Reading(Origin origin, @Nullable SqlTracker tracker, int isolation, long ddl) {}

    private final OwnConnections connections;
    private final SqlTracking tracking;
    private final @Nullable String name;
    private final TemporaryTables temporary;
    private final AtomicLong ddl = new AtomicLong();
    private final AtomicBoolean running = new AtomicBoolean();
    private final ReentrantLock oneAtATime = new ReentrantLock();
    private final CountDownLatch firstAttempt = new CountDownLatch(1);

    private volatile @Nullable Reading reading;
    private volatile long dueAt = System.nanoTime();
    private volatile boolean failing;
    private volatile boolean requested;
    private volatile boolean warnedOfName;
    private volatile Set<String> watchesSeen = Set.of();

    CatalogRefresher(
            OwnConnections connections, SqlTracking tracking, @Nullable String name, TemporaryTables temporary) {
        this.connections = connections;
        this.tracking = tracking;
        this.name = name;
        this.temporary = temporary;
    }

    /** Returns when the first read has ended, or has taken too long. */
    void start() {
        tick();
        tracking.every(TICK, this::tick);
        try {
            if (!firstAttempt.await(FIRST_WAIT.toNanos(), NANOSECONDS)) {
                noteFailure("It has not answered in " + FIRST_WAIT.toSeconds() + " s.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns null before the first read, and from DDL until the next. */
    @Nullable
    Reading current() {
        Reading last = reading;
        return last != null && last.ddl() == ddl.get() ? last : null;
    }

    void noteDdl() {
        ddl.incrementAndGet();
        tick();
    }

    void refreshSoon() {
        requested = true;
    }

    /** Makes the other nodes read their catalogs. */
    void tellOthers() {
        Reading last = reading;
        if (last != null && last.tracker() != null) {
            tracking.publish(last.tracker().newCatalogNotice());
        }
    }

    private void tick() {
        if (!running.compareAndSet(false, true)) {
            return;
        }
        boolean started = false;
        try {
            if (isDue()) {
                tracking.startJob(this::refreshInBackground);
                started = true;
            }
        } catch (RejectedExecutionException closed) {
            firstAttempt.countDown();
        } finally {
            if (!started) {
                running.set(false);
            }
        }
    }

    private boolean isDue() {
        boolean isTime = System.nanoTime() - dueAt >= 0;
        return failing ? isTime : takeNews() || isTime || requested || current() == null;
    }

    /** Returns whether another node has reported a catalog since the last call. */
    @SuppressWarnings("ReferenceEquality") // It is the same set until the watches change.
    private boolean takeNews() {
        Set<String> before = watchesSeen;
        Set<String> now = tracking.knownWatches();
        watchesSeen = now;
        Reading last = reading;
        SqlTracker tracker = last == null ? null : last.tracker();
        return now != before
                && tracker != null
                && now.stream().anyMatch(watch -> !before.contains(watch) && tracker.hintsAtNewCatalog(watch));
    }

    /** Reads the catalog. If it has changed, what was read under the former one is invalidated. */
    void refresh() throws SQLException {
        Optional<String> formerTag;
        oneAtATime.lock();
        try {
            formerTag = read(reading);
        } finally {
            oneAtATime.unlock();
        }
        if (formerTag.isPresent()) {
            tellOthers();
            tracking.beginWrite(watches -> List.of(formerTag.get())).end(/* mayHaveCommitted= */ true);
        }
    }

    private void refreshInBackground() {
        try {
            requested = false;
            Set<String> watches = tracking.knownWatches();
            refresh();
            warnOfSharedName(watches);
            dueAt = System.nanoTime() + PERIOD.toNanos();
            failing = false;
        } catch (SQLException | RuntimeException e) {
            dueAt = System.nanoTime() + RETRY.toNanos();
            if (tracking.isOpen()) {
                noteFailure(e.toString());
            }
        } finally {
            running.set(false);
            firstAttempt.countDown();
        }
    }

    /** Takes watches from before the read, since later ones may be of a schema that is newer than it. */
    private void warnOfSharedName(Set<String> watches) {
        Reading last = reading;
        SqlTracker tracker = last == null ? null : last.tracker();
        if (tracker == null || warnedOfName) {
            return;
        }
        tracker.foreignSchemaAmong(watches).ifPresent(schema -> {
            warnedOfName = true;
            log.warn(
                    "Two databases seem to share the name '{}': entries depend on its schema '{}', which this data source does"
                            + " not see. Each write to one then invalidates every tracked entry of the other. If they share no"
                            + " table, give each its own name, with seawall.database-names.<bean> or attach(node, name).",
                    tracker.database(),
                    schema);
        });
    }

    /** Returns the tag of the former catalog, if it has changed. */
    private Optional<String> read(@Nullable Reading last) throws SQLException {
        long committed = ddl.get();
        return connections.use(connection -> {
            Origin origin = Origin.of(connection);
            SqlTracker tracker = last == null ? null : last.tracker();
            Optional<String> formerTag = Optional.empty();
            int isolation = connection.getTransactionIsolation();
            if (origin.dialect() == null) {
                tracker = null;
            } else if (tracker == null) {
                tracker = SqlTracker.open(
                        name != null ? name : SqlTracker.defaultName(connection), connection, temporary);
            } else {
                formerTag = tracker.refresh(connection);
            }
            reading = new Reading(origin, tracker, isolation, committed);
            return formerTag;
        });
    }

    private void noteFailure(String cause) {
        if (!failing) {
            failing = true;
            log.warn(
                    "SQL tracking cannot read a database's catalog, and keeps trying. {} {}",
                    current() == null
                            ? "Meanwhile loads from it are not cached, and writes to it invalidate every tracked entry."
                            : "Meanwhile it uses the last one.",
                    cause);
        }
    }
}
