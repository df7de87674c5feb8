package dev.seawall.spring.internal.sql;

import dev.seawall.spring.internal.transaction.SqlReporter;
import dev.seawall.sql.TrackedDataSource;
import java.sql.Connection;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one {@code DataSource} bean from its first use. Reading its catalog any earlier would start a pool that the
 * application has yet to configure, or never needs.
 */
final class BeanReporter implements SqlReporter {
    private final TrackedDataSource tracked;
    private final boolean mayDelegate;
    private final Consumer<TrackedDataSource> attach;
    private volatile boolean started;

    /** @param mayDelegate whether its connections may all come from other beans, so that there is nothing to track */
    BeanReporter(DataSource source, boolean mayDelegate, Consumer<TrackedDataSource> attach) {
        tracked = TrackedDataSource.wrap(source);
        this.mayDelegate = mayDelegate;
        this.attach = attach;
    }

    /** The catalog is read while this thread holds no connection, since the pool may have only one. */
    @Override
    public void beforeCheckout() {
        if (!mayDelegate) {
            start();
        }
    }

    @Override
    public Connection track(Connection connection) {
        start();
        return tracked.track(connection);
    }

    @Override
    public @Nullable Object unwrap(Class<?> type) {
        if (type != TrackedDataSource.class || (mayDelegate && !started)) {
            return null;
        }
        start();
        return tracked;
    }

    /** Threads that come together all attach, so that none of them queries unseen. */
    private void start() {
        if (!started) {
            attach.accept(tracked);
            started = true;
        }
    }
}
