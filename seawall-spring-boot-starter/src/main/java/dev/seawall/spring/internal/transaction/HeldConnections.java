package dev.seawall.spring.internal.transaction;

import java.sql.Connection;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the calling thread's connection to a pool, and never opens one. It needs spring-jdbc. */
final class HeldConnections {
    private HeldConnections() {}

    static @Nullable Connection of(DataSource pool) {
        if (TransactionSynchronizationManager.getResource(pool) instanceof ConnectionHolder holder
                && holder.getConnectionHandle() != null) {
            return holder.getConnection();
        }
        for (Map.Entry<Object, Object> bound :
                TransactionSynchronizationManager.getResourceMap().entrySet()) {
            Connection connection = BoundResources.connectionOfSession(bound.getKey(), bound.getValue(), pool);
            if (connection != null) {
                return connection;
            }
        }
        return null;
    }
}
