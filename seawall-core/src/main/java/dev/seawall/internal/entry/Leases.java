package dev.seawall.internal.entry;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Takes leases, and keeps alive those that this node holds. */
public final class Leases {
    private static final Script ACQUIRE = Scripts.onEntry("acquire_empty.lua", "acquire.lua");
    private static final Script UNTRACK = Script.of(Scripts.class, "untrack.lua");
    private static final Duration RENEWAL = Duration.ofMillis(500);

    private final Redis redis;
    private final Clock clock;
    private final Tokens tokens;
    private final Set<Lease> held = ConcurrentHashMap.newKeySet();

    /** The answer to a request for a lease. */
    public sealed interface Decision permits Lease, Denial {}

    /** Why there is no lease. */
    public enum Denial implements Decision {
        MARKED,
        FILLED,
        LEASED,
        UNANSWERED
    }

    /**
     * What a lease is wanted for.
     *
     * @param spentDeadline the deadline of a value that the reader has seen and cannot use, or 0
     * @param silent whether others should go ahead as if there were no lease
     */
    public record Claim(
            String key,
            EntryGenerations generations,
            Generation generation,
            int shape,
            long spentDeadline,
            boolean silent,
            Lifetimes lifetimes) {}

    public Leases(Redis redis, Clock clock, Tokens tokens, Timer timer) {
        this.redis = redis;
        this.clock = clock;
        this.tokens = tokens;
        timer.every(RENEWAL.dividedBy(2), () -> held.forEach(lease -> lease.renewIfOlderThan(RENEWAL)));
    }

    public CompletableFuture<Decision> acquire(Claim claim) {
        Command acquire = ACQUIRE.on(
                claim.key(),
                Scripts.bytes(tokens.next()),
                Scripts.bytes(claim.generation().id()),
                Scripts.bytes(claim.shape()),
                claim.spentDeadline(),
                claim.silent() ? 0 : Lease.TERM.toMillis(),
                (claim.silent()
                                ? claim.lifetimes()
                                        .maxLoad()
                                        .plus(claim.lifetimes().tombstone())
                                : Lease.KEPT)
                        .toMillis());
        return redis.ask(acquire).handle((reply, failure) -> {
            if (failure != null) {
                return Denial.UNANSWERED;
            }
            if (!reply.text(0).equals("granted")) {
                return Denial.valueOf(reply.text(0).toUpperCase(Locale.ROOT));
            }
            Lease lease = new Lease(redis, clock, claim, reply, held::remove);
            if (!claim.silent()) {
                held.add(lease);
            }
            return lease;
        });
    }

    /** Frees the room that Redis set aside to track a key which was read, found missing, and not leased. */
    public void untrack(String key) {
        Futures.detach(redis.tell(UNTRACK.on(key)));
    }

    public int held() {
        return held.size();
    }

    public CompletableFuture<Void> releaseAll() {
        return Futures.all(held.stream().map(Lease::release).toList());
    }
}
