package dev.seawall.jdbc;

import dev.seawall.Invalidation;
import dev.seawall.Outbox.WriteLog;
import dev.seawall.SeawallException;
import dev.seawall.jdbc.OutboxTable.Listed;
import dev.seawall.jdbc.OutboxTable.Listing;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists all of a namespace's rows as of one instant, for one thread. Rows commit out of order, so there is no cursor.
 *
 * <p>While Redis is away from every node, pending rows pile up, and to fetch them all for each poll would burden the database.
 * So the older ones are remembered and only counted. A deleted row leaves a logged one for some seconds. If no logged row
 * names what a remembered one does, none of those was deleted since the last poll, and the same count means the same rows.
 */
final class LogReader {
    /** A transaction that stays open for longer than this commits among the remembered rows, and costs a full read. */
    private static final Duration RECENT = Duration.ofSeconds(5);

    private static final Duration REST_WHEN_FULL = Duration.ofSeconds(5);
    private static final long NO_CUT = Long.MIN_VALUE;

    private final OutboxTable table;
    private final int maxRows;

    /** The pending rows that were due by {@link #cut}, on the database's clock. */
    private List<Listed> remembered = List.of();

    private long cut = NO_CUT;
    private long readAt = System.nanoTime();
    private long restsUntil = readAt;

    LogReader(OutboxTable table, int maxRows) {
        this.table = table;
        this.maxRows = maxRows;
    }

    List<WriteLog.Row> read() throws SQLException {
        long begunAt = System.nanoTime();
        if (begunAt - restsUntil < 0) {
            throw full();
        }
        Listing listing = table.list(cut, maxRows + 1);
        if (cut != NO_CUT && !confirmsRemembered(listing)) {
            forget();
            listing = table.list(NO_CUT, maxRows + 1);
        }
        List<Listed> all = new ArrayList<>(remembered);
        all.addAll(listing.rows());
        forget();
        if (all.size() >= maxRows) {
            restsUntil = System.nanoTime() + REST_WHEN_FULL.toNanos();
            throw full();
        }
        remember(all.stream().filter(Listed::pending).toList(), begunAt);
        return all.stream().map(Listed::row).toList();
    }

    private boolean confirmsRemembered(Listing listing) {
        Set<@Nullable Invalidation> logged = new HashSet<>();
        // A row that names nothing is deleted without a trace.
        logged.add(null);
        listing.rows().stream()
                .filter(listed -> !listed.pending())
                .forEach(listed -> logged.add(listed.row().invalidation()));
        return listing.omitted() == remembered.size()
                && remembered.stream()
                        .noneMatch(listed -> logged.contains(listed.row().invalidation()))
                && System.nanoTime() - readAt < WriteLog.RETENTION.toNanos();
    }

    private void remember(List<Listed> pending, long begunAt) {
        readAt = begunAt;
        pending.stream()
                .filter(listed -> !listed.row().open())
                .mapToLong(Listed::dueAt)
                .max()
                .ifPresent(latestDue -> cut = latestDue - RECENT.toMillis());
        remembered = pending.stream().filter(listed -> listed.dueAt() <= cut).toList();
    }

    private void forget() {
        remembered = List.of();
        cut = NO_CUT;
    }

    private SeawallException full() {
        return new SeawallException("The table " + table + " has " + maxRows + " rows or more in this namespace.");
    }
}
