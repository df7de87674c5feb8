package dev.seawall.internal.lock;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Watchdog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes locks one after the other, all or none. Every caller takes them in the order of their keys, so none deadlock. */
final class Acquisition {
    private final Locks locks;
    private final Clock clock;
    private final List<LockName> names;
    private final LockSettings settings;
    private final long deadline;
    private final @Nullable Thread thread;

    private final CompletableFuture<LockHandle> result = new CompletableFuture<>();
    private final List<Ownership> taken = new ArrayList<>();
    private volatile CompletableFuture<Ownership> awaited = new CompletableFuture<>();
    private volatile boolean awaitedIsTaken;

    Acquisition(
            Locks locks,
            Clock clock,
            List<LockName> names,
            LockSettings settings,
            long deadline,
            @Nullable Thread thread) {
        this.locks = locks;
        this.clock = clock;
        this.names = names;
        this.settings = settings;
        this.deadline = deadline;
        this.thread = thread;
    }

    /** Cancelling the result, if that succeeds, gives back whatever has been taken or is about to be. */
    CompletableFuture<LockHandle> start() {
        Futures.detach(result.whenComplete((handle, failure) -> awaited.cancel(false)));
        takeNext();
        Watchdog.whenLost(result, deadline - clock.now(), Runnable::run, this::giveUp);
        return result;
    }

    /** The heap ran out and a step was lost, perhaps the one that took a lock in. */
    private void giveUp() {
        if (result.completeExceptionally(Watchdog.failure())) {
            if (!awaitedIsTaken && awaited.isDone() && !awaited.isCompletedExceptionally()) {
                taken.add(awaited.join());
            }
            Futures.detach(giveBack());
        }
    }

    private void takeNext() {
        CompletableFuture<Ownership> next = new CompletableFuture<>();
        awaited = next;
        awaitedIsTaken = false;
        if (result.isDone()) {
            next.cancel(false);
        }
        Futures.detach(next.whenComplete((ownership, failure) -> {
            if (failure == null) {
                taken.add(ownership);
                awaitedIsTaken = true;
                goOn();
            } else {
                fail(failure);
            }
        }));
        if (!next.isDone()) {
            locks.join(names.get(taken.size()), new Waiter(settings, deadline, thread, next));
        }
    }

    private void goOn() {
        if (taken.size() < names.size()) {
            takeNext();
        } else if (taken.stream().allMatch(ownership -> ownership.lease().loss() == null)) {
            LockHandle handle = handle();
            if (!result.complete(handle)) {
                Futures.detach(handle.release());
            }
        } else if (clock.now() < deadline) {
            // One was lost during the wait for another.
            Futures.detach(giveBack().thenRun(this::takeNext));
        } else {
            fail(locks.notAcquired("Could not hold all of " + names + " together in time"));
        }
    }

    private void fail(Throwable failure) {
        Futures.detach(giveBack().thenRun(() -> result.completeExceptionally(failure)));
    }

    private CompletableFuture<Void> giveBack() {
        LockHandle handle = handle();
        taken.clear();
        return Futures.quietly(handle.release());
    }

    private LockHandle handle() {
        return locks.handleOf(List.copyOf(taken), thread != null);
    }
}
