package dev.seawall.internal.lock;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.redis.Command;
import dev.seawall.internal.redis.NotSentException;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;

/**
 * One node's identity in a lock's key, from its first request until it withdraws. It is never used again, so a
 * command that Redis runs late cannot touch a later lease of the same node.
 */
final class Ticket {
    private static final Script ACQUIRE = script("acquire.lua");
    private static final Script RENEW = script("renew.lua");
    private static final Script RELEASE = script("release.lua");

    private final Redis redis;
    private final ReleaseSender releases;
    private final String key;
    private final String id;

    private volatile boolean knownToRedis;
    private volatile boolean unanswered;

    Ticket(Redis redis, ReleaseSender releases, String key, String id) {
        this.redis = redis;
        this.releases = releases;
        this.key = key;
        this.id = id;
    }

    private static Script script(String file) {
        return Script.of(Ticket.class, "lock.lua", file);
    }

    /** Asks for the lock, and if {@code waits}, for a place in the queue. */
    CompletableFuture<Reply> ask(LockSettings settings, boolean waits) {
        if (!redis.reaches(key)) {
            return CompletableFuture.failedFuture(redis.unavailable());
        }
        return send(ACQUIRE.on(key, id, settings.term().toMillis(), waits ? "waits" : "tries"), settings)
                .whenComplete((reply, failure) -> {
                    if (failure == null ? waits || isGrant(reply) : NotSentException.mayHaveRun(failure)) {
                        knownToRedis = true;
                        unanswered |= failure != null;
                    }
                });
    }

    static boolean isGrant(Reply reply) {
        return reply.text(0).equals("granted");
    }

    /** Completes with whether the lease was still there to extend. */
    CompletableFuture<Boolean> renew(long token, long nanos, LockSettings settings) {
        return send(RENEW.on(key, id, token, NANOSECONDS.toMillis(nanos)), settings)
                .thenApply(reply -> reply.integer(0) == 1);
    }

    /** Reads the key and watches it. */
    CompletableFuture<Reply> read() {
        return redis.tell(Command.get(key));
    }

    boolean owns(Reply read, long token) {
        return !read.isEmpty() && new String(read.bytes(0), US_ASCII).startsWith("1 " + id + " " + token + " ");
    }

    /** Gives up the grant with this token. Completes with false only if Redis says that it was gone. */
    CompletableFuture<Boolean> release(long token) {
        return releases.deliver(RELEASE.on(key, id, token, unanswered ? "void" : "done"))
                .handle((reply, failure) -> failure != null || reply.integer(0) == 1);
    }

    /** Gives up a place in the queue, or a grant that this node never heard of. */
    void withdraw() {
        if (knownToRedis) {
            Futures.detach(release(0));
        }
    }

    private CompletableFuture<Reply> send(Command command, LockSettings settings) {
        return redis.tell(settings.waitsForReplica() ? command.replicated() : command);
    }
}
