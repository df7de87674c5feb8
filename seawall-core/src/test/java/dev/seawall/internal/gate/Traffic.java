package dev.seawall.internal.gate;

import static dev.seawall.internal.gate.Priority.CALLER;
import static dev.seawall.internal.gate.Simulation.millis;
import static dev.seawall.internal.gate.Simulation.seconds;

import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Simulated callers of one cache, and what became of their loads. */
final class Traffic {
    static final long HUNG = seconds(1_000_000);

    final Lane lane;
    LongSupplier loadTime;
    Throwable loadFailure;
    Supplier<Object> keys = Traffic::newKey;

    /** Runs a load, and calls back when it ends. */
    Consumer<Runnable> loader;

    int started;
    int running;
    int mostRunning;
    int shed;
    long longestWait;
    Throwable lastRefusal;

    private final Simulation simulation;

    Traffic(Simulation simulation, Lane lane, LongSupplier loadTime) {
        this.simulation = simulation;
        this.lane = lane;
        this.loadTime = loadTime;
        loader = done -> simulation.after(this.loadTime.getAsLong(), done);
    }

    static Object newKey() {
        return new Object();
    }

    Traffic on(Database database) {
        loader = done -> database.query(loadTime.getAsLong(), done);
        return this;
    }

    /** Threads that each miss again as soon as they are answered, or a millisecond after being shed. */
    Traffic threads(int count) {
        for (int i = 0; i < count; i++) {
            missForEver();
        }
        return this;
    }

    Traffic burst(int misses) {
        for (int i = 0; i < misses; i++) {
            miss(() -> {});
        }
        return this;
    }

    /** Misses that keep coming whatever happens to them, in bursts separated by {@code gap}. */
    Traffic arrivals(int perSecond, long duration, LongSupplier gap) {
        long sent = 0;
        for (long at = 0; at <= duration; at += gap.getAsLong()) {
            int due = (int) (at * perSecond / seconds(1) - sent);
            simulation.after(at, () -> burst(due));
            sent += due;
        }
        return this;
    }

    private void missForEver() {
        miss(this::missForEver);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void miss(Runnable then) {
        long asked = simulation.now();
        lane.enter(CALLER, keys.get()).whenComplete((permit, refusal) -> {
            longestWait = Math.max(longestWait, simulation.now() - asked);
            if (refusal != null) {
                shed++;
                lastRefusal = refusal;
                simulation.after(millis(1), then);
                return;
            }
            started++;
            mostRunning = Math.max(mostRunning, ++running);
            loader.accept(() -> {
                running--;
                permit.release(loadFailure);
                then.run();
            });
        });
    }
}
