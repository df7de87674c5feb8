package dev.seawall.spring.internal.transaction;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The open connections that one thread has taken or used. Only that thread touches it. */
final class ThreadConnections {
    /** Reached only by a thread that leaks connections. */
    private static final int MAX_CONNECTIONS = 64;

    private final List<TrackedConnection> held = new ArrayList<>();
    private long checkouts;

    /** Returns the number of this checkout. */
    long nextCheckout() {
        return ++checkouts;
    }

    long checkouts() {
        return checkouts;
    }

    /** Returns whether a connection that was taken after that many checkouts is still open. */
    boolean holdsOneTakenAfter(long count) {
        return checkouts != count && held.stream().anyMatch(connection -> connection.checkout() > count);
    }

    void add(TrackedConnection connection) {
        if (!held.contains(connection)) {
            dropClosed();
            if (held.size() == MAX_CONNECTIONS) {
                held.remove(0);
            }
            held.add(connection);
        }
    }

    void remove(TrackedConnection connection) {
        held.remove(connection);
    }

    /** Returns those that the thread's next statement may go through. */
    List<TrackedConnection> inUse() {
        if (held.isEmpty()) {
            return List.of();
        }
        dropClosed();
        return held.stream().filter(connection -> !connection.isSuspended()).toList();
    }

    List<TrackedConnection> thatMayWrite() {
        List<TrackedConnection> inUse = inUse();
        if (inUse.isEmpty()) {
            return inUse;
        }
        boolean bound = inUse.size() <= BoundResources.bound().connections();
        return inUse.stream().filter(connection -> connection.mayWrite(bound)).toList();
    }

    /** Returns whether the thread holds a connection that Spring did not bind, and has run a statement. */
    boolean mayBeUnderUnknownSession(BoundResources bound) {
        List<TrackedConnection> inUse = inUse();
        return inUse.size() > bound.connections() && inUse.stream().anyMatch(TrackedConnection::wasUsed);
    }

    boolean haveChanges() {
        return inUse().stream().anyMatch(TrackedConnection::hasChanges);
    }

    /**
     * Returns the age of the oldest connection's view. One that Spring did not bind may be under an unknown session that
     * remembers rows, so its age counts from its first statement.
     */
    Duration viewAge(BoundResources bound, boolean withCursors, ViewAges ages) {
        List<TrackedConnection> inUse = new ArrayList<>(inUse());
        List<TrackedConnection> cursors = withCursors
                ? List.of()
                : inUse.stream().filter(TrackedConnection::isCursor).toList();
        // Cursors are left out, unless Spring bound one: the loader would then get that connection.
        if (!cursors.isEmpty() && inUse.size() - cursors.size() >= bound.connections()) {
            inUse.removeAll(cursors);
            cursors.forEach(TrackedConnection::leaveOutOfView);
        }
        boolean unbound = inUse.size() > bound.connections();
        boolean remembered = unbound || bound.holdsUnknown();
        Duration age =
                inUse.stream().map(connection -> connection.viewAge(remembered)).reduce(Duration.ZERO, ViewAges::older);
        return unbound ? ages.ofKeptConnection(age) : age;
    }

    /** Iterates over a copy, because the end of a connection's transaction runs callbacks. */
    void dropClosed() {
        for (TrackedConnection connection : List.copyOf(held)) {
            if (connection.isClosed()) {
                held.remove(connection);
            }
        }
    }
}
