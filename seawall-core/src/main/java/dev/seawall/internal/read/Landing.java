package dev.seawall.internal.read;

import dev.seawall.internal.cache.ValueTags;
import dev.seawall.internal.entry.Lease;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.local.Content;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Flight;
import dev.seawall.internal.local.Life;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The end of a flight whose load has returned a value that other callers could have. */
final class Landing<V> {
    private final LocalCopies<V> local;
    private final ValueTags valueTags;
    private final Flight<V> flight;
    private final Object identity;
    private final RunningLoad load;
    private final Content<V> content;
    private final EntryGenerations generations;
    private final long deadline;
    private final @Nullable Watch watch;

    Landing(
            LocalCopies<V> local,
            ValueTags valueTags,
            Flight<V> flight,
            Object identity,
            RunningLoad load,
            Content<V> content,
            EntryGenerations generations,
            long deadline,
            @Nullable Watch watch) {
        this.local = local;
        this.valueTags = valueTags;
        this.flight = flight;
        this.load = load;
        this.content = content;
        this.generations = generations;
        this.deadline = deadline;
        this.watch = watch;
        this.identity = identity;
    }

    /** Redis does not get the value. This node keeps it for a window if it is cacheable. */
    void withoutFill(boolean cacheable) {
        withoutFill(cacheable, watch);
    }

    /** As for a marked key, this node keeps the value for a window, or until the watch reports the end of the write. */
    void underMarkedTag(@Nullable Watch watchOnTag) {
        withoutFill(true, watchOnTag);
    }

    private void withoutFill(boolean cacheable, @Nullable Watch revokes) {
        if (isTagWrittenHere()) {
            overtaken();
            return;
        }
        Copy<V> copy = copyOfLoad(true, revokes);
        if (cacheable && !load.isFromSnapshot()) {
            local.keep(flight, copy);
        }
        land(copy);
    }

    /** A tag may have been written during the load, so the value answers only the waiters who came before that began. */
    void overtaken() {
        land(copyOfLoad(false, watch));
    }

    void withFill(CompletableFuture<Lease.Result> filled, int generation, Life life) {
        if (isTagWrittenHere()) {
            overtaken();
            return;
        }
        Copy<V> copy = copyOfLoad(true, watch);
        local.keep(flight, copy);
        Futures.whenDone(filled, (result, never) -> {
            if (result instanceof Lease.Fill fill) {
                Life stored = (fill.provisional() ? life.withoutGrace() : life).plus(fill.expiresAt());
                Copy.Sighting sighting = new Copy.Sighting(fill.sentAt(), generation, fill.watch());
                long knownAt = generations.ifReliable(load.snapshotAt());
                local.replace(identity, copy, Copy.ofEntry(content, generations, stored, knownAt, sighting));
            } else if (result == Lease.Refusal.OVERTAKEN || load.isFromSnapshot()) {
                local.drop(identity, copy);
            }
        });
        land(copy);
    }

    /** Later writes on this node change the count that the copy is kept with. */
    private boolean isTagWrittenHere() {
        return generations.hasValueTags() && valueTags.areWrittenHereSince(generations, load.beganAt());
    }

    private Copy<V> copyOfLoad(boolean current, @Nullable Watch revokes) {
        // Only Redis can show that no write came between a snapshot and its load.
        long knownAt = current && !load.isFromSnapshot() ? generations.ifReliable(load.beganAt()) : Clock.NEVER;
        return Copy.ofLoad(content, generations, deadline, knownAt, revokes);
    }

    /** A waiter takes any load that began after its own read, which an older snapshot would betray. */
    private void land(Copy<V> copy) {
        local.land(
                flight, load.isFromSnapshot() ? new Flight.HandedOver<>() : new Flight.Shared<>(copy, load.origin()));
    }
}
