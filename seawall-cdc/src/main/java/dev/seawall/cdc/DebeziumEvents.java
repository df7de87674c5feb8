package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.SeawallException;
import java.time.Duration;
import java.util.LinkedHashSet;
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

    private final Seawall seawall;
    private final List<TableMapping> mappings;
    private final Duration repeatAfter;
    private final Translator translator = new Translator();

    private DebeziumEvents(Seawall seawall, List<TableMapping> mappings, Duration repeatAfter) {
        this.seawall = seawall;
        this.mappings = mappings;
        this.repeatAfter = repeatAfter;
    }

    /** Returns a handler for the events of these tables. A table that names no schema matches in every schema. */
    public static DebeziumEvents of(Seawall seawall, TableMapping... tables) {
        return new DebeziumEvents(
                requireNonNull(seawall, "The Seawall is null"),
                TableMapping.checked(List.of(tables)),
                Duration.ofSeconds(1));
    }

    /**
     * Returns a handler that repeats each invalidation after another time, or never if that is zero. An event can arrive
     * before its commit is visible, and the repeat evicts what was loaded in between. The default is 1 second.
     */
    public DebeziumEvents withRepeatAfter(Duration delay) {
        if (delay.isNegative() || delay.compareTo(LONGEST_WAIT) > 0) {
            throw new IllegalArgumentException("repeatAfter is " + delay + ". Set it between zero and a minute.");
        }
        return new DebeziumEvents(seawall, mappings, delay);
    }

    /**
     * Invalidates what the records show, and returns once Redis has confirmed. Commit their offsets only then.
     *
     * @throws SeawallException if Redis has not confirmed; pass the same records again
     * @throws IllegalArgumentException if a record in a mapped table's topic is not Debezium's JSON; nothing is applied
     */
    public void apply(Iterable<ConsumerRecord<String, String>> records) {
        Set<Invalidation> found = new LinkedHashSet<>();
        records.forEach(record -> translate(record.topic(), record.key(), record.value(), found));
        deliver(found);
    }

    /**
     * Like {@link #apply(Iterable)}, for one message.
     *
     * @param value null for a tombstone
     */
    public void apply(String topic, @Nullable String key, @Nullable String value) {
        Set<Invalidation> found = new LinkedHashSet<>();
        translate(requireNonNull(topic, "The topic is null"), key, value, found);
        deliver(found);
    }

    private void translate(String topic, @Nullable String key, @Nullable String value, Set<Invalidation> found) {
        JsonEvent event = new JsonEvent(topic, key, value);
        for (TableMapping mapping : mappings) {
            if (event.isTombstoneOf(mapping)) {
                // The delete before it has the whole row, unless compaction has removed that.
                Change delete = event.tombstone();
                Set<String> known = delete.rows().get(0).columns();
                List<Rule> readable = mapping.rules().stream()
                        .filter(rule -> known.containsAll(rule.columns()))
                        .toList();
                translator.translate(new TableMapping(mapping.schema(), mapping.table(), readable), delete, found);
            } else if (event.isOf(mapping)) {
                translator.translate(mapping, event.change(), found);
            }
        }
    }

    private void deliver(Set<Invalidation> found) {
        if (found.isEmpty()) {
            return;
        }
        try {
            seawall.deliver(found).get(LONGEST_WAIT.toNanos(), NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new SeawallException("Redis has not confirmed the invalidations. Apply the events again.", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SeawallException("The wait for Redis was interrupted. Apply the events again.", e);
        }
        if (!repeatAfter.isZero()) {
            Executor later = CompletableFuture.delayedExecutor(repeatAfter.toNanos(), NANOSECONDS);
            var unused = CompletableFuture.completedFuture(found)
                    .thenComposeAsync(seawall::deliver, later)
                    .exceptionally(failure -> {
                        LOG.debug("A repeat of {} invalidations was not confirmed", found.size(), failure);
                        return null;
                    });
        }
    }
}
