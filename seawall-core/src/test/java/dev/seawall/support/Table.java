package dev.seawall.support;

import dev.seawall.Loader;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** The rows behind a cache. It counts loads, and can hold one up after it has read its row. */
public final class Table implements Loader<Long, String> {
    private final Map<Long, String> rows = new ConcurrentHashMap<>();
    private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
    private final List<Hold> everyHold = new CopyOnWriteArrayList<>();
    private final AtomicInteger loads = new AtomicInteger();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger mostAtOnce = new AtomicInteger();

    public Table with(long id, String value) {
        put(id, value);
        return this;
    }

    public void put(long id, String value) {
        rows.put(id, value);
    }

    /** Reads a row without counting a load. */
    public String row(long id) {
        return rows.get(id);
    }

    public Hold holdNextLoad() {
        Hold hold = new Hold();
        holds.add(hold);
        everyHold.add(hold);
        return hold;
    }

    public void releaseHolds() {
        everyHold.forEach(Hold::release);
    }

    public int loads() {
        return loads.get();
    }

    public int mostAtOnce() {
        return mostAtOnce.get();
    }

    @Override
    public String load(Long id) throws InterruptedException {
        loads.incrementAndGet();
        mostAtOnce.accumulateAndGet(running.incrementAndGet(), Math::max);
        try {
            String row = rows.get(id);
            Hold hold = holds.poll();
            if (hold != null) {
                hold.stopHere();
            }
            return row;
        } finally {
            running.decrementAndGet();
        }
    }
}
