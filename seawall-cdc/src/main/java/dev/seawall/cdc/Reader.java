package dev.seawall.cdc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.SeawallException;
import dev.seawall.cdc.internal.StartingOffset;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of Debezium's engine, from which batches are pulled. It stops reading while they are not. */
final class Reader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    private static final Duration STOP_WAIT = Duration.ofSeconds(20);
    private static final long POLL_MILLIS = 50;
    private static final Pattern UNPARSED = Pattern.compile("change event for table (.+) whose schema isn't known");

    private final BlockingQueue<List<ChangeEvent<SourceRecord, SourceRecord>>> batches = new ArrayBlockingQueue<>(1);
    private final AtomicReference<@Nullable ChangeEvent<SourceRecord, SourceRecord>> confirmed =
            new AtomicReference<>();
    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private final Thread thread;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    /** The engine has failed or lost its connection, which may be the fault of what it was reading. */
    static final class Failure extends SeawallException {
        private static final long serialVersionUID = 1L;

        Failure(String message, @Nullable Throwable cause) {
            super(message, cause);
        }

        /** Returns the table whose definition Debezium has skipped, if it has failed at a row of that. */
        Optional<String> unparsedTable() {
            return Stream.iterate(getCause(), Objects::nonNull, Throwable::getCause)
                    .flatMap(cause ->
                            UNPARSED.matcher(String.valueOf(cause.getMessage())).results())
                    .map(found -> found.group(1))
                    .findFirst();
        }
    }

    Reader(String name, List<CatalogSnapshot.Table> tables, Map<String, String> connectorSettings) {
        Properties settings = settings(name, tables);
        settings.putAll(connectorSettings);
        engine = DebeziumEngine.create(Connect.class)
                .using(settings)
                .using(Reader.class.getClassLoader())
                .using(OffsetCommitPolicy.always())
                .using((success, message, error) -> failure = error)
                .notifying(this::handOver)
                .build();
        thread = new Thread(engine, "seawall-cdc-" + name + "-engine");
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the next records, or none after a short wait. */
    List<ChangeEvent<SourceRecord, SourceRecord>> poll() throws InterruptedException {
        List<ChangeEvent<SourceRecord, SourceRecord>> batch = batches.poll(POLL_MILLIS, MILLISECONDS);
        if (batch == null && !thread.isAlive()) {
            throw new Failure("Debezium has stopped.", failure);
        }
        return batch == null ? List.of() : batch;
    }

    /** Lets the database discard its log up to this record. Debezium is told of no other. */
    void confirm(ChangeEvent<SourceRecord, SourceRecord> record) {
        confirmed.set(record);
    }

    @Override
    public void close() {
        closed = true;
        // Stopping can block on a dead connection, so it gets a thread that can be left behind.
        Thread stopper = new Thread(this::stop, thread.getName() + "-stop");
        stopper.setDaemon(true);
        stopper.start();
        try {
            stopper.join(STOP_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (stopper.isAlive()) {
            LOG.warn("Debezium has not stopped within {} s, and is left to finish.", STOP_WAIT.toSeconds());
        }
    }

    private void stop() {
        try {
            while (thread.isAlive()) {
                try {
                    engine.close();
                } catch (IllegalStateException | IOException startingOrStopping) {
                    LOG.trace("Debezium cannot be stopped now", startingOrStopping);
                }
                thread.join(POLL_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void handOver(
            List<ChangeEvent<SourceRecord, SourceRecord>> batch,
            DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
            throws InterruptedException {
        boolean taken = false;
        while (!taken && !closed) {
            taken = batches.offer(batch, POLL_MILLIS, MILLISECONDS);
        }
        ChangeEvent<SourceRecord, SourceRecord> record = confirmed.getAndSet(null);
        if (record != null) {
            committer.markProcessed(record);
            committer.markBatchFinished();
        }
    }

    private static Properties settings(String name, List<CatalogSnapshot.Table> tables) {
        Properties settings = new Properties();
        // Debezium waits for a minute if an engine that is still stopping has MBeans of the same name.
        String run = "seawall_" + name + "_"
                + Integer.toHexString(ThreadLocalRandom.current().nextInt());
        settings.put("name", run);
        settings.put("topic.prefix", run);
        settings.put("offset.storage", StartingOffset.class.getName());
        settings.put("table.include.list", anyOf(tables.stream().map(CatalogSnapshot.Table::id)));
        settings.put("column.include.list", anyOf(tables.stream().flatMap(Reader::columnsOf)));
        settings.put("skipped.operations", "none");
        settings.put("tombstones.on.delete", "false");
        settings.put("decimal.handling.mode", "string");
        settings.put("event.converting.failure.handling.mode", "fail");
        settings.put("errors.max.retries", "0");
        settings.put("extended.headers.enabled", "false");
        settings.put("heartbeat.interval.ms", "100");
        settings.put("poll.interval.ms", "20");
        settings.put("max.batch.size", "2048");
        settings.put("max.queue.size", "8192");
        settings.put("max.queue.size.in.bytes", Integer.toString(32 << 20));
        settings.put("record.processing.threads", "1");
        return settings;
    }

    private static Stream<String> columnsOf(CatalogSnapshot.Table table) {
        return table.columns().stream().map(column -> table.id() + "." + column);
    }

    /** Debezium takes patterns, and splits them at commas even inside \Q and \E. */
    private static String anyOf(Stream<String> names) {
        // The dot is nothing's name. It keeps the list from being empty, which would match all.
        return Stream.concat(Stream.of("."), names)
                .distinct()
                .map(name -> name.codePoints()
                        .mapToObj(c -> c < 128 && !Character.isLetterOrDigit(c) && c != '_'
                                ? "\\x%02x".formatted(c)
                                : Character.toString(c))
                        .collect(Collectors.joining()))
                .collect(Collectors.joining(","));
    }
}
