package dev.seawall.cdc;

import dev.seawall.AtomicValue;
import dev.seawall.CodecException;
import dev.seawall.Seawall;
import dev.seawall.SeawallLock;
import dev.seawall.sql.TrackedDataSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a capture.
 *
 * @param tracked the data source whose tracked entries follow the log, or null
 * @param interval how often the position is stored and the tables' definitions are checked
 */
record CaptureSettings(
        Seawall seawall,
        String name,
        Database database,
        List<TableMapping> mappings,
        @Nullable TrackedDataSource tracked,
        Map<String, String> debezium,
        Duration lease,
        Duration interval) {
    boolean tracks() {
        return tracked != null;
    }

    /** Where the log is, in Debezium's terms. */
    Map<String, String> connection() {
        Map<String, String> settings = database.connectorSettings();
        settings.putAll(debezium);
        return settings;
    }

    /** Two holders at once only repeat each other's work, so nothing waits for a replica. */
    SeawallLock lock() {
        return seawall.lock(redisName()).withLease(lease).withoutReplicaWait();
    }

    /** A position that Redis evicts or takes back in time costs a clear or a replay, and nothing else. */
    AtomicValue<Position> position() {
        return seawall.atomic(redisName(), Position.class).allowingEviction().withoutReplicaWait();
    }

    /** Returns null also for a position of another format. */
    @Nullable
    Position storedPosition() {
        try {
            Position position = position().get();
            return position != null && position.format() == Position.FORMAT ? position : null;
        } catch (CodecException unreadable) {
            return null;
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private String redisName() {
        return "cdc:" + name;
    }
}
