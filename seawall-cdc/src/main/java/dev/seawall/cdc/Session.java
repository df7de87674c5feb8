package dev.seawall.cdc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.AtomicValue;
import dev.seawall.CodecException;
import dev.seawall.Invalidation;
import dev.seawall.SeawallException;
import dev.seawall.cdc.ChangeCapture.State;
import dev.seawall.cdc.DatabaseLog.Condition;
import io.debezium.engine.ChangeEvent;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the log from the stored position, for as long as nothing goes wrong. Three rules of order keep it from losing a change:
 *
 * <ul>
 *   <li>A commit is visible before its last invalidation, so that no load in between stays.
 *   <li>Redis confirms, then the position is stored, and then the database may discard its log.
 *   <li>A new point is fixed before the caches are cleared, and their tables' fingerprints are stored after that.
 * </ul>
 */
final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final Duration LONGEST_START = Duration.ofMinutes(2);
    /** An idle reader still sends heartbeats. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

    private static final long RETRY_MILLIS = 100;
    // Reading the catalogue may take a twentieth of the time, but happens at least at every fifth interval.
    private static final int SURVEY_REST = 20;
    private static final int LONGEST_REST = 5;

    private final CaptureSettings plan;
    private final DatabaseLog log;
    private final Progress progress;
    private final BooleanSupplier wanted;
    private final AtomicValue<Position> stored;

    private CatalogSnapshot catalog;
    private LogOffset resumeAt = new LogOffset("", 0);
    /** The fingerprints of the tables whose caches need no clear. */
    private Set<String> covered = Set.of();

    private @Nullable Condition clearAgainWhen;
    private LogOffset read = resumeAt;
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> readUpTo;
    private @Nullable Mark mark;
    private boolean heard;
    private long heardAt = System.nanoTime();
    private long nextSurvey = heardAt;

    private record Mark(LogOffset point, long madeAt) {}

    Session(CaptureSettings plan, DatabaseLog log, Progress progress, BooleanSupplier wanted) throws SQLException {
        this.plan = plan;
        this.log = log;
        this.progress = progress;
        this.wanted = wanted;
        stored = plan.position();
        catalog = log.catalog(plan.mappings());
    }

    /** Returns when it is no longer wanted, or when another session has to follow. */
    void run() throws SQLException, InterruptedException {
        reportProblems();
        log.claim();
        findStart();
        clearUncovered();
        try (Reader reader = new Reader(plan.name(), catalog.tables(), connectorSettings())) {
            heardAt = System.nanoTime();
            boolean goesOn = true;
            while (goesOn && wanted.getAsBoolean()) {
                goesOn = take(reader.poll()) && keepHouse(reader);
            }
        }
    }

    private void findStart() throws SQLException {
        Position position = storedPosition();
        String lost;
        if (position == null) {
            lost = "Redis has no position";
        } else if (!position.origin().equals(catalog.origin())) {
            lost = "The position belongs to another server or publication";
        } else if (!log.reaches(position.point())) {
            lost = "The database no longer has the log after the position";
        } else if (!log.describesRows() && !position.fingerprints().equals(catalog.fingerprints())) {
            lost = "A table's definition or mapping has changed";
        } else {
            resumeAt = position.point();
            read = resumeAt;
            covered = position.fingerprints();
            return;
        }
        LOG.warn("{}, so change capture '{}' starts at the log's end.", lost, plan);
        resumeAt = log.startAtEnd();
        read = resumeAt;
    }

    private @Nullable Position storedPosition() {
        try {
            Position position = stored.get();
            return position != null && position.format() == Position.FORMAT ? position : null;
        } catch (CodecException unreadable) {
            return null;
        }
    }

    private Map<String, String> connectorSettings() {
        Map<String, String> settings = plan.database().connectorSettings();
        settings.putAll(plan.debezium());
        settings.putAll(log.connectorSettings(resumeAt));
        return settings;
    }

    /** A transaction that is still open may have changes that will not be read, so its end calls for a second clear. */
    private void clearUncovered() throws SQLException, InterruptedException {
        covered = catalog.fingerprints().stream().filter(covered::contains).collect(Collectors.toSet());
        List<String> caches = catalog.tables().stream()
                .filter(table -> !covered.contains(catalog.fingerprint(table)))
                .flatMap(table -> table.mapping().caches().stream())
                .distinct()
                .toList();
        if (!caches.isEmpty()) {
            Condition settled = clearAgainWhen == null ? log.settled() : clearAgainWhen;
            boolean last = settled.holds();
            deliver(caches.stream().map(Invalidation::ofCache).toList());
            LOG.info("Change capture '{}' has cleared {}, which may hold changes that it cannot read.", plan, caches);
            clearAgainWhen = last ? null : settled;
            if (last) {
                covered = catalog.fingerprints();
                progress.resets.increment();
            }
        }
        store();
    }

    private boolean take(List<ChangeEvent<SourceRecord, SourceRecord>> events)
            throws SQLException, InterruptedException {
        if (events.isEmpty()) {
            return true;
        }
        Batch batch = new Batch(events, catalog, progress.translator);
        if (batch.altersTable()) {
            LOG.info("A table of change capture '{}' was altered.", plan);
            stored.delete();
            return false;
        }
        if (!batch.invalidations().isEmpty()) {
            Condition visible = log.visible(batch.sources());
            if (!visible.holds()) {
                // The batch's earlier commits need not wait for the last.
                deliver(batch.invalidations());
                await(visible);
            }
            deliver(batch.invalidations());
        }
        batch.heartbeat()
                .ifPresent(heartbeat -> log.pointOf(heartbeat.value().sourceOffset())
                        .ifPresent(point -> {
                            read = point;
                            readUpTo = heartbeat;
                        }));
        heard = true;
        heardAt = System.nanoTime();
        return true;
    }

    private boolean keepHouse(Reader reader) throws SQLException, InterruptedException {
        long now = System.nanoTime();
        if (now - nextSurvey >= 0) {
            if (!resurvey()) {
                return false;
            }
            checkReader();
            if (mark == null) {
                mark = new Mark(log.mark(read), now);
            }
            long rest = Math.min(
                    (System.nanoTime() - now) * SURVEY_REST, plan.interval().toNanos() * LONGEST_REST);
            nextSurvey = now + Math.max(plan.interval().toNanos(), rest);
        }
        return mark == null || !heard || mark.point().isAfter(read) || pass(mark, reader);
    }

    private boolean resurvey() throws SQLException, InterruptedException {
        CatalogSnapshot former = catalog;
        catalog = log.catalog(plan.mappings());
        if (!catalog.origin().equals(former.origin())) {
            return false;
        }
        if (!catalog.fingerprints().equals(former.fingerprints())) {
            if (!log.describesRows() || !idsOf(catalog).equals(idsOf(former))) {
                return false;
            }
            reportProblems();
            clearAgainWhen = null;
            clearUncovered();
        } else if (clearAgainWhen != null && clearAgainWhen.holds()) {
            clearUncovered();
        }
        return true;
    }

    private void checkReader() throws SQLException {
        Duration silence = Duration.ofNanos(System.nanoTime() - heardAt);
        if (silence.compareTo(heard ? LONGEST_SILENCE : LONGEST_START) > 0 || (heard && !log.hasReader(silence))) {
            throw new Reader.Failure("Debezium is not connected to the log.", null);
        }
    }

    private boolean pass(Mark passed, Reader reader) throws SQLException {
        // Debezium makes a new slot, and says nothing, if the slot goes just as it starts.
        if (progress.state != State.CAPTURING && !log.reaches(resumeAt)) {
            return false;
        }
        LogOffset next = log.resumePoint(passed.point(), read);
        if (next.isAfter(resumeAt)) {
            resumeAt = next;
            progress.advances.increment();
        }
        store();
        if (readUpTo != null) {
            reader.confirm(readUpTo);
        }
        mark = null;
        progress.caughtUpAt = passed.madeAt();
        if (progress.state != State.CAPTURING) {
            progress.problem = catalog.problems().isEmpty() ? null : Problem.report(catalog.problems());
            progress.state = State.CAPTURING;
            LOG.info("This node now runs change capture '{}'.", plan);
        }
        return true;
    }

    private void store() {
        stored.set(new Position(catalog.origin(), resumeAt, covered));
    }

    /** A running fleet goes on with what it can still read. */
    private void reportProblems() {
        if (!catalog.problems().isEmpty()) {
            progress.problem = Problem.report(catalog.problems());
            LOG.error("Change capture '{}' may miss changes. {}", plan, progress.problem);
        } else if (progress.state == State.CAPTURING) {
            progress.problem = null;
        }
    }

    /** Tries until Redis has confirmed. In a long outage the lock is lost, which ends the session. */
    private void deliver(Collection<Invalidation> invalidations) throws InterruptedException {
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (true) {
            try {
                plan.seawall().deliver(invalidations).get(LONGEST_WAIT.toNanos(), NANOSECONDS);
                return;
            } catch (ExecutionException | TimeoutException e) {
                if (!wanted.getAsBoolean() || System.nanoTime() - deadline > 0) {
                    throw new SeawallException("Redis has not confirmed the invalidations.", e);
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    private void await(Condition visible) throws SQLException, InterruptedException {
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        for (long pause = 1; !visible.holds(); pause = Math.min(2 * pause, RETRY_MILLIS)) {
            if (!wanted.getAsBoolean() || System.nanoTime() - deadline > 0) {
                throw new SeawallException(
                        "A logged commit is still not visible. It may wait for a synchronous replica.");
            }
            Thread.sleep(pause);
        }
    }

    private static List<String> idsOf(CatalogSnapshot catalog) {
        return catalog.tables().stream().map(CatalogSnapshot.Table::id).toList();
    }
}
