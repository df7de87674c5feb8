package dev.seawall.sql.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.WriteNotConfirmedException;
import dev.seawall.sql.internal.Plan;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.tomcat.jdbc.pool.PoolConfiguration;
import org.apache.tomcat.jdbc.pool.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * Follows a transaction from one borrower of a connection to the next. Unlike the other common pools, Tomcat's by default hands a
 * connection out again as it came back, with its snapshot and its open changes.
 */
final class LeftTransactions {
    private static final String REASON = "its pool took a connection back with changes that were not committed";

    private record Left(long beganAt, boolean hasChanges) {}

    /** By the driver's connection. Each goes when its pool discards that. */
    private final Cache<Connection, Left> open =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    /** Returns whether the connection's pool will leave its transaction as it is. */
    static boolean outlastReturnOf(Connection connection) throws SQLException {
        return driversOwn(connection) != null;
    }

    /** Is called before a connection goes back. */
    void noteReturn(Session session) {
        try {
            Connection own = driversOwn(session.connection);
            Duration age = own == null ? null : session.commits.age();
            if (own != null && age != null) {
                open.put(own, new Left(System.nanoTime() - age.toNanos(), session.commits.hasChanges()));
            }
        } catch (SQLException broken) {
            // Its transaction ends with it.
        }
    }

    void noteCheckout(Session session) {
        try {
            Connection own = driversOwn(session.connection);
            Left left = own == null ? null : open.asMap().remove(own);
            if (left != null) {
                Plan changes = left.hasChanges() ? session.anything(REASON) : null;
                session.commits.inherit(left.beganAt(), changes);
            }
        } catch (SQLException | WriteNotConfirmedException e) {
            // A broken connection fails at its first statement, and an invalidation is sent again.
        }
    }

    /** Returns null unless it is an open connection of a pool that leaves transactions open. */
    private static @Nullable Connection driversOwn(Connection connection) throws SQLException {
        boolean isTomcats = connection instanceof javax.sql.PooledConnection
                && Proxy.isProxyClass(connection.getClass())
                && Proxy.getInvocationHandler(connection).getClass().getName().startsWith("org.apache.tomcat.jdbc.");
        return isTomcats && !connection.isClosed() ? Tomcat.driversOwnIfLeftOpen(connection) : null;
    }

    /** Loaded only if the application has that pool. */
    private static final class Tomcat {
        static @Nullable Connection driversOwnIfLeftOpen(Connection connection) throws SQLException {
            PooledConnection pooled = connection.unwrap(PooledConnection.class);
            PoolConfiguration pool = pooled.getPoolProperties();
            boolean endsTransactions = Boolean.FALSE.equals(pool.getDefaultAutoCommit())
                    && (pool.getCommitOnReturn() || pool.getRollbackOnReturn());
            return endsTransactions ? null : pooled.getConnection();
        }
    }
}
