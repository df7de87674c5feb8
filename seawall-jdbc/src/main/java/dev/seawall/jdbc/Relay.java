package dev.seawall.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.jdbc.OutboxTable.Backlog;
import dev.seawall.jdbc.OutboxTable.Row;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers the rows that their writers left behind, and then deletes them. Every node runs one, and none claims a row or
 * remembers a position: a row that commits late is simply found late, and one that two relays find is delivered twice.
 */
final class Relay {
    private static final Logger log = LoggerFactory.getLogger(Relay.class);

    /** Counting a long backlog is slow, and so is reading far into it. Each may take about 1 / this of the time. */
    private static final int SLOW_WORK_SHARE = 20;

    private static final Duration LONGEST_REST = Duration.ofSeconds(5);

    private static final Duration CATCH_UP_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_CATCH_UP = Duration.ofSeconds(5);

    private final OutboxTable table;
    private final RowRemover remover;
    private final Seawall node;
    private final PeriodicTask task;

    private volatile Count count = new Count(Backlog.NONE, System.nanoTime(), 0);

    private final List<CompletableFuture<Void>> waiting = new CopyOnWriteArrayList<>();

    /** Whether the last drain left no row that was due. */
    private boolean emptied;

    private int lookedBackTo;
    private long lookBackAt = System.nanoTime();

    private record Count(Backlog backlog, long at, long took) {}

    Relay(OutboxTable table, RowRemover remover, Seawall node) {
        this.table = table;
        this.remover = remover;
        this.node = node;
        task = new PeriodicTask("relay", this::pass);
    }

    void start(Duration pause) {
        task.repeat(pause);
    }

    void stop() {
        task.stop();
    }

    /** Makes passes in quick succession, until one that began after this call has left nothing due. */
    CompletableFuture<Void> catchUp() {
        CompletableFuture<Void> done =
                new CompletableFuture<Void>().orTimeout(LONGEST_CATCH_UP.toMillis(), MILLISECONDS);
        waiting.add(done);
        hurryUntil(done);
        return done;
    }

    private void hurryUntil(CompletableFuture<Void> done) {
        if (!done.isDone() && task.runSoon()) {
            CompletableFuture.delayedExecutor(CATCH_UP_PAUSE.toMillis(), MILLISECONDS, Runnable::run)
                    .execute(() -> hurryUntil(done));
        } else {
            waiting.removeIf(CompletableFuture::isDone);
        }
    }

    Backlog backlog() {
        Count last = count;
        Backlog then = last.backlog();
        return then.rows() == 0 ? then : new Backlog(then.rows(), then.age().plusNanos(System.nanoTime() - last.at()));
    }

    /** Takes the newest rows. If a whole page of them is stuck, as when a shard is down, it also looks further back. */
    private void pass() throws SQLException {
        List<CompletableFuture<Void>> earlier = List.copyOf(waiting);
        int stuck = drainFrom(0);
        if (emptied) {
            earlier.forEach(done -> done.complete(null));
        }
        long start = System.nanoTime();
        if (stuck > 0 && start - lookBackAt >= 0) {
            lookedBackTo = drainFrom(Math.max(stuck, lookedBackTo));
            long end = System.nanoTime();
            lookBackAt = end + restAfter(end - start);
        }
    }

    /** Returns how many rows lie before the end of the first page of which none was delivered, or 0 if there is none. */
    private int drainFrom(int skipped) throws SQLException {
        int stuck = skipped;
        emptied = false;
        while (!task.isStopping()) {
            List<Row> page = table.due(stuck);
            List<Row> delivered = deliver(page);
            delete(delivered);
            stuck += page.size() - delivered.size();
            boolean last = page.size() < OutboxTable.PAGE;
            if (last && stuck == 0) {
                count = new Count(Backlog.NONE, System.nanoTime(), 0);
                emptied = true;
                return 0;
            }
            recount();
            if (last || delivered.isEmpty()) {
                return last ? 0 : stuck;
            }
        }
        return 0;
    }

    /** Rows that cannot be deleted hide the older ones, so they count as a backlog. */
    private void delete(List<Row> delivered) throws SQLException {
        try {
            remover.remove(delivered);
        } catch (SQLException refused) {
            try {
                recount();
            } catch (SQLException unreadable) {
                refused.addSuppressed(unreadable);
            }
            throw refused;
        }
    }

    /** Returns the rows that are done with. */
    private List<Row> deliver(List<Row> page) {
        page.stream()
                .filter(row -> row.invalidation() == null)
                .forEach(row -> log.error("Row {} of {} names no key, tag or cache, and is dropped.", row.id(), table));
        if (page.isEmpty() || offer(page).join()) {
            return page;
        }
        // One shard that is down must not hold up the rows of the others.
        List<CompletableFuture<Boolean>> singly =
                page.stream().map(row -> offer(List.of(row))).toList();
        return IntStream.range(0, page.size())
                .filter(i -> singly.get(i).join())
                .mapToObj(page::get)
                .toList();
    }

    /** Completes, within Redis's time-outs, with whether Redis confirmed. */
    private CompletableFuture<Boolean> offer(List<Row> rows) {
        List<Invalidation> invalidations =
                rows.stream().map(Row::invalidation).filter(Objects::nonNull).toList();
        try {
            return node.deliver(invalidations).handle((confirmed, failure) -> failure == null);
        } catch (IllegalStateException closing) {
            return CompletableFuture.completedFuture(false);
        }
    }

    private static long restAfter(long slowWorkNanos) {
        return Math.min(SLOW_WORK_SHARE * slowWorkNanos, LONGEST_REST.toNanos());
    }

    private void recount() throws SQLException {
        long start = System.nanoTime();
        if (start - count.at() >= restAfter(count.took())) {
            Backlog backlog = table.backlog();
            long end = System.nanoTime();
            count = new Count(backlog, end, end - start);
        }
    }
}
