package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import dev.seawall.sql.TrackedDataSource;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Invalidates what Debezium's JSON events show to have changed, for a fleet that already has them in Kafka. It is
 * immutable and thread-safe.
 *
 * <pre>{@code
 * DebeziumEvents events = DebeziumEvents.of(seawall, TableMapping.of("products").key(products, "id", Long.class));
 * events.apply(consumer.poll(Duration.ofSeconds(1)));
 * consumer.commitSync();
 * }</pre>
 */
public final class DebeziumEvents {
    private static final Logger LOG = LoggerFactory.getLogger(DebeziumEvents.class);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);
    private static final Duration REPEAT_AFTER = Duration.ofSeconds(1);

    private final Seawall seawall;
    private final List<TableMapping> mappings;
    private final @Nullable TrackedDataSource tracked;
    private final Duration repeatAfter;
    private final Translator translator = new Translator();

    private DebeziumEvents(
            Seawall seawall, List<TableMapping> mappings, @Nullable TrackedDataSource tracked, Duration repeatAfter) {
        this.seawall = seawall;
        this.mappings = mappings;
        this.tracked = tracked;
        this.repeatAfter = repeatAfter;
    }

    /** Returns a handler for the events of these tables. A table that names no schema matches in every schema. */
    public static DebeziumEvents of(Seawall seawall, TableMapping... tables) {
        return new DebeziumEvents(
                requireNonNull(seawall, "The Seawall is null"),
                TableMapping.checked(List.of(tables)),
                null,
                REPEAT_AFTER);
    }

    /**
     * Returns a handler that invalidates the entries of tracked caches whose SQL, through this data source, read what has
     * changed. The connector must capture every table that they read. Pass it only the topics of that connector.
     *
     * @param tables mappings for caches that are not tracked, if there are any
     */
    public static DebeziumEvents of(Seawall seawall, TrackedDataSource dataSource, TableMapping... tables) {
        return new DebeziumEvents(
                requireNonNull(seawall, "The Seawall is null"),
                tables.length == 0 ? List.of() : TableMapping.checked(List.of(tables)),
                requireNonNull(dataSource, "The data source is null"),
                REPEAT_AFTER);
    }

    /**
     * Returns a handler that repeats each invalidation after another time, or never if that is zero. An event can arrive
     * before its commit is visible, and the repeat evicts what was loaded in between. The default is 1 second.
     */
    public DebeziumEvents withRepeatAfter(Duration delay) {
        if (delay.isNegative() || delay.compareTo(LONGEST_WAIT) > 0) {
            throw new IllegalArgumentException("repeatAfter is " + delay + ". Set it between zero and a minute.");
        }
        return new DebeziumEvents(seawall, mappings, tracked, delay);
    }

    /**
     * Invalidates what the records show, and returns once Redis has confirmed. Commit their offsets only then.
     *
     * @throws SeawallException if Redis has not confirmed; pass the same records again
     * @throws IllegalArgumentException if a record is not Debezium's JSON, and is in a mapped table's topic or a data
     *     source is tracked; nothing is applied
     */
    public void apply(Iterable<ConsumerRecord<String, String>> records) {
        Invalidations found = new Invalidations(tracked);
        Set<List<String>> changedKeys = new HashSet<>();
        boolean changesCatalog = false;
        for (ConsumerRecord<String, String> record : records) {
            JsonEvent event = new JsonEvent(record.topic(), record.key(), record.value());
            map(event, found.named());
            if (tracked != null) {
                boolean followsItsRow = !changedKeys.add(List.of(record.topic(), String.valueOf(record.key())));
                track(event, followsItsRow, found);
                changesCatalog |= event.statement().isPresent();
            }
        }
        if (tracked != null && changesCatalog) {
            refreshCatalog(tracked);
        }
        deliver(found);
    }

    /**
     * Like {@link #apply(Iterable)}, for one message.
     *
     * @param value null for a tombstone
     */
    public void apply(String topic, @Nullable String key, @Nullable String value) {
        apply(List.of(new ConsumerRecord<>(requireNonNull(topic, "The topic is null"), 0, 0, key, value)));
    }

    private static void track(JsonEvent event, boolean followsItsRow, Invalidations found) {
        if (event.isTombstone()) {
            // Compaction may have removed the delete, which has the whole row.
            if (!followsItsRow) {
                event.tableOfTopic().ifPresent(table -> found.addRow(table.schema(), table.table(), event.tombstone()));
            }
        } else if (event.isChange()) {
            Change change = event.isOfSnapshot() ? Change.TRUNCATE : event.change();
            for (TableName table : event.tables()) {
                found.addRow(table.schema(), table.table(), change);
                if (change.kind() == Change.Kind.DELETE && event.hasLooseText()) {
                    // It may be the first half of a change of the primary key, which InnoDB passes on with no event.
                    found.addRow(table.schema(), table.table(), new Change(Change.Kind.REKEY, change.rows()));
                }
            }
        } else if (!event.isMarker()) {
            throw event.notUnderstood();
        }
    }

    private static void refreshCatalog(TrackedDataSource tracked) {
        try {
            tracked.refreshCatalog();
        } catch (SQLException e) {
            throw new SeawallException("The database's catalog cannot be read. Apply the events again.", e);
        }
    }

    private void map(JsonEvent event, Collection<Invalidation> found) {
        for (TableMapping mapping : mappings) {
            if (event.isTombstoneOf(mapping)) {
                // The delete before it has the whole row, unless compaction has removed that.
                Change delete = event.tombstone();
                Set<String> known = delete.rows().get(0).columns();
                List<Rule> readable = mapping.rules().stream()
                        .filter(rule -> known.containsAll(rule.columns()))
                        .toList();
                translator.translate(mapping.withRules(readable), delete, column -> false, found);
            } else if (event.isOf(mapping)) {
                translator.translate(mapping, event.change(), column -> event.hasLooseText(), found);
            }
        }
    }

    private void deliver(Invalidations found) {
        if (found.isEmpty()) {
            return;
        }
        try {
            found.deliver(seawall).get(LONGEST_WAIT.toNanos(), NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new SeawallException("Redis has not confirmed the invalidations. Apply the events again.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SeawallException("The wait for Redis was interrupted. Apply the events again.", e);
        }
        if (!repeatAfter.isZero()) {
            Executor later = CompletableFuture.delayedExecutor(repeatAfter.toNanos(), NANOSECONDS);
            var unused = CompletableFuture.completedFuture(found)
                    .thenComposeAsync(again -> again.deliver(seawall), later)
                    .exceptionally(failure -> {
                        LOG.debug("A repeat of invalidations was not confirmed", failure);
                        return null;
                    });
        }
    }
}
