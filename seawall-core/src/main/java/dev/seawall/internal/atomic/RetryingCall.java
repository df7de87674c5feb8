package dev.seawall.internal.atomic;

import dev.seawall.RedisUnavailableException;
import dev.seawall.SeawallException;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.Failures;
import dev.seawall.internal.redis.NotSentException;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Timer;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gets one answer from Redis for the calling thread, through brief faults. It knows whether a change may have run
 * unanswered, and from then on fails only with {@code OutcomeUnknownException}. An interrupt is kept for later.
 */
final class RetryingCall {
    /** Enough to reconnect. */
    static final Duration TIMEOUT = Duration.ofSeconds(1);

    /** Enough for a quick failover, or to learn that a replica is gone. */
    private static final Duration TIMEOUT_IN_DOUBT = Duration.ofSeconds(10);

    private static final Duration RETRY = Duration.ofMillis(25);

    private final Redis redis;
    private final Timer timer;
    private final Clock clock;
    private final Function<String, SeawallException> outcomeUnknown;
    private final String subject;
    private final String key;
    private final AtomicSettings settings;
    private final long begunAt;
    private boolean inDoubt;
    private boolean awaitsReplica;

    interface Factory {
        RetryingCall start(String subject, String key, AtomicSettings settings);
    }

    RetryingCall(
            Redis redis,
            Timer timer,
            Clock clock,
            Function<String, SeawallException> outcomeUnknown,
            String subject,
            String key,
            AtomicSettings settings) {
        this.redis = redis;
        this.timer = timer;
        this.clock = clock;
        this.outcomeUnknown = outcomeUnknown;
        this.subject = subject;
        this.key = key;
        this.settings = settings;
        begunAt = clock.now();
    }

    Reply read(Command command) {
        while (true) {
            Throwable failure = whyNotReady();
            if (failure == null) {
                CompletableFuture<Reply> reply = redis.tell(command);
                failure = failureOf(reply);
                if (failure == null) {
                    return reply.join();
                }
                awaitsReplica |= command.isReplicated() && NotSentException.mayHaveRun(failure);
            }
            pauseAfter(failure);
        }
    }

    /**
     * Sends a change.
     *
     * @param onOneKey what to send instead while its keys are on two servers
     * @param inquiry what to send instead once it may have run
     */
    Reply change(Command command, Command onOneKey, Command inquiry) {
        Command next = command;
        while (true) {
            Throwable failure = whyNotReady();
            if (failure == null) {
                CompletableFuture<Reply> reply = redis.tell(settings.waitsForReplica() ? next.replicated() : next);
                failure = failureOf(reply);
                if (failure == null) {
                    return reply.join();
                }
                inDoubt |= NotSentException.mayHaveRun(failure);
                if (inDoubt) {
                    next = inquiry;
                } else if (next != onOneKey && Failures.is(failure, "TRYAGAIN")) {
                    next = onOneKey;
                    continue;
                }
            }
            pauseAfter(failure);
        }
    }

    boolean isInDoubt() {
        return inDoubt;
    }

    SeawallException unknown(String reason) {
        return outcomeUnknown.apply("A change of the " + subject + " may or may not have applied: " + reason);
    }

    private @Nullable Throwable whyNotReady() {
        if (!redis.reaches(key)) {
            return redis.unavailable();
        }
        if (settings.allowsEviction() || inDoubt) {
            return null;
        }
        CompletableFuture<Boolean> evicts = redis.evictsAnyKey(key);
        Throwable failure = failureOf(evicts);
        if (failure == null && evicts.join()) {
            throw new SeawallException("The " + subject + " is refused: its Redis has a maxmemory and an allkeys-*"
                    + " policy, so it could be evicted and start over unnoticed. Set maxmemory-policy to volatile-lru,"
                    + " or accept that with allowingEviction().");
        }
        return failure;
    }

    private void pauseAfter(Throwable failure) {
        String reason = Failures.describe(failure);
        if (Failures.isLasting(failure)) {
            throw inDoubt ? unknown(reason) : new SeawallException("Redis refuses the " + subject + ": " + reason);
        }
        Duration timeout = inDoubt || awaitsReplica ? TIMEOUT_IN_DOUBT : TIMEOUT;
        boolean outOfTime = clock.now() - begunAt >= timeout.toNanos();
        if (outOfTime || failureOf(timer.delay(RETRY.toNanos())) != null) {
            throw inDoubt
                    ? unknown(reason)
                    : new RedisUnavailableException("The " + subject + " is out of reach, and unchanged: " + reason);
        }
    }

    private static @Nullable Throwable failureOf(CompletableFuture<?> future) {
        Futures.await(future);
        try {
            future.join();
            return null;
        } catch (CompletionException | CancellationException failure) {
            return Futures.causeOf(failure);
        }
    }
}
