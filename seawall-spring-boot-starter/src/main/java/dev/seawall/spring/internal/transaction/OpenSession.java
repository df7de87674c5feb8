package dev.seawall.spring.internal.transaction;

import dev.seawall.Transaction;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A connection or a persistence context that a thread keeps outside any transaction, as a web request does by default.
 * Its entities may be as old as the request, or changed and never saved. To Seawall it is a transaction that cannot commit.
 */
record OpenSession(Resources resources, @Nullable Long openedAt) implements Transaction {
    static @Nullable OpenSession of(Resources resources, @Nullable Long openedAt) {
        return resources.holdsEntities() || resources.holdsConnection() ? new OpenSession(resources, openedAt) : null;
    }

    @Override
    public boolean isReadOnly() {
        return true;
    }

    @Override
    public Duration viewAge() {
        if (!resources.holdsEntities()) {
            return Duration.ZERO;
        }
        return resources.holdsChanges() ? Ages.UNKNOWN : Ages.since(openedAt);
    }

    @Override
    public void afterCompletion(Completion callback) {
        callback.completed(false);
    }
}
