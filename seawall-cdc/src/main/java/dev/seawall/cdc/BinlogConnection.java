package dev.seawall.cdc;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventHeaderV4Deserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.FormatDescriptionEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.NullEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.QueryEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.TransactionPayloadEventDataDeserializer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection that reads a binlog's statements and the names of its tables, and decodes no row. */
final class BinlogConnection implements AutoCloseable {
    private static final Duration HEARTBEAT = Duration.ofMillis(250);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);
    private static final long FIRST_EVENT = 4;

    private final Socket socket = new Socket();
    private final Map<Long, TableMapEventData> tableMaps = new HashMap<>();
    private final BinaryLogClient client;
    private volatile @Nullable Exception failure;

    /** Takes the settings that Debezium gets, so that both connections go to one server with one protection. */
    BinlogConnection(Map<String, String> settings, LogOffset start) {
        client = new BinaryLogClient(
                settings.get("database.hostname"),
                Integer.parseInt(requireNonNull(settings.get("database.port"))),
                settings.get("database.user"),
                settings.getOrDefault("database.password", ""));
        client.setServerId(newServerId());
        client.setBinlogFilename(start.file());
        client.setBinlogPosition(start.offset());
        client.setKeepAlive(false);
        client.setHeartbeatInterval(HEARTBEAT.toMillis());
        client.setConnectTimeout(Sql.TIMEOUT.toMillis());
        client.setSocketFactory(() -> {
            socket.setSoTimeout(Math.toIntExact(LONGEST_SILENCE.toMillis()));
            return socket;
        });
        client.setEventDeserializer(deserializer());
        BinlogTls.configure(client, settings);
    }

    /** A server disconnects a reader when another comes with the same id. */
    static int newServerId() {
        return ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE);
    }

    /** Returns when a file was begun, in milliseconds since the epoch. */
    static long createdAt(Map<String, String> settings, String file) {
        AtomicLong created = new AtomicLong();
        try (BinlogConnection connection = new BinlogConnection(settings, new LogOffset(file, FIRST_EVENT))) {
            connection.client.setBlocking(false);
            connection.read(event -> {
                if (event.getHeader().getEventType() == EventType.FORMAT_DESCRIPTION) {
                    created.compareAndSet(0, event.getHeader().getTimestamp());
                    connection.close();
                }
            });
            if (created.get() == 0) {
                throw new Reader.Failure("The binlog " + file + " cannot be read.", connection.failure);
            }
        }
        return created.get();
    }

    /** Hands over events until the connection ends, and none after one that could not be read. */
    void read(Consumer<Event> events) {
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient failed, Exception e) {
                fail(e);
            }

            @Override
            public void onEventDeserializationFailure(BinaryLogClient failed, Exception e) {
                fail(e);
            }
        });
        client.registerEventListener(event -> {
            // The client would keep these for ever. It would also log an exception, and go on.
            tableMaps.clear();
            try {
                if (failure == null) {
                    events.accept(event);
                }
            } catch (RuntimeException e) {
                fail(e);
            }
        });
        try {
            client.connect();
        } catch (IOException | RuntimeException e) {
            fail(e);
        }
    }

    @Nullable
    Exception failure() {
        return failure;
    }

    /** Its id in the server's process list. */
    long id() {
        return client.getConnectionId();
    }

    /** Unlike the client's own way, this cannot block on a dead server. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void fail(Exception cause) {
        if (failure == null) {
            failure = cause;
        }
        close();
    }

    @SuppressWarnings("rawtypes") // As the constructor asks.
    private EventDeserializer deserializer() {
        Map<EventType, EventDataDeserializer> decoded = new HashMap<>(Map.of(
                EventType.FORMAT_DESCRIPTION, new FormatDescriptionEventDataDeserializer(),
                EventType.ROTATE, new RotateEventDataDeserializer(),
                EventType.QUERY, new QueryEventDataDeserializer(),
                EventType.TABLE_MAP, new TableMapEventDataDeserializer(),
                EventType.TRANSACTION_PAYLOAD, new TransactionPayloadEventDataDeserializer()));
        return new EventDeserializer(
                new EventHeaderV4Deserializer(), new NullEventDataDeserializer(), decoded, tableMaps);
    }
}
