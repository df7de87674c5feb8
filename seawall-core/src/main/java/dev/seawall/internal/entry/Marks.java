package dev.seawall.internal.entry;

import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sets and renews the marks of open writes. A {@link Notice} ends one. */
public final class Marks {
    private static final Script MARK = Scripts.onEntry("mark.lua");
    private static final Script INVALIDATE = Scripts.onEntry("invalidate.lua");
    private static final Script RESERVE = Scripts.onEntry("reserve.lua");
    private static final Script VERSION = Scripts.onEntry("version.lua");

    /** A put whose version has expired only evicts, although nothing may have been written. So it outlasts a lease. */
    private static final long SHORTEST_VERSION_MILLIS = Duration.ofMinutes(5).toMillis();

    private final Redis redis;
    private final Clock clock;
    private final Duration term;

    public Marks(Redis redis, Clock clock, Duration term) {
        this.clock = clock;
        this.redis = redis;
        this.term = term;
    }

    /** Completes with whether Redis took the mark. */
    public CompletableFuture<Boolean> set(String key, long token, Lifetimes lifetimes) {
        return redis.tell(MARK.on(
                        key,
                        Scripts.bytes(token),
                        term.toMillis(),
                        lifetimes.tombstone().toMillis()))
                .handle((reply, failure) -> failure == null);
    }

    /** Like {@link #set}, for a write that may leave a value. Completes with null if Redis did not take the mark. */
    public CompletableFuture<@Nullable Reservation> reserve(String key, long token, Lifetimes lifetimes) {
        return sendReservation(key, token, lifetimes, true)
                .handle((reply, failure) ->
                        failure == null ? new Reservation(key, token, lifetimes, reply, clock.now()) : null);
    }

    /** Like {@link #reserve(String, long, Lifetimes)}. It leaves no value if the key has another version by now. */
    public CompletableFuture<@Nullable Reservation> reserve(EntryVersion version, long token) {
        return redis.tell(version.reserve(token, term))
                .handle((reply, failure) -> failure == null
                        ? new Reservation(version.key(), token, version.lifetimes(), reply, clock.now())
                        : null);
    }

    /**
     * Completes with the key's version, or with null while the key is being written and if Redis does not answer.
     *
     * @param token becomes the version of a key that has none
     */
    public CompletableFuture<@Nullable EntryVersion> versionOf(
            String key, EntryGenerations generations, Duration window, Lifetimes lifetimes, long token) {
        long lifeMillis = Math.max(lifetimes.maxLoad().toMillis(), SHORTEST_VERSION_MILLIS);
        CompletableFuture<@Nullable EntryVersion> read = generations
                .since(clock.now() - window.toNanos())
                .thenCompose(generation -> {
                    generations.keepFor(Duration.ofMillis(lifeMillis));
                    return redis.ask(VERSION.on(key, Scripts.bytes(token), Scripts.bytes(generation.id()), lifeMillis))
                            .thenApply(reply -> reply.isEmpty()
                                    ? null
                                    : new EntryVersion(key, generation, lifetimes, reply, clock.now()));
                });
        return Futures.orElse(read, null);
    }

    /** Like {@link #set}, and keeps the reservation if it still stands. */
    public CompletableFuture<Boolean> renewReserved(String key, long token, Lifetimes lifetimes) {
        return sendReservation(key, token, lifetimes, false).handle((reply, failure) -> failure == null);
    }

    private CompletableFuture<Reply> sendReservation(String key, long token, Lifetimes lifetimes, boolean first) {
        return redis.tell(RESERVE.on(
                key,
                Scripts.bytes(token),
                term.toMillis(),
                lifetimes.tombstone().toMillis(),
                first));
    }

    /** Returns the invalidation of one entry, which also ends the mark with this token if there is one. */
    public static Notice end(String key, CacheGeneration cache, long token, Duration tombstone) {
        Supplier<Command> command = () -> INVALIDATE.on(key, Scripts.bytes(token), tombstone.toMillis());
        return new Notice(Notice.Kind.KEY, key, key, cache, command, () -> {});
    }

    public Duration term() {
        return term;
    }

    public Duration renewalPeriod() {
        return term.dividedBy(4);
    }
}
