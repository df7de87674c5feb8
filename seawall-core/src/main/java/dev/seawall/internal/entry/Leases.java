package dev.seawall.internal.entry;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Heap;
import dev.seawall.internal.runtime.Timer;
import dev.seawall.internal.runtime.Tokens;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Takes leases, and keeps alive those that this node holds. */
public final class Leases {
    private static final Script ACQUIRE = Scripts.onEntry("acquire_shortcut.lua", "acquire.lua");
    private static final Script UNTRACK = Script.of(Leases.class, "untrack.lua");
    private static final Duration RENEWAL = Duration.ofMillis(500);
    private static final byte[] UNKNOWN = {};

    private final Redis redis;
    private final Clock clock;
    private final Tokens tokens;
    private final Set<Lease> held = ConcurrentHashMap.newKeySet();

    /** Nobody waits for these, so they need renewing only once their loads are overdue. */
    private final Set<Lease> silent = ConcurrentHashMap.newKeySet();

    /**
     * What a lease is wanted for.
     *
     * @param spentDeadline the deadline of a value that the reader has seen and cannot use, or 0
     * @param grace for how long past its deadline a value still answers
     * @param silent whether others should go ahead as if there were no lease
     */
    public record Claim(
            String key,
            EntryGenerations generations,
            int shape,
            long spentDeadline,
            Duration grace,
            boolean silent,
            Lifetimes lifetimes) {}

    public Leases(Redis redis, Clock clock, Tokens tokens, Timer timer) {
        Heap.initialize(Entry.class, Lease.class, Marks.class);
        this.redis = redis;
        this.clock = clock;
        this.tokens = tokens;
        timer.every(RENEWAL.dividedBy(2), this::renewAll);
    }

    private void renewAll() {
        held.forEach(lease -> lease.renewIfOlderThan(RENEWAL));
        silent.removeIf(Lease::isOver);
        silent.forEach(lease -> lease.renewIfOlderThan(RENEWAL));
    }

    /**
     * Reads an entry as a {@code GET} does, after putting a lease in it if it has no value and nothing to wait for.
     *
     * @param generation the entry's, or null while its tags are being read
     */
    public CompletableFuture<Reply> getOrLease(Claim claim, Generation ofCache, @Nullable Generation generation) {
        Lifetimes lifetimes = claim.lifetimes();
        Duration kept = claim.silent() ? lifetimes.maxLoad().plus(lifetimes.tombstone()) : Lease.KEPT;
        return redis.ask(ACQUIRE.on(
                        claim.key(),
                        Scripts.bytes(tokens.next()),
                        generation == null ? UNKNOWN : Scripts.bytes(generation.id()),
                        Scripts.bytes(claim.shape()),
                        claim.spentDeadline(),
                        claim.silent() ? 0 : Lease.TERM.toMillis(),
                        kept.toMillis(),
                        claim.grace().toMillis(),
                        Scripts.bytes(ofCache.id()))
                .watched());
    }

    /** Returns the lease that a reply to {@link #getOrLease} has granted, if any, for a generation from before the load. */
    public @Nullable Lease grantedBy(Reply reply, Entry entry, Claim claim, Generation generation) {
        if (reply.items().size() == 1) {
            return null;
        }
        Lease lease = new Lease(redis, clock, claim, reply, entry, generation, held);
        if (claim.silent()) {
            silent.add(lease);
        } else {
            held.add(lease);
            if (entry.leaseGeneration() != generation.id()) {
                // Others go by the lease's generation, to wait for it or, after a write of a tag, not to.
                lease.renew();
            }
        }
        return lease;
    }

    /** Gives back what a reply to {@link #getOrLease} has granted, if anything, in place of {@link #grantedBy}. */
    public void decline(Reply reply, Claim claim) {
        Entry entry = reply.items().size() > 1 ? Entry.parse(reply.bytes(0), 0, 0) : null;
        if (entry != null) {
            Futures.detach(redis.tell(Lease.RELEASE.on(claim.key(), Scripts.bytes(entry.leaseToken()))));
        }
    }

    /** Returns whether a reply to {@link #getOrLease} says that the lease overwrote what was no entry. */
    public static boolean overwroteGarbage(Reply reply) {
        return reply.items().size() > 2;
    }

    /** Frees the room that Redis set aside to track a key which was read, found missing, and not leased. */
    public void untrack(String key) {
        Futures.detach(redis.tell(UNTRACK.on(key)));
    }

    /** Counts the leases that are held, and those whose fill or release Redis has yet to answer. */
    public int held() {
        return held.size();
    }

    /** Completes when Redis has answered the fills in flight, and the release of every other lease. */
    public CompletableFuture<Void> releaseAll() {
        return Futures.all(held.stream().map(Lease::release).toList());
    }
}
