package dev.seawall.internal.read;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.cache.Expiry;
import dev.seawall.internal.local.Copy;
import dev.seawall.internal.local.Life;
import dev.seawall.internal.runtime.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells which of one cache's entries are suspect, and whose turn it is to be reloaded.
 *
 * <p>An entry is suspect if it was stored before the fleet's latest suspicion. That was one TTL before its deadline: the TTL
 * that it holds, or else the cache's. Jitter and a provisional life can make a new entry look old, so the node also remembers
 * the keys that it has reloaded.
 */
public final class Suspects {
    /** A key whose reload is under way or has failed must not take the tokens of the others. */
    private static final long REST = Duration.ofSeconds(1).toNanos();

    /** A suspicion stays on record, and must not make every later change of a cache's TTL reload its entries. */
    private static final long UNDATED_FOR = Duration.ofDays(1).toNanos();

    private static final int MAX_KEYS = 4096;

    private final Expiry<?, ?> expiry;
    private final ReloadPace pace;
    private final BooleanSupplier gateHasRoom;
    private final Clock clock;

    /** By identity. Most caches never need it. */
    private volatile @Nullable Map<Object, Turn> turns;

    /**
     * A key's latest turn.
     *
     * @param successesAtFailure how many of the cache's loads had succeeded when the key's reload last failed
     * @param reloadedAt when the last of its reloads began that Redis took
     */
    private record Turn(long chosenAt, boolean taken, long successesAtFailure, long reloadedAt) {
        static final Turn NONE = new Turn(Clock.NEVER, true, Long.MAX_VALUE, Clock.NEVER);

        Turn with(long chosenAt, boolean taken) {
            return new Turn(chosenAt, taken, successesAtFailure, reloadedAt);
        }
    }

    public Suspects(Expiry<?, ?> expiry, ReloadPace pace, BooleanSupplier gateHasRoom, Clock clock) {
        this.expiry = expiry;
        this.pace = pace;
        this.gateHasRoom = gateHasRoom;
        this.clock = clock;
    }

    /** Returns whether a copy's entry may have missed a write that no node can replay. */
    boolean includes(Object identity, Copy<?> copy) {
        long suspectBefore = copy.generations().cache().suspectBefore();
        if (suspectBefore == Clock.NEVER || !copy.isFromRedis()) {
            return false;
        }
        Life life = copy.life();
        long ttl = expiry.assumedTtl(life);
        boolean mayBeOlder = life.deadline() - ttl < suspectBefore || isUndated(life, ttl, suspectBefore);
        return mayBeOlder && turnOf(identity).reloadedAt() < suspectBefore;
    }

    /** An entry from a node that gives the cache a longer TTL may be of any age. */
    private boolean isUndated(Life life, long ttl, long suspectBefore) {
        long now = clock.now();
        long left = life.deadline() - now;
        return left > ttl + REST && now - suspectBefore < Math.max(UNDATED_FOR, left);
    }

    /** Notes a read of a suspect entry, and returns whether its turn has come. */
    boolean choose(Object identity) {
        return choose(identity, false);
    }

    /**
     * Returns whether the key has been chosen, or is now because Redis has just answered the request with a suspect entry. A
     * loader's read does not wait for its turn, because the value that is made of it would not be suspect.
     */
    @SuppressWarnings("ReferenceEquality") // Another call's request for the same key is another read.
    boolean isChosen(Call call, Request<?> request) {
        Turn last = turnOf(request.identity());
        return (!last.taken() && clock.now() - last.chosenAt() < REST)
                || (call.lastSuspect == request && choose(request.identity(), call.outer != null));
    }

    private boolean choose(Object identity, boolean atOnce) {
        long now = clock.now();
        Turn last = turnOf(identity);
        if (now - last.chosenAt() < REST || !(atOnce || pace.admits(identity.hashCode() + hashCode()))) {
            return false;
        }
        turns().put(identity, last.with(now, false));
        return true;
    }

    /** Returns true once for each turn, unless the reload would have to wait at the gate. A loader's has its slot already. */
    boolean take(Call call, Object identity) {
        Turn last = turnOf(identity);
        return !last.taken()
                && turns().replace(identity, last, last.with(last.chosenAt(), true))
                && (call.outer != null || gateHasRoom.getAsBoolean());
    }

    /** Runs a reload, and charges the pace with its time unless it is part of another load. The supplier must not throw. */
    <T> CompletableFuture<T> paced(Call call, Supplier<CompletableFuture<T>> reload) {
        if (call.outer != null) {
            return reload.get();
        }
        long begunAt = pace.begin();
        return reload.get().whenComplete((result, failure) -> pace.end(begunAt));
    }

    void noteReloaded(Object identity, long begunAt) {
        turns().put(identity, new Turn(turnOf(identity).chosenAt(), true, Long.MAX_VALUE, begunAt));
    }

    /** Notes a failed reload, and returns whether the key failed before too, while other keys have loaded in between. */
    boolean failsAlone(Object identity, long successes) {
        Turn last = turnOf(identity);
        turns().put(identity, new Turn(clock.now(), true, successes, last.reloadedAt()));
        return last.successesAtFailure() < successes;
    }

    private Turn turnOf(Object identity) {
        Map<Object, Turn> known = turns;
        return known == null ? Turn.NONE : known.getOrDefault(identity, Turn.NONE);
    }

    /** Racing callers may each make one, and the loser's reload is put off. */
    private Map<Object, Turn> turns() {
        Map<Object, Turn> known = turns;
        if (known == null) {
            known = Caffeine.newBuilder()
                    .maximumSize(MAX_KEYS)
                    .executor(Runnable::run)
                    .<Object, Turn>build()
                    .asMap();
            turns = known;
        }
        return known;
    }
}
