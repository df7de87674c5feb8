package dev.seawall.internal.gate;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Watchdog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's gates: the one that its caches share, and those that single caches have to themselves. */
public final class Gates implements AutoCloseable {
    private final Threads threads;
    private final Clock clock;
    private final Peers peers;
    private final Gate shared;

    /** Guarded by this object's lock. */
    private final List<Gate> all = new ArrayList<>();

    public Gates(GateSettings ofShared, Threads threads, Clock clock, Peers peers) {
        Heap.initialize(Gate.class, Lane.class, LoaderBreaker.class, Outcome.class, Permit.class, Priority.class);
        this.threads = threads;
        this.clock = clock;
        this.peers = peers;
        shared = open(ofShared);
        threads.timer().everyInRealTime(Watchdog.PERIOD, this::writeOffLostLoads);
    }

    public Gate shared() {
        return shared;
    }

    /** Adds a cache to the gate of its choice. Returns null if it has chosen none. */
    public @Nullable Lane lane(String cacheName, GateChoice choice, Predicate<Throwable> breakerFailures) {
        if (choice instanceof GateChoice.None) {
            return null;
        }
        Gate gate = choice instanceof GateChoice.Own own
                ? open(new GateSettings(own.maxConcurrentLoads(), 0, false, "ownGate"))
                : shared;
        return gate.lane(cacheName, breakerFailures);
    }

    private synchronized Gate open(GateSettings settings) {
        Gate gate = new Gate(settings, threads.timer().asScheduler(), clock::now, peers);
        all.add(gate);
        threads.addLoadersFor(gate.ceiling());
        return gate;
    }

    /** A load that the heap ran out under may never return its permit, and a few of those would block a small gate for good. */
    private void writeOffLostLoads() {
        long grace = Watchdog.GRACE.toNanos();
        if (Heap.ranOutWithin(2 * grace)) {
            all().forEach(gate -> gate.writeOff(age -> age > grace && Heap.ranOutWithin(age)));
        }
    }

    private synchronized List<Gate> all() {
        return List.copyOf(all);
    }

    @Override
    public void close() {
        all().forEach(Gate::close);
    }
}
