package dev.seawall.internal.entry;

import static java.util.concurrent.CompletableFuture.completedFuture;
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
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The right to fill one key, until a write destroys it. It ends with {@link #fill} or {@link #release}. */
public final class Lease {
    static final Duration TERM = Duration.ofSeconds(2);

    /** A lapsed lease that nobody took over still fills, so the key outlives the term. */
    static final Duration KEPT = Duration.ofSeconds(10);

    /** How long past {@code maxLoadTime} a load can still fill. */
    private static final Duration LONGEST_OVERDUE = Duration.ofHours(1);

    static final Script RELEASE = Scripts.onEntry("release.lua");
    private static final Script RENEW = Scripts.onEntry("renew.lua");
    private static final Script OVERDUE = Scripts.onEntry("overdue.lua");
    private static final Script FILL = Scripts.onEntry("fill_shortcut.lua", "fill.lua");

    private final Redis redis;
    private final Clock clock;
    private final Leases.Claim claim;
    private final Generation generation;
    private final Set<Lease> held;
    private final Link link;
    private final byte[] token;
    private final long grantedAt;
    private final long grantedAtMillis;
    private final long quietSince;
    private final long lastWrite;

    private volatile long renewedAt;
    private volatile boolean overdue;
    private volatile boolean lost;
    private volatile CompletableFuture<?> renewal = Futures.done();

    /** The fill or the release, once it has been sent. */
    private volatile @Nullable CompletableFuture<?> ending;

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
     * @param watch reports the value's removal; null without tracking
     */
    public record Fill(
            long sentAt,
            long expiresAt,
            boolean provisional,
            @Nullable Watch watch) implements Result {}

    /** It takes itself out of {@code held} when Redis has answered its end. */
    Lease(
            Redis redis,
            Clock clock,
            Leases.Claim claim,
            Reply grant,
            Entry entry,
            Generation generation,
            Set<Lease> held) {
        this.redis = redis;
        this.clock = clock;
        this.claim = claim;
        this.generation = generation;
        this.held = held;
        link = grant.link();
        token = Scripts.bytes(entry.leaseToken());
        grantedAt = clock.now();
        renewedAt = grantedAt;
        grantedAtMillis = grant.integer(1);
        quietSince = Math.max(entry.quietSince(), generation.knownSince());
        lastWrite = Math.max(entry.written() ? entry.quietSince() : 0, generation.clearedAt());
    }

    public boolean isSilent() {
        return claim.silent();
    }

    public String key() {
        return claim.key();
    }

    public Generation generation() {
        return generation;
    }

    /** Returns whether a write is known to have ended at or after a local instant. */
    public boolean writtenSince(long instant) {
        return lastWrite >= toRedis(instant);
    }

    /** Returns whether it is on record that no write has ended since a local instant. */
    public boolean isQuietSince(long instant) {
        return quietSince < toRedis(instant);
    }

    /** Returns whether a load from a replica with this lag would only give a provisional value. */
    public boolean isTooEarlyFor(Duration replicaLag) {
        return !replicaLag.isZero() && !isQuietSince(clock.now() - replicaLag.toNanos());
    }

    /**
     * Stores a value, unless a write has overtaken it or may be missing from it. Never fails.
     *
     * @param recordsTtl whether the entry holds the TTL too
     * @param stale how long the entry is kept past its deadline
     * @param viewAt the local instant whose writes the load is sure to have seen
     */
    public CompletableFuture<Result> fill(
            byte[] payload, Duration ttl, boolean recordsTtl, Duration stale, long viewAt) {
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

        long provisionalUntil = unproven ? quietSince + viewAge.toMillis() + 3 : 0;
        long ttlMillis = Math.max(1, ttl.toMillis());
        Command fill = FILL.on(
                claim.key(),
                token,
                Scripts.bytes(generation.id()),
                Scripts.bytes(claim.shape()),
                payload,
                ttlMillis,
                ttlMillis + stale.toMillis(),
                lifetimes.tombstone().toMillis(),
                oldView ? provisionalUntil : "current",
                // The caller has gone on, so a fill that arrives late must not lengthen the TTL.
                link.toRedis(clock.now()) + ttlMillis,
                recordsTtl ? Scripts.bytes(ttlMillis) : "");
        if (claim.silent()) {
            held.add(this);
        }
        CompletableFuture<Result> filled = redis.ask(fill.watched()).handle(this::outcome);
        ending = filled;
        return filled;
    }

    /** Gives the lease up, unless it has ended. Never fails: a lease that cannot be released lapses. */
    public CompletableFuture<?> release() {
        CompletableFuture<?> end = ending;
        if (end == null) {
            end = sendRelease();
            ending = end;
        }
        return end;
    }

    void renewIfOlderThan(Duration age) {
        claim.generations().hold();
        long now = clock.now();
        long overdueFor = now - grantedAt - claim.lifetimes().maxLoad().toNanos();
        if (!link.isOpen() || overdueFor > LONGEST_OVERDUE.toNanos()) {
            Futures.detach(release());
            // Its end is never answered if the heap ran out under it.
            held.remove(this);
            return;
        }
        if (!renewal.isDone() || ending != null) {
            return;
        }
        boolean due = now - renewedAt >= age.toNanos();
        if (overdueFor > 0 && (due || !overdue)) {
            boolean endsWait = !overdue && !claim.silent();
            overdue = true;
            renewWith(OVERDUE.on(claim.key(), token, KEPT.toMillis(), endsWait ? 1 : 0));
        } else if (due && !claim.silent()) {
            renew();
        }
    }

    /** Returns whether it has ended, or Redis no longer has it. */
    boolean isOver() {
        return ending != null || lost;
    }

    void renew() {
        renewWith(RENEW.on(claim.key(), token, TERM.toMillis(), KEPT.toMillis(), Scripts.bytes(generation.id())));
    }

    private void renewWith(Command command) {
        renewedAt = clock.now();
        renewal = Futures.quietly(redis.tell(command).thenAccept(reply -> {
            if (reply.integer(0) == 0 && ending == null) {
                lost = true;
                held.remove(this);
            }
        }));
    }

    /** An overdue lease is left to expire. Nobody waits for it, and another load may share its token. */
    private CompletableFuture<Void> sendRelease() {
        CompletableFuture<?> released = overdue ? Futures.done() : redis.tell(RELEASE.on(claim.key(), token));
        return Futures.quietly(released).thenRun(() -> held.remove(this));
    }

    /** Ends the lease in place of a fill. */
    public CompletableFuture<Result> refuse(Refusal reason) {
        Futures.detach(release());
        return completedFuture(reason);
    }

    private Result outcome(Reply reply, @Nullable Throwable failure) {
        if (failure != null) {
            Bugs.report(failure);
            Futures.detach(sendRelease());
            return Refusal.UNAVAILABLE;
        }
        held.remove(this);
        if (reply.isEmpty()) {
            return Refusal.OVERTAKEN;
        }
        redis.refusals().stored(reply.link());
        long deadline = reply.integer(0);
        return new Fill(reply.sentAt(), reply.link().toLocal(deadline), Entry.isProvisional(deadline), reply.watch());
    }

    /** Redis read its clock before the grant arrived, so the result is early, never late. */
    private long toRedis(long instant) {
        return grantedAtMillis + Math.floorDiv(instant - grantedAt, MILLISECONDS.toNanos(1));
    }
}
