package dev.seawall.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.seawall.OverloadedException;
import dev.seawall.RedisUnavailableException;
import dev.seawall.SeawallException;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Watch;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.runtime.Watchdog;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's callers of one lock, in order of arrival. It exists while one of them holds the lock or waits for it.
 *
 * <p>With nobody holding, the queue asks Redis on behalf of its first waiter. If refused, it sleeps until the key
 * changes or the owner's lease ends. A holder passes the lock to the next waiter while the {@link LockLease} allows, after
 * one read that shows it still to be this node's. Otherwise the node releases, and joins the back of the queue in Redis.
 *
 * <p>No waiter times out while an answer is due, so even one with a zero timeout gets Redis's answer. All state is
 * confined to its serial executor.
 */
final class LockQueue {
    private static final Logger log = LoggerFactory.getLogger(LockQueue.class);
    private static final int MAX_WAITERS = 100_000;
    private static final Duration RETRY = Duration.ofMillis(25);

    private final Locks locks;
    private final LockName name;
    private final Clock clock;
    private final Function<String, SeawallException> lostException;
    private final SerialExecutor serial = new SerialExecutor();
    private final Queue<Waiter> waiters = new ArrayDeque<>();

    private volatile @Nullable Ownership ownership;
    private @Nullable Ticket ticket;
    private @Nullable DueAnswer<?> due;
    private long askAt = Clock.NEVER;
    private @Nullable Reply sleepsOn;
    private long firstDeadline = Long.MAX_VALUE;
    private @Nullable Outage outage;
    private boolean retired;

    private record Outage(long since, String reason) {}

    LockQueue(Locks locks, LockName name, Clock clock, Function<String, SeawallException> lostException) {
        this.lostException = lostException;
        this.locks = locks;
        this.name = name;
        this.clock = clock;
    }

    LockName name() {
        return name;
    }

    SeawallException lost(String reason) {
        return lostException.apply(
                "The " + name + " was lost while it was held, so others may have had it too: " + reason);
    }

    void join(Waiter waiter) {
        Ownership current = ownership;
        Thread thread = waiter.thread();
        if (current != null && thread != null && current.reenter(thread)) {
            if (!waiter.ownership().complete(current)) {
                current.disown();
                Futures.detach(current.exit());
            }
        } else {
            serial.execute(() -> enqueue(waiter));
        }
    }

    private void enqueue(Waiter waiter) {
        if (retired) {
            locks.join(name, waiter);
        } else if (waiters.size() >= MAX_WAITERS) {
            waiter.ownership()
                    .completeExceptionally(
                            new OverloadedException(MAX_WAITERS + " callers on this node wait for the " + name));
        } else {
            waiters.add(waiter);
            firstDeadline = Math.min(firstDeadline, waiter.deadline());
            if (outage != null && waiter.deadline() < askAt) {
                // Ask now. This waiter would otherwise time out before the next attempt, on an outage that may be over.
                askAt = Clock.NEVER;
            }
            advance();
        }
    }

    /** Completes with false only if Redis says that the lock was gone. */
    CompletableFuture<Boolean> release(Ownership ending) {
        CompletableFuture<Boolean> kept = new CompletableFuture<>();
        serial.execute(() -> {
            LockLease lease = ending.lease();
            Waiter next = null;
            if (ownership == ending) {
                ownership = null;
                next = first();
            }
            if (next != null && lease.admits(next)) {
                await(lease.verify(), (owns, failure) -> {
                    if (failure == null && offer(lease)) {
                        kept.complete(true);
                    } else {
                        Futures.relay(lease.end(), kept);
                    }
                });
            } else {
                Futures.relay(lease.end(), kept);
                advance();
            }
        });
        return kept;
    }

    void tick() {
        serial.execute(() -> {
            Ownership current = ownership;
            if (current != null) {
                keep(current);
            }
            if (due != null && due.watchdog.givesUp()) {
                due.take(null, Watchdog.failure());
            }
            advance();
        });
    }

    /** Tells the holder that nobody renews its lease any more. It may be at work, so the lock is left to expire. */
    void abandon() {
        serial.execute(() -> {
            Ownership current = ownership;
            if (current != null) {
                current.lease().lose("its Seawall instance was closed");
                keep(current);
            }
            failAll(Threads::closed);
            advance();
        });
    }

    private void keep(Ownership current) {
        LockLease lease = current.lease();
        String loss = lease.loss();
        if (loss != null) {
            log.warn(
                    "The {} was lost: {}", name, current.hasLivingOwner() ? loss : "its thread ended and left it open");
            ownership = null;
            current.lost().complete(null);
        } else {
            if (current.hasLivingOwner()) {
                lease.renewIfDue();
            }
            lease.checkIfDue();
        }
    }

    private void advance() {
        if (due != null || retired) {
            return;
        }
        if (locks.isClosing()) {
            failAll(Threads::closed);
        }
        Waiter first = first();
        if (ownership == null && first != null && isTimeToAsk()) {
            ask(first);
            return;
        }
        expireWaiters();
        if (ownership == null && first() == null) {
            retire();
        }
    }

