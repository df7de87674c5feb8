package dev.seawall.internal.write;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Knows which threads have changed rows through a tracked data source, and have yet to commit or roll back. */
public final class UncommittedSql {
    @SuppressWarnings("ThreadLocalUsage") // Nodes in one JVM are independent.
    private final ThreadLocal<@Nullable List<Entry>> ofThread = new ThreadLocal<>();

    /** While it is zero, a hit asks no thread-local. */
    private final AtomicInteger count = new AtomicInteger();

    /** One transaction. Another thread than its own may end it. */
    public final class Entry {
        private volatile boolean ended;

        /** Must be called once. */
        public void end() {
            ended = true;
            count.decrementAndGet();
            List<Entry> own = ofThread.get();
            if (own != null) {
                own.remove(this);
            }
        }
    }

    UncommittedSql() {}

    public Entry begin() {
        List<Entry> own = ofThread.get();
        if (own == null) {
            own = new ArrayList<>(2);
            ofThread.set(own);
        }
        own.removeIf(entry -> entry.ended);
        Entry entry = new Entry();
        own.add(entry);
        count.incrementAndGet();
        return entry;
    }

    public boolean isOnThisThread() {
        List<Entry> own = count.get() == 0 ? null : ofThread.get();
        for (int i = 0; own != null && i < own.size(); i++) {
            if (!own.get(i).ended) {
                return true;
            }
        }
        return false;
    }
}
