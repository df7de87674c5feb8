package dev.seawall.internal.write;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.entry.Mark;
import dev.seawall.internal.runtime.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One key of a write. */
final class KeyChange {
    final Address address;

    /** Guarded by the write's lock. */
    @Nullable
    Put put;

    /** The builds of the key filter that are known to have the key. Null if that is unknown. */
    volatile @Nullable List<Long> addedTo;

    private volatile @Nullable CompletableFuture<@Nullable Mark> latest;
    private volatile boolean hadFailure;

    KeyChange(Address address) {
        this.address = address;
    }

    /** Sends a mark after the one before it has been answered, so that Redis cannot run the two in another order. */
    synchronized CompletableFuture<@Nullable Mark> mark(Supplier<CompletableFuture<@Nullable Mark>> command) {
        CompletableFuture<@Nullable Mark> earlier = latest;
        CompletableFuture<@Nullable Mark> sent = earlier == null
                ? command.get()
                : earlier.thenCompose(answer -> {
                    if (answer == null) {
                        hadFailure = true;
                    }
                    return command.get();
                });
        latest = sent;
        return sent;
    }

    /** Returns the latest mark if it is in flight or has not lapsed, so that naming the key again needs no other. */
    @Nullable
    CompletableFuture<@Nullable Mark> markInForce(Clock clock) {
        CompletableFuture<@Nullable Mark> sent = latest;
        if (sent == null || !sent.isDone()) {
            return sent;
        }
        Mark mark = sent.join();
        return mark != null && mark.lastsUntil(clock.now()) ? sent : null;
    }

    /** Returns the latest mark, if Redis has acknowledged that one and all before it. A failed one may still be on its way. */
    @Nullable
    Mark acknowledgedMark() {
        CompletableFuture<@Nullable Mark> sent = latest;
        Mark mark = sent == null ? null : sent.getNow(null);
        return hadFailure ? null : mark;
    }

    /** Returns false only if its mark is in flight, or is watched and lasts until the instant. */
    boolean needsRenewal(long instant) {
        CompletableFuture<@Nullable Mark> sent = latest;
        if (sent != null && !sent.isDone()) {
            return false;
        }
        Mark mark = sent == null ? null : sent.join();
        return mark == null || mark.watch() == null || !mark.lastsUntil(instant);
    }

    boolean hadFailure() {
        return hadFailure;
    }
}
