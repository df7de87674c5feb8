package dev.seawall.cdc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.AtomicValue;
import dev.seawall.SeawallException;
import dev.seawall.cdc.ChangeCapture.State;
import dev.seawall.cdc.DatabaseLog.Condition;
import dev.seawall.sql.TrackedDataSource;
import io.debezium.engine.ChangeEvent;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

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

    /** Starts the entry among a position's fingerprints that tells its file from a later namesake. */
    private static final String FILE = "file ";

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
    private Map<TableName, List<CatalogSnapshot.Table>> tables;
    /** Why tables that tracked entries depend on are missing from the log. */
    private List<Problem> gaps = List.of();

    private LogOffset resumeAt = new LogOffset("", 0);
    /** The fingerprints of the tables whose caches need no clear. */
    private Set<String> covered = Set.of();

    private @Nullable Condition clearAgainWhen;
    private LogOffset read = resumeAt;
    private @Nullable ChangeEvent<SourceRecord, SourceRecord> readUpTo;
    private @Nullable Mark mark;
    private boolean warnedOfStatements;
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
        catalog = log.catalog().withUnreadable(progress.unparsed);
        tables = byName(catalog);
    }

    /** Returns when it is no longer wanted, or when another session has to follow. */
    void run() throws SQLException, InterruptedException {
        reportProblems();
        log.claim();
        findStart();
        refreshTrackedCatalog();
        clearUncovered();
        Map<String, String> settings = plan.connection();
        settings.putAll(log.connectorSettings(resumeAt));
        try (Statements statements = log.statements(resumeAt, catalog);
                Reader reader = new Reader(plan.name(), catalog.tablesWithRows(), settings)) {
            heardAt = System.nanoTime();
            boolean goesOn = true;
            while (goesOn && wanted.getAsBoolean()) {
                List<ChangeEvent<SourceRecord, SourceRecord>> events = reader.poll();
                goesOn = take(statements);
                if (goesOn) {
                    take(events);
                    goesOn = keepHouse(reader, statements);
                }
            }
        } catch (Reader.Failure failure) {
            String table = failure.unparsedTable().orElseThrow(() -> failure);
            if (!progress.unparsed.add(table)) {
                throw failure;
            }
            LOG.warn(
                    "Debezium cannot parse the definition of {}, so each write to it clears what was read from it.",
                    table);
        }
    }

    private void findStart() throws SQLException {
        Position position = plan.storedPosition();
        String lost;
        if (position == null) {
            lost = "Redis has no position";
        } else if (!position.origin().equals(catalog.origin())) {
            lost = "The position belongs to another server or publication";
        } else if (!log.reaches(position.point()) || isOfAnotherFile(position)) {
            lost = "The database no longer has the log after the position";
        } else if (!log.describesRows()
                && !changedSince(position.fingerprints()).isEmpty()) {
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

    /** A position of version 0.1.0 does not say. */
    private boolean isOfAnotherFile(Position position) {
        return position.fingerprints().stream()
                .anyMatch(entry -> entry.startsWith(FILE)
                        && !entry.equals(FILE + log.fileOf(position.point()).orElse("")));
    }

    private List<CatalogSnapshot.Table> changedSince(Set<String> fingerprints) {
        return catalog.tables().stream()
                .filter(table -> !catalog.isUnchanged(table, fingerprints))
                .toList();
    }

    /** A transaction that is still open may have changes that will not be read, so its end calls for a second clear. */
    private void clearUncovered() throws SQLException, InterruptedException {
        List<CatalogSnapshot.Table> changed = changedSince(covered);
        covered = catalog.fingerprints(catalog.tables().stream()
                .filter(table -> catalog.isUnchanged(table, covered))
                .toList());
        if (!changed.isEmpty()) {
            Invalidations all = new Invalidations(plan.tracked());
            changed.forEach(all::addTable);
            if (covered.isEmpty()) {
                all.addAllTracked();
            }
            Condition settled = clearAgainWhen == null ? log.settled() : clearAgainWhen;
            boolean last = settled.holds();
            deliver(all);
            LOG.info(
                    "Change capture '{}' has cleared what was read from {}, which may hold changes that it cannot read.",
                    plan,
                    changed.stream().map(CatalogSnapshot.Table::id).distinct().toList());
            clearAgainWhen = last ? null : settled;
            if (last) {
                covered = catalog.fingerprints();
                progress.resets.increment();
            }
        }
        store();
    }

    /** Returns false if the position had to be given up. */
    private boolean take(Statements statements) throws SQLException, InterruptedException {
        Statements.Effects effects = statements.take().orElse(null);
        if (effects == null) {
            return true;
        }
        if (effects.redefines()) {
            LOG.info("A table of change capture '{}' was altered.", plan);
            await(effects.visible());
            stored.delete();
            return false;
        }
        Invalidations found = new Invalidations(plan.tracked());
        if (effects.anything()) {
            LOG.atLevel(warnedOfStatements ? Level.DEBUG : Level.WARN)
                    .log(
                            "Change capture '{}' clears all its caches, since the binlog has a write without its rows."
                                    + " Look for a session with a binlog_format other than ROW.",
                            plan);
            warnedOfStatements = true;
            catalog.tables().forEach(found::addTable);
            found.addAllTracked();
        }
        for (TableName name : effects.tables()) {
            tables.getOrDefault(name, List.of()).forEach(found::addTable);
            found.addTracked(name);
        }
        deliverWhen(effects.visible(), found);
        if (effects.anything() || effects.tables().stream().anyMatch(tables::containsKey)) {
            progress.resets.increment();
        }
        if (effects.changesCatalog()) {
            refreshTrackedCatalog();
        }
        return true;
    }

    private void take(List<ChangeEvent<SourceRecord, SourceRecord>> events) throws SQLException, InterruptedException {
        if (events.isEmpty()) {
            return;
        }
        Batch batch = new Batch(events, tables, progress.translator, new Invalidations(plan.tracked()));
        progress.changes.add(batch.sources().size());
        if (!batch.invalidations().isEmpty()) {
            deliverWhen(log.visible(batch.sources()), batch.invalidations());
        }
        batch.heartbeat()
                .ifPresent(heartbeat -> log.pointOf(heartbeat.value().sourceOffset())
                        .ifPresent(point -> {
                            read = point;
                            readUpTo = heartbeat;
                        }));
        heard = true;
        heardAt = System.nanoTime();
    }

    private boolean keepHouse(Reader reader, Statements statements) throws SQLException, InterruptedException {
        long now = System.nanoTime();
        if (now - nextSurvey >= 0) {
            if (!resurvey()) {
                return false;
            }
            evictUnlogged();
            checkReader();
            if (mark == null) {
                mark = new Mark(log.mark(read), now);
            }
            long rest = Math.min(
                    (System.nanoTime() - now) * SURVEY_REST, plan.interval().toNanos() * LONGEST_REST);
            nextSurvey = now + Math.max(plan.interval().toNanos(), rest);
        }
        return mark == null
                || !heard
                || mark.point().isAfter(read)
                || !statements.hasPassed(mark.point())
                || pass(mark, reader);
    }

    private boolean resurvey() throws SQLException, InterruptedException {
        CatalogSnapshot former = catalog;
        catalog = log.catalog().withUnreadable(progress.unparsed);
        if (!catalog.origin().equals(former.origin())) {
            return false;
        }
        if (!catalog.fingerprints().equals(former.fingerprints())
                || !catalog.hazards().equals(former.hazards())) {
            boolean changed = !changedSince(former.fingerprints()).isEmpty();
            if ((changed && !log.describesRows()) || !columnsOf(catalog).equals(columnsOf(former))) {
                return false;
            }
            tables = byName(catalog);
            reportProblems();
            if (changed) {
                clearAgainWhen = null;
                refreshTrackedCatalog();
            }
            clearUncovered();
        } else if (clearAgainWhen != null && clearAgainWhen.holds()) {
            clearUncovered();
        }
        return true;
    }

    /** Entries that depend on a table of which the log says nothing last only until the next survey. */
    private void evictUnlogged() throws InterruptedException {
        TrackedDataSource tracked = plan.tracked();
        if (tracked == null || !log.describesRows()) {
            return;
        }
        Invalidations found = new Invalidations(tracked);
        List<Problem> causes = new ArrayList<>();
        for (CatalogSnapshot.Table table : catalog.tables()) {
            Problem gap = table.gap();
            if (gap != null && tracked.isWatched(table.schema(), table.name())) {
                found.addTable(table);
                causes.add(gap);
            }
        }
        deliver(found);
        if (!causes.equals(gaps)) {
            gaps = causes;
            reportProblems();
        }
    }

    private void refreshTrackedCatalog() throws SQLException {
        TrackedDataSource tracked = plan.tracked();
        if (tracked != null) {
            tracked.refreshCatalog();
        }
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
            progress.problem = problem();
            progress.state = State.CAPTURING;
            LOG.info("This node now runs change capture '{}'.", plan);
        }
        return true;
    }

    private void store() {
        Set<String> fingerprints = new HashSet<>(covered);
        fingerprints.addAll(RuleCoverage.entries(plan));
        log.fileOf(resumeAt).ifPresent(file -> fingerprints.add(FILE + file));
        stored.set(new Position(catalog.origin(), resumeAt, fingerprints));
    }

    private @Nullable String problem() {
        List<Problem> problems = Stream.of(catalog.hazards(), catalog.problems(), gaps)
                .flatMap(List::stream)
                .distinct()
                .toList();
        return problems.isEmpty() ? null : Problem.report(problems);
    }

    /** A running fleet goes on with what it can still read. */
    private void reportProblems() {
        String problem = problem();
        if (problem != null) {
            progress.problem = problem;
            LOG.error("Change capture '{}' needs an administrator. {}", plan, problem);
        } else if (progress.state == State.CAPTURING) {
            progress.problem = null;
        }
    }

    private void deliverWhen(Condition visible, Invalidations invalidations) throws SQLException, InterruptedException {
        if (!visible.holds()) {
            // The earlier commits among them need not wait for the last.
            deliver(invalidations);
            await(visible);
        }
        deliver(invalidations);
    }

    /** Tries until Redis has confirmed. In a long outage the lock is lost, which ends the session. */
    private void deliver(Invalidations invalidations) throws InterruptedException {
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (true) {
            try {
                invalidations.deliver(plan.seawall()).get(LONGEST_WAIT.toNanos(), NANOSECONDS);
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

    private static Map<TableName, List<CatalogSnapshot.Table>> byName(CatalogSnapshot catalog) {
        return catalog.tables().stream().collect(Collectors.groupingBy(CatalogSnapshot.Table::key));
    }

    /** What Debezium has been told to read. */
    private static List<String> columnsOf(CatalogSnapshot catalog) {
        return catalog.tablesWithRows().stream()
                .map(table -> table.id() + table.columns())
                .toList();
    }
}
