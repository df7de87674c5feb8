package dev.seawall.internal.lock;

import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * This node's lease on a lock in Redis, under which several of its callers may own the lock, one after the other.
 *
 * <p>The lease is counted from before the request was sent, and is given up a tenth early. So it ends here before it
 * ends in Redis, whatever the delays. Once it has ended here, no late renewal brings it back.
 */
final class LockLease {
    static final String GONE = "Redis no longer has it: its key was deleted, evicted, or lost in a restart or failover";

    /** How many tokens {@code acquire.lua} sets aside for one lease. */
    private static final int TOKENS = 32;

    /** For how long the lock may pass between this node's callers before other nodes get their turn. */
    private static final Duration TIME_SLICE = Duration.ofMillis(20);

    private static final Duration CHECK_PERIOD = Duration.ofMillis(150);
    private static final int RENEWALS_PER_LEASE = 4;

    private final Ticket ticket;
    private final long token;
    private final LockSettings settings;
    private final Clock clock;
    private final long grantedAt;
    private final long lastInstant;
    private final long margin;

    // Only the queue touches these.
    private int owners;
    private CompletableFuture<?> renewal = Futures.done();
    private CompletableFuture<?> check = Futures.done();
    private long checkedAt;

    private volatile long renewedAt;
    private volatile @Nullable Reply lastRead;
    private long endsAt;
    private @Nullable String loss;

    LockLease(Ticket ticket, long token, LockSettings settings, long askedAt, Clock clock) {
        this.ticket = ticket;
        this.token = token;
        this.settings = settings;
        this.clock = clock;
        Duration maxHold = settings.maxHold();
        grantedAt = clock.now();
        lastInstant = maxHold == null ? Long.MAX_VALUE : askedAt + maxHold.toNanos();
        margin = settings.term().toNanos() / 10;
        checkedAt = askedAt;
        renewedAt = askedAt;
        endsAt = askedAt + settings.term().toNanos();
    }

    /** Returns why the lock was lost, or null while it is held. */
    synchronized @Nullable String loss() {
        if (loss == null && clock.now() >= endsAt - margin) {
            loss = endsAt == lastInstant ? "it reached its maximum hold" : "its lease ended without a renewal";
        }
        return loss;
    }

    synchronized void lose(String reason) {
        if (loss() == null) {
            loss = reason;
        }
    }

    boolean admits(Waiter waiter) {
        return loss() == null
                && settings.equals(waiter.settings())
                && (owners == 0
                        || (owners < TOKENS
                                && settings.maxHold() == null
                                && clock.now() - grantedAt < TIME_SLICE.toNanos()));
    }

    long nextToken() {
        return token + owners++;
    }

    void renewIfDue() {
        long now = clock.now();
        long lease = settings.lease().toNanos();
        if (!renewal.isDone() || now - renewedAt < lease / RENEWALS_PER_LEASE || renewedAt + lease >= lastInstant) {
            return;
        }
        long until = Math.min(now + lease, lastInstant);
        renewal = ticket.renew(token, until - now, settings).thenAccept(extended -> {
            if (extended) {
                extend(now, until);
            } else {
                lose(GONE);
            }
        });
    }

    private synchronized void extend(long sentAt, long until) {
        if (loss() == null) {
            renewedAt = sentAt;
            endsAt = until;
        }
    }

    /** Looks whether Redis still has the lock, unless Redis has promised to report any change. */
    void checkIfDue() {
        long now = clock.now();
        if (check.isDone() && now - checkedAt >= CHECK_PERIOD.toNanos() && !isWatched(lastRead)) {
            checkedAt = now;
            check = verify();
        }
    }

    /** Completes with whether Redis still has the lock. It only reads, so it wakes no waiter and needs no replica. */
    CompletableFuture<Boolean> verify() {
        return ticket.read().thenApply(read -> {
            lastRead = read;
            boolean owns = ticket.owns(read, token);
            if (!owns) {
                lose(GONE);
            }
            return owns;
        });
    }

    /** Completes with false only if Redis says that the lock was gone. */
    CompletableFuture<Boolean> end() {
        return ticket.release(token);
    }

    static boolean isWatched(@Nullable Reply read) {
        if (read == null) {
            return false;
        }
        Watch watch = read.watch();
        return watch != null && !watch.isBroken() && read.link().isOpen();
    }
}
