package dev.seawall.internal.entry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Bugs;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The right to fill one key, until a write destroys it. It ends with {@link #fill} or {@link #release}. */
public final class Lease implements Leases.Decision {
    static final Duration TERM = Duration.ofSeconds(2);

    /** A lapsed lease that nobody took over still fills, so the key outlives the term. */
    static final Duration KEPT = Duration.ofSeconds(10);

    private static final Script RENEW = Scripts.onEntry("renew.lua");
    private static final Script RELEASE = Scripts.onEntry("release.lua");
    private static final Script FILL = Scripts.onEntry("fill_leased.lua", "fill.lua");

    private final Redis redis;
    private final Clock clock;
    private final Leases.Claim claim;
    private final Consumer<Lease> onEnd;
    private final Link link;
    private final byte[] token;
    private final long grantedAt;
    private final long grantedAtMillis;
    private final long quietSince;
    private final long lastWrite;

    // Only the timer touches these.
    private long renewedAt;
    private CompletableFuture<Void> renewal = Futures.done();

    /** How a fill ended. */
    public sealed interface Result permits Fill, Refusal {}

    /** Why a value is not in Redis. */
    public enum Refusal implements Result {
        /** A write or an eviction took the lease away. */
        OVERTAKEN,
        /** The load's view may be older than the last write. */
        OLD_VIEW,
        UNAVAILABLE
    }

    /**
     * A value that Redis took.
     *
     * @param watch reports the value's removal; null without tracking, or if the value is gone already
     */
    public record Fill(
            long sentAt,
            long expiresAt,
            boolean provisional,
            @Nullable Watch watch) implements Result {}

    Lease(Redis redis, Clock clock, Leases.Claim claim, Reply grant, Consumer<Lease> onEnd) {
        this.redis = redis;
        this.clock = clock;
        this.claim = claim;
        this.onEnd = onEnd;
        link = grant.link();
        token = grant.bytes(1);
        grantedAt = clock.now();
        renewedAt = grantedAt;
        grantedAtMillis = grant.integer(2);
        Generation generation = claim.generation();
        quietSince = Math.max(grant.integer(3), generation.knownSince());
        lastWrite = Math.max(grant.integer(4) == 1 ? grant.integer(3) : 0, generation.clearedAt());
    }

    public boolean isSilent() {
        return claim.silent();
    }

    public String key() {
        return claim.key();
    }

    public Generation generation() {
        return claim.generation();
    }

    /** Returns whether a write is known to have ended at or after a local instant. */
    public boolean writtenSince(long instant) {
        return lastWrite >= toRedis(instant);
    }

    /** Returns whether it is on record that no write has ended since a local instant. */
    public boolean isQuietSince(long instant) {
        return quietSince < toRedis(instant);
    }

    /**
     * Stores a value, unless a write has overtaken it or may be missing from it.
     *
     * @param stale how long the entry is kept past its deadline
     * @param viewAt the local instant whose writes the load is sure to have seen
     */
    public CompletableFuture<Result> fill(byte[] payload, Duration ttl, Duration stale, long viewAt) {
        boolean oldView = viewAt < grantedAt;
        boolean unproven = oldView && !isQuietSince(viewAt);
        Duration viewAge = Duration.ofNanos(grantedAt - viewAt);
        Lifetimes lifetimes = claim.lifetimes();
        // A view that is older than a tombstone gets would miss writes as a rule, and not only after an eviction.
        if ((oldView && writtenSince(viewAt)) || (unproven && viewAge.compareTo(lifetimes.tombstone()) > 0)) {
            return refuse(Refusal.OLD_VIEW);
        }
        if (!link.isTrusted()) {
            return refuse(Refusal.UNAVAILABLE);
        }
        onEnd.accept(this);
        long provisionalUntil = unproven ? quietSince + viewAge.toMillis() + 3 : 0;
        long ttlMillis = Math.max(1, ttl.toMillis());
        CompletableFuture<Reply> filled = redis.ask(FILL.on(
                claim.key(),
                token,
                Scripts.bytes(generation().id()),
                Scripts.bytes(claim.shape()),
                payload,
                ttlMillis,
                ttlMillis + stale.toMillis(),
                lifetimes.tombstone().toMillis(),
                oldView ? provisionalUntil : "current"));
        // A script that writes leaves its key untracked, so a read follows it down the pipeline.
        CompletableFuture<Reply> readBack = redis.ask(Command.get(claim.key()));
        return filled.thenCombine(readBack, (fill, read) -> outcome(fill, read, payload))
                .exceptionallyCompose(failure -> {
                    Bugs.report(failure);
                    return refuse(Refusal.UNAVAILABLE);
                });
    }

    /** Never fails: a lease that cannot be released lapses. */
    public CompletableFuture<Void> release() {
        onEnd.accept(this);
        return Futures.quietly(redis.tell(RELEASE.on(claim.key(), token)));
    }

    void renewIfOlderThan(Duration age) {
        claim.generations().hold();
        long now = clock.now();
        if (!link.isOpen() || now - grantedAt > claim.lifetimes().maxLoad().toNanos()) {
            Futures.detach(release());
        } else if (now - renewedAt >= age.toNanos() && renewal.isDone()) {
            renewedAt = now;
            renewal = redis.tell(RENEW.on(claim.key(), token, TERM.toMillis(), KEPT.toMillis()))
                    .thenAccept(reply -> {
                        if (reply.integer(0) == 0) {
                            onEnd.accept(this);
                        }
                    });
            Futures.detach(renewal);
        }
    }

    private CompletableFuture<Result> refuse(Refusal reason) {
        return release().thenApply(released -> reason);
    }

    private Result outcome(Reply fill, Reply read, byte[] payload) {
        long deadline = fill.integer(0);
        if (deadline == 0) {
            return Refusal.OVERTAKEN;
        }
        Entry entry =
                read.isEmpty() ? null : Entry.parse(read.bytes(0), generation().id(), claim.shape());
        Entry.Value stored = new Entry.Value(deadline, ByteBuffer.wrap(payload));
        boolean intact = entry != null && stored.equals(entry.value());
        return new Fill(
                fill.sentAt(), fill.link().toLocal(deadline), stored.isProvisional(), intact ? read.watch() : null);
    }

    /** Redis read its clock before the grant arrived, so the result is early, never late. */
    private long toRedis(long instant) {
        return grantedAtMillis + Math.floorDiv(instant - grantedAt, MILLISECONDS.toNanos(1));
    }
}
