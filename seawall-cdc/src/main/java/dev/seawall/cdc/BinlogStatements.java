package dev.seawall.cdc;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a binlog beside Debezium, for what that passes over: DDL, writes that are logged as statements, the commits of XA
 * transactions, and writes to tables whose rows it does not read. Findings are merged until they are taken, so nothing queues.
 */
final class BinlogStatements implements Statements {
    private static final Pattern XA = Pattern.compile("XA (END|COMMIT|ROLLBACK) (.*)");
    private static final int MOST_NAMES = 10_000;

    private final Binlog log;
    private final BinlogConnection connection;
    private final Thread thread;
    private final Set<String> schemas;
    private final Set<TableName> withRows;
    private final Set<TableName> mapped;
    private final boolean tracks;

    // Only the reading thread touches these.
    private final Map<String, Set<TableName>> prepared = new HashMap<>();
    private Set<TableName> ofTransaction = new HashSet<>();

    // Guarded by this.
    private LogOffset read;
    private Found found = new Found();

    private LogOffset taken;

    private static final class Found {
        final Set<TableName> tables = new HashSet<>();
        boolean anything;
        boolean redefines;
        boolean changesCatalog;

        @Nullable
        LogOffset last;
    }

    /** With {@code tracks}, every table of the server counts, and otherwise only those of the catalog. */
    BinlogStatements(
            Binlog log, BinlogConnection connection, LogOffset start, CatalogSnapshot catalog, boolean tracks) {
        this.log = log;
        this.connection = connection;
        this.tracks = tracks;
        mapped = catalog.tables().stream().map(CatalogSnapshot.Table::key).collect(Collectors.toSet());
        withRows = catalog.tablesWithRows().stream()
                .map(CatalogSnapshot.Table::key)
                .collect(Collectors.toSet());
        schemas = mapped.stream().map(TableName::schema).collect(Collectors.toSet());
        read = start;
        taken = start;
        thread = new Thread(
                () -> connection.read(this::accept), Thread.currentThread().getName() + "-statements");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public Optional<Effects> take() throws SQLException {
        if (!thread.isAlive()) {
            throw new Reader.Failure("The reader of the binlog's statements has stopped.", connection.failure());
        }
        Found news;
        synchronized (this) {
            news = found;
            found = new Found();
            taken = read;
        }
        LogOffset last = news.last;
        return last == null
                ? Optional.empty()
                : Optional.of(new Effects(
                        news.tables, news.anything, news.redefines, news.changesCatalog, log.visible(last)));
    }

    @Override
    public boolean hasPassed(LogOffset point) {
        return !point.isAfter(taken);
    }

    @Override
    public void close() {
        connection.close();
    }

    private synchronized void accept(Event event) {
        if (event.getData() instanceof RotateEventData next) {
            read = new LogOffset(next.getBinlogFilename(), next.getBinlogPosition());
            return;
        }
        examine(event);
        long end = event.<EventHeaderV4>getHeader().getNextPosition();
        if (end > read.offset()) {
            read = new LogOffset(read.file(), end);
        }
    }

    private void examine(Event event) {
        switch (event.getHeader().getEventType()) {
            case GTID, GTID_TAGGED, ANONYMOUS_GTID, MARIADB_GTID -> ofTransaction = new HashSet<>();
            case TABLE_MAP -> written(event.getData());
            case QUERY -> executed(event.getData());
            case TRANSACTION_PAYLOAD ->
                event.<TransactionPayloadEventData>getData()
                        .getUncompressedEvents()
                        .forEach(this::examine);
            // A LOAD DATA that is logged as a statement, and the server's own word that the log has a gap.
            case EXECUTE_LOAD_QUERY, INCIDENT -> news().anything = true;
            default -> {}
        }
    }

    private void written(TableMapEventData map) {
        TableName table = new TableName(map.getDatabase(), map.getTable());
        ofTransaction.add(table);
        if (!withRows.contains(table)) {
            changed(Set.of(table));
        }
    }

    private void executed(QueryEventData query) {
        Matcher xa = XA.matcher(query.getSql());
        if (xa.matches()) {
            xa(xa.group(1), xa.group(2));
            return;
        }
        LoggedStatement statement = LoggedStatement.of(query.getDatabase(), query.getSql());
        switch (statement.kind()) {
            case HARMLESS -> {}
            case CATALOG -> news().changesCatalog = true;
            case ROWS -> changed(statement.tables());
            case DEFINITION -> {
                news().changesCatalog = true;
                found.redefines |= statement.tables().stream().anyMatch(withRows::contains);
                changed(statement.tables());
            }
            case SCHEMA -> {
                news().changesCatalog = true;
                found.anything |=
                        statement.tables().stream().map(TableName::schema).anyMatch(schemas::contains);
            }
            case ANY -> {
                news().anything = true;
                ofTransaction.addAll(mapped);
                changed(statement.tables());
            }
        }
    }

    /** The log has an XA transaction's rows at its prepare, and loads read the old ones until its commit. */
    private void xa(String step, String id) {
        if (step.equals("END")) {
            if (prepared.size() >= MOST_NAMES) {
                prepared.clear();
            }
            prepared.put(id, ofTransaction);
            return;
        }
        Set<TableName> tables = prepared.remove(id);
        if (step.equals("COMMIT") && tables == null) {
            news().anything = true;
        } else if (step.equals("COMMIT") && tables != null) {
            changed(tables);
        }
    }

    private void changed(Set<TableName> tables) {
        for (TableName table : tables) {
            if (found.tables.size() >= MOST_NAMES) {
                news().anything = true;
            } else if (tracks || mapped.contains(table)) {
                news().tables.add(table);
            }
        }
    }

    /** Returns the findings, which now reach to the event that is being read. */
    private Found news() {
        found.last = read;
        return found;
    }
}