    private boolean isTimeToAsk() {
        return clock.now() >= askAt || (sleepsOn != null && !LockLease.isWatched(sleepsOn));
    }

    private void ask(Waiter first) {
        Ticket asking = ticket == null ? locks.newTicket(name) : ticket;
        ticket = asking;
        sleepsOn = null;
        long askedAt = clock.now();
        boolean waits = first.deadline() > askedAt;
        await(asking.ask(first.settings(), waits), (reply, failure) -> {
            if (failure != null) {
                onFailure(failure, first.settings());
                return;
            }
            outage = null;
            askAt = Clock.NEVER;
            if (Ticket.isGrant(reply)) {
                ticket = null;
                LockLease lease = new LockLease(asking, reply.integer(1), first.settings(), askedAt, clock);
                if (!offer(lease)) {
                    Futures.detach(lease.end());
                }
            } else if (waits) {
                sleep(asking, reply);
            }
        });
    }

    private <T> void await(CompletableFuture<T> answer, BiConsumer<T, @Nullable Throwable> onAnswer) {
        DueAnswer<T> awaited = new DueAnswer<>(onAnswer);
        due = awaited;
        Futures.detach(answer.whenComplete((result, failure) -> serial.execute(() -> awaited.take(result, failure))));
    }

    /** An answer from Redis that the queue waits for. */
    private final class DueAnswer<T> {
        final Watchdog watchdog = new Watchdog();
        private final BiConsumer<T, @Nullable Throwable> onAnswer;

        DueAnswer(BiConsumer<T, @Nullable Throwable> onAnswer) {
            this.onAnswer = onAnswer;
        }

        @SuppressWarnings("NullAway") // As in a future's callback, a failure comes with no result.
        void take(@Nullable T result, @Nullable Throwable failure) {
            if (due == this) {
                due = null;
                onAnswer.accept(result, failure);
                expireWaiters();
                advance();
            }
        }
    }

    /** Gives the lock to the first waiter that has not left, if the lease admits it. */
    private boolean offer(LockLease lease) {
        for (Waiter next = first(); next != null && !locks.isClosing() && lease.admits(next); next = first()) {
            waiters.remove();
            Ownership offered = new Ownership(this, lease, next.thread());
            // Set first, since the new holder may enter again at once.
            ownership = offered;
            if (next.ownership().complete(offered)) {
                return true;
            }
            ownership = null;
        }
        return false;
    }

    /** The read that arms the watch follows the refusal, so it must show that nothing changed in between. */
    private void sleep(Ticket asking, Reply refusal) {
        long wakeAt = clock.now() + MILLISECONDS.toNanos(refusal.integer(1));
        askAt = wakeAt;
        Futures.detach(asking.read()
                .whenComplete((read, failure) -> serial.execute(() -> {
                    if (askAt != wakeAt || due != null) {
                        return;
                    }
                    Watch watch = failure == null ? read.watch() : null;
                    if (failure == null && (read.isEmpty() || !Arrays.equals(read.bytes(0), refusal.bytes(2)))) {
                        askAt = Clock.NEVER;
                    } else if (watch == null) {
                        askAt = Math.min(wakeAt, clock.now() + RETRY.toNanos());
                    } else {
                        sleepsOn = read;
                        Futures.detach(watch.change().thenRunAsync(this::advance, serial));
                    }
                    advance();
                })));
    }

    private void onFailure(Throwable failure, LockSettings settings) {
        String reason = Failures.describe(failure);
        if (Failures.isLasting(failure)) {
            failAll(() -> new SeawallException("Redis refuses the " + name + ": " + reason));
            return;
        }
        long now = clock.now();
        outage = new Outage(outage == null ? now : outage.since(), reason);
        askAt = now + RETRY.toNanos();
        Duration timeout = settings.outageTimeout();
        if (timeout != null && now - outage.since() >= timeout.toNanos()) {
            failAll(this::timedOut);
        }
    }

    private @Nullable Waiter first() {
        while (!waiters.isEmpty() && waiters.element().ownership().isDone()) {
            waiters.remove();
        }
        return waiters.peek();
    }

    private void expireWaiters() {
        long now = clock.now();
        if (now < firstDeadline) {
            return;
        }
        firstDeadline = Long.MAX_VALUE;
        for (Waiter waiter : waiters) {
            if (waiter.deadline() <= now) {
                waiter.ownership().completeExceptionally(timedOut());
            } else {
                firstDeadline = Math.min(firstDeadline, waiter.deadline());
            }
        }
        waiters.removeIf(waiter -> waiter.ownership().isDone());
    }

    private RuntimeException timedOut() {
        if (locks.isClosing()) {
            return Threads.closed();
        }
        return outage != null
                ? new RedisUnavailableException("The " + name + " cannot be acquired: " + outage.reason())
                : locks.notAcquired("The " + name + " did not become free in time");
    }

    private void failAll(Supplier<RuntimeException> failure) {
        while (!waiters.isEmpty()) {
            waiters.remove().ownership().completeExceptionally(failure.get());
        }
    }

    private void retire() {
        retired = true;
        if (ticket != null) {
            ticket.withdraw();
        }
        locks.forget(this);
    }
}
