package dev.seawall.internal.local;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.redis.EvictionForecast;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.redis.Script;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the keys and tags that are hot on this node in a Redis that evicts by LRU or LFU. Redis sees no local hit, so it
 * would take the hottest keys for the idlest. A key that is hit is therefore read there a few times in the span that an
 * unread key lasts.
 *
 * <p>A hit leaves its key in a slot if that is free, and a background task empties the slots. So a hit never waits, and the
 * hottest keys get the slots when there are too few.
 */
public final class Touches {
    private static final Script SCRIPT = Script.of(Touches.class, "touch.lua");

    private static final Duration TICK = Duration.ofMillis(100);
    private static final int SLOTS = 512;
    private static final int GOLDEN_RATIO = 0x9E3779B9;
    private static final int TAG_SLOTS = 16;
    private static final int FLEET_BATCH = 1000;
    private static final int SMALLEST_BATCH = 10;
    private static final int REMEMBERED_TAGS = 4096;

    private static final int TOUCHES_PER_IDLE_LIFE = 4;
    private static final Duration SHORTEST_PERIOD = Duration.ofMillis(500);
    private static final Duration LONGEST_PERIOD = Duration.ofMinutes(1);
    private static final long OFF = Long.MAX_VALUE;

    /** LFU counts by chance, ever more slowly, and a new entry has had several reads from its own lease and fill. */
    private static final int READS_UNDER_LFU = 16;

    private final Redis redis;
    private final String generationsKey;
    private final EvictionForecast forecast;
    private final IntSupplier liveNodes;
    private final Clock clock;
    private final Executor sweeper;
    private final AtomicReferenceArray<@Nullable Resident> hits = new AtomicReferenceArray<>(SLOTS);
    private final AtomicReferenceArray<@Nullable EntryGenerations> tagged = new AtomicReferenceArray<>(TAG_SLOTS);

    private volatile long period = OFF;
    private volatile boolean inUse;

    /** Only the timer touches this. */
    private CompletableFuture<Void> round = Futures.done();

    // Only the round that is under way touches these.
    private final Set<String> touchedTags = new HashSet<>();
    private long tagsForgottenAt;
    private int nextSlot;

    public Touches(Redis redis, Keyspace keyspace, IntSupplier liveNodes, Clock clock, Threads threads) {
        this.redis = redis;
        this.liveNodes = liveNodes;
        this.clock = clock;
        generationsKey = keyspace.generations();
        forecast = new EvictionForecast(redis, clock);
        sweeper = threads.sweeper();
        threads.timer().every(TICK, this::startRound);
    }

    void noteHit(Resident resident, long now) {
        noteUse();
        int slot = slotOf(resident.hashCode());
        if (now - resident.touchedAt >= period && hits.get(slot) == null) {
            hits.setRelease(slot, resident);
        }
    }

    /** Mixes the hash, or ids that count in steps of 1,024 would all compete for one slot. */
    static int slotOf(int hash) {
        return (hash * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(SLOTS - 1);
    }

    /** Takes a sample of the entries that came from Redis or the loader. Redis saw those reads, and not their tags'. */
    void noteRead(EntryGenerations generations) {
        if (generations.hasTags()) {
            noteUse();
            tagged.setRelease(ThreadLocalRandom.current().nextInt(TAG_SLOTS), generations);
        }
    }

    /** Reads first, so that hits on many cores do not keep writing one field. */
    private void noteUse() {
        if (!inUse) {
            inUse = true;
        }
    }

    /** A slow Redis gets fewer rounds, and an idle node sends nothing. */
    private void startRound() {
        if (inUse && round.isDone()) {
            inUse = false;
            // Not on the timer, since a key's text can come from the application's accessors.
            round = Futures.quietly(forecast.update().thenComposeAsync(updated -> touch(), sweeper));
        }
    }

    private CompletableFuture<Void> touch() {
        long share = forecast.idleLife() / TOUCHES_PER_IDLE_LIFE;
        period = forecast.evictsByUse()
                ? Math.max(SHORTEST_PERIOD.toNanos(), Math.min(LONGEST_PERIOD.toNanos(), share))
                : OFF;
        if (period == OFF) {
            return Futures.done();
        }
        int reads = forecast.countsUses() ? READS_UNDER_LFU : 1;
        return Futures.all(nextBatch().stream()
                .map(key -> Futures.quietly(redis.ask(SCRIPT.on(key, reads, key.equals(generationsKey)))))
                .toList());
    }

    private List<String> nextBatch() {
        long now = clock.now();
        if (now - tagsForgottenAt >= period || touchedTags.size() > REMEMBERED_TAGS) {
            touchedTags.clear();
            tagsForgottenAt = now;
        }
        int limit = Math.min(SLOTS, Math.max(SMALLEST_BATCH, FLEET_BATCH / liveNodes.getAsInt()));
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < TAG_SLOTS && keys.size() < limit / 2; i++) {
            EntryGenerations generations = tagged.getAndSet(i, null);
            if (generations != null) {
                addTags(generations, keys);
            }
        }
        for (int i = 0; i < SLOTS && keys.size() < limit; i++) {
            Resident resident = hits.getAndSet(nextSlot++ & (SLOTS - 1), null);
            if (resident != null && now - resident.touchedAt >= period) {
                resident.touchedAt = now;
                String key = resident.store.redisKeyOf(resident);
                if (key != null) {
                    keys.add(key);
                    addTags(resident.generations, keys);
                }
            }
        }
        // Every entry depends on it. Its own read each second is enough for LRU, but not for LFU.
        if (!keys.isEmpty() && touchedTags.add(generationsKey)) {
            keys.add(generationsKey);
        }
        return keys;
    }

    private void addTags(EntryGenerations generations, List<String> keys) {
        generations.tagKeys().filter(touchedTags::add).forEach(keys::add);
    }
}
