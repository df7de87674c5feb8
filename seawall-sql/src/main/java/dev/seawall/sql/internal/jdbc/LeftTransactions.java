package dev.seawall.sql.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.sql.internal.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.PooledConnection;

/**
 * Keeps a transaction from passing unseen to a connection's next borrower. Tomcat's pool hands a connection out again as it came
 * back, unlike the other common ones. Its connections are told by their being {@link PooledConnection}s. So are Druid's, where
 * this costs at most a needless invalidation.
 */
final class LeftTransactions {
    private static final String REASON = "its pool took a connection back with changes that were not committed";

    /** The driver's connections that may have open changes. Each goes when its pool discards it. */
    private final Cache<Connection, Boolean> withChanges =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    /** Is called before a connection goes back. Changes are not undone, since the pool may be set to commit them. */
    void noteReturn(Session session) {
        Commits commits = session.commits;
        try {
            if (!(session.connection instanceof PooledConnection pooled) || session.connection.isClosed()) {
                return;
            }
            if (commits.hasChanges() && !commits.autoCommits()) {
                withChanges.put(pooled.getConnection(), true);
            } else if (commits.age() != null && session.origin().dialect() != null) {
                // It has only read, and would keep its snapshot.
                commits.rollback();
            }
        } catch (SQLException broken) {
            // Its transaction ends with it.
        }
    }

    /** Makes any changes that were left open the new borrower's. */
    void noteCheckout(Session session) {
        try {
            if (session.connection instanceof PooledConnection pooled
                    && withChanges.asMap().remove(pooled.getConnection()) != null) {
                Plan plan = session.anything(REASON);
                if (plan != null) {
                    session.commits.add(null, plan, List.of(), null);
                    session.commits.noteStatement();
                }
            }
        } catch (SQLException broken) {
            // Its first statement fails too.
        }
    }
}
