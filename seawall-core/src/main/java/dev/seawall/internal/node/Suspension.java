package dev.seawall.internal.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.internal.entry.Leases;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.recovery.Membership;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.write.OpenWrites;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a node out of its fleet and off the network, and brings it back. In between it behaves as in an outage.
 *
 * <p>The process may be checkpointed meanwhile, and restored much later and several times over. So the node comes back
 * under a new name, and trusts nothing that it knew.
 */
final class Suspension {
    private static final Logger log = LoggerFactory.getLogger(Suspension.class);
    private static final Duration STEP = Duration.ofSeconds(2);
    private static final Duration POLL = Duration.ofMillis(10);

    private final Redis redis;
    private final Journal journal;
    private final Generations generations;
    private final Leases leases;
    private final Threads threads;
    private final Clock clock;
    private final Membership membership;
    private final OpenWrites openWrites;
    private final Runnable forgetLocalState;
    private final Lock lock = new ReentrantLock();

    // Guarded by the lock.
    private boolean suspended;
    private long suspendedAt;
    private long suspendedAtWallMillis;

    Suspension(
            Redis redis,
            Journal journal,
            Generations generations,
            Leases leases,
            Threads threads,
            Clock clock,
            Membership membership,
            OpenWrites openWrites,
            Runnable forgetLocalState) {
        this.redis = redis;
        this.journal = journal;
        this.generations = generations;
        this.leases = leases;
        this.threads = threads;
        this.clock = clock;
        this.membership = membership;
        this.openWrites = openWrites;
        this.forgetLocalState = forgetLocalState;
    }

    void suspend() {
        locked(() -> {
            if (suspended || threads.isClosing()) {
                return;
            }
            boolean left = leave();
            redis.suspend();
            if (left) {
                // Under its new name the node would replay them all, or clear every cache if they are many.
                journal.forgetAcknowledged();
            }
            suspended = true;
            suspendedAt = clock.now();
            suspendedAtWallMillis = System.currentTimeMillis();
            log.info("Seawall is suspended, and has closed its connections to Redis");
        });
    }

    /** Returns whether the node left its fleet with every write delivered. */
    private boolean leave() {
        Futures.waitFor(CompletableFuture.allOf(leases.releaseAll(), openWrites.allEnded()), STEP);
        Futures.waitFor(journal.drain(threads.timer()), STEP);
        boolean settled = openWrites.isIdle() && journal.undelivered() == 0 && redis.trustsEveryPrimary();
        if (settled) {
            Futures.waitFor(membership.leave(), STEP);
        }
        return settled;
    }

    /** Returns once Redis is in use, has failed to answer, or the time is up. */
    void resume(Duration timeout) {
        locked(() -> {
            threads.ensureOpen();
            if (!suspended) {
                return;
            }
            reconnect();
            long deadline = clock.now() + timeout.toNanos();
            Futures.waitFor(CompletableFuture.anyOf(inUse(deadline), redis.firstFailure()), timeout);
            log.info("Seawall has resumed");
        });
    }

    /** Lets a node that is closing deliver what was written while it was suspended. No suspension follows. */
    void reconnectIfPending() {
        locked(() -> {
            if (suspended && (journal.undelivered() > 0 || !openWrites.isIdle())) {
                reconnect();
            }
        });
    }

    private void reconnect() {
        // The monotonic clock need not run between a checkpoint and its restore.
        long away = MILLISECONDS.toNanos(System.currentTimeMillis() - suspendedAtWallMillis);
        clock.advance(away - (clock.now() - suspendedAt));
        forgetLocalState.run();
        membership.rename();
        suspended = false;
        Futures.waitFor(redis.resume(), STEP);
    }

    /** As at a start, the first read must not go past a kill switch. */
    private CompletableFuture<Void> inUse(long deadline) {
        if (clock.now() >= deadline || redis.trustsEveryPrimary()) {
            return Futures.quietly(generations.catchUp());
        }
        return threads.timer().delay(POLL.toNanos()).thenCompose(waited -> inUse(deadline));
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
