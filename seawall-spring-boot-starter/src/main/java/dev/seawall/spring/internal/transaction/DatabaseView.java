package dev.seawall.spring.internal.transaction;

import dev.seawall.Transaction;
import java.time.Duration;

/**
 * The snapshots and sessions that a thread reads the database through. The age for a load leaves open cursors out.
 * Otherwise a job that calls cached methods for each row of a long cursor would cache nothing.
 */
interface DatabaseView extends Transaction {
    Duration age(boolean withCursors);

    SpringTransactions.ThreadState threadState();

    ViewAges ages();

    @Override
    default Duration viewAge() {
        return age(/* withCursors= */ true);
    }

    @Override
    default boolean remembersRows() {
        BoundResources bound = BoundResources.bound();
        return bound.holdsEntities()
                || bound.holdsUnwatchedSession()
                || threadState().connections.mayBeUnderUnknownSession(bound);
    }

    @Override
    default Duration viewAgeForLoad() {
        return BoundResources.bound().watchSessions(threadState().doubts)
                ? age(/* withCursors= */ false)
                : ages().unknown("through a MyBatis session whose cache Seawall cannot find");
    }
}
