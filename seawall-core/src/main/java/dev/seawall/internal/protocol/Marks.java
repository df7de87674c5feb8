package dev.seawall.internal.protocol;

import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Script;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Sets and renews the marks of open writes. An {@link Invalidation} ends one. */
public final class Marks {
    private static final Script MARK = Scripts.onEntry("mark.lua");

    private final Redis redis;
    private final Duration term;

    public Marks(Redis redis, Duration term) {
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

    public Duration term() {
        return term;
    }

    public Duration renewalPeriod() {
        return term.dividedBy(4);
    }
}
