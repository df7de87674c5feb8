package dev.seawall.spring.internal.transaction;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The isolation level at which one {@code DataSource} hands out its connections. To ask may cost a round trip, so each
 * physical connection is asked once. Where a pool hides them, the first answers for all.
 */
final class DefaultIsolation {
    private static final Logger log = LoggerFactory.getLogger(DefaultIsolation.class);

    private final Map<Object, Integer> levels = Caffeine.newBuilder()
            .weakKeys()
            .executor(Runnable::run)
            .<Object, Integer>build()
            .asMap();

    /** Returns what the connection's level is remembered under. */
    Object keyOf(Connection connection) {
        try {
            Connection physical = connection.unwrap(Connection.class);
            return physical == null || physical == connection ? this : physical;
        } catch (SQLException | RuntimeException hidden) {
            return this;
        }
    }

    boolean isOfOneConnection(Object key) {
        return key != this;
    }

    /** Without an answer, each transaction is taken to read one snapshot. */
    int of(Connection connection, Object key) {
        Integer level = levels.get(key);
        if (level == null) {
            try {
                level = connection.getTransactionIsolation();
            } catch (SQLException | RuntimeException e) {
                log.debug("The connection did not tell its isolation level", e);
                level = Connection.TRANSACTION_SERIALIZABLE;
            }
            levels.put(key, level);
        }
        return level;
    }

    void forget(Object key) {
        levels.remove(key);
    }
}
