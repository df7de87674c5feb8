package dev.seawall.internal.read;

import dev.seawall.internal.cache.Degradation;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Watchdog;
import dev.seawall.internal.write.OpenWrites;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Runs a chain of steps as a {@link Call} of the current thread, blocking or not. */
public final class Calls {
    private final OpenWrites writes;
    private final RunningLoads running;
    private final Clock clock;
    private final Executor workers;
    private final boolean leavesSlowLoads;

    public Calls(
            Degradation<?, ?> degradation, OpenWrites writes, RunningLoads running, Clock clock, Executor workers) {
        this.writes = writes;
        this.running = running;
        this.clock = clock;
        this.workers = workers;
        leavesSlowLoads = degradation.fallbackAfter() != null;
    }

    /** For a chain that may load. To leave a slow load behind, the caller must not be the one that runs it. */
    <T> T loading(Function<Call, CompletableFuture<T>> chain) {
        return blocking(call -> leavesSlowLoads && !call.isImpatient() ? call.await(async(chain)) : chain.apply(call));
    }

    <T> T blocking(Function<Call, CompletableFuture<T>> chain) {
        Call call = withDependents(Call.blocking(clock.now(), running.current(), writes.view(), writes.isInScope()));
        return call.drive(chain.apply(call));
    }

    <T> CompletableFuture<T> async(Function<Call, CompletableFuture<T>> chain) {
        Call call = withDependents(Call.async(clock.now(), running.current(), workers));
        return Watchdog.watch(Futures.from(chain.apply(call)), workers);
    }

    private Call withDependents(Call call) {
        if (call.outer == null) {
            call.dependent = running.handoffs.find();
        }
        return call;
    }
}
