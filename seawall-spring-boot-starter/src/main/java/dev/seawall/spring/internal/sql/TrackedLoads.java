package dev.seawall.spring.internal.sql;

import dev.seawall.SqlTracking;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** Finds the tracked load that a thread is running. It is static, because Hibernate makes its listeners itself. */
final class TrackedLoads {
    private static final Set<SqlTracking> nodes = new CopyOnWriteArraySet<>();

    private TrackedLoads() {}

    static void add(SqlTracking node) {
        nodes.add(node);
    }

    static void remove(SqlTracking node) {
        nodes.remove(node);
    }

    /** As {@link SqlTracking#decorate}. */
    static Runnable decorate(Runnable task) {
        Runnable decorated = task;
        for (SqlTracking node : nodes) {
            decorated = node.decorate(decorated);
        }
        return decorated;
    }

    /** Keeps the result of the calling thread's load, if it has one, out of the cache. */
    static void untrackable(String reason) {
        for (SqlTracking node : nodes) {
            SqlTracking.Load load = node.currentLoad();
            if (load != null) {
                load.untrackable(reason);
            }
        }
    }
}
