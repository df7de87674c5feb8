package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.entry.Reservation;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The keys of one cache that a write names, and whether it clears the cache. Its write's lock guards it. */
final class CacheChange extends Change {
    private final WriteTarget<?, ?> cache;
    private final Marks marks;
    private final Invalidator invalidator;
    private final Clock clock;
    private final long token;
    private final Map<Object, Address> keys = new LinkedHashMap<>();
    private final Map<Object, Put> puts = new HashMap<>();
    private boolean cleared;
    private CompletableFuture<Boolean> renewal = completedFuture(true);
    private volatile boolean ending;

    CacheChange(WriteTarget<?, ?> cache, Marks marks, Invalidator invalidator, Clock clock, long token) {
        this.cache = cache;
        this.marks = marks;
        this.invalidator = invalidator;
        this.clock = clock;
        this.token = token;
        cache.group().openWrites().incrementAndGet();
    }

    /** Adds keys that are about to change. The future fails if the cache is STRONG and Redis did not take the marks. */
    CompletableFuture<Void> mark(Collection<Address> added) {
        added.forEach(key -> keys.put(key.entry(), key));
        added.forEach(key -> puts.remove(key.entry()));
        return accept(added, announce(List.copyOf(added)));
    }

    /** Like {@link #mark}, for a key that the write may leave a value under. */
    CompletableFuture<Void> reserve(Address key, EntryGenerations generations) {
        List<Address> added = List.of(key);
        Put earlier = puts.get(key.entry());
        if (earlier != null) {
            earlier.clear();
            return accept(added, announce(added));
        }
        long oldest = clock.now() - cache.settings().maxStaleness().toNanos();
        return reserve(
                key,
                generations,
                marks.reserve(key.redisKey(), token, cache.lifetimes()),
                Futures.orElse(generations.since(oldest), null));
    }

    /** Like {@link #reserve(Address, EntryGenerations)}, for a value that was read after the key had a version. */
    CompletableFuture<Void> reserve(Address key, EntryGenerations generations, EntryVersion version) {
        return covers(key.entry())
                ? mark(List.of(key))
                : reserve(key, generations, marks.reserve(version, token), completedFuture(version.generation()));
    }

    private CompletableFuture<Void> reserve(
            Address key,
            EntryGenerations generations,
            CompletableFuture<@Nullable Reservation> reservation,
            CompletableFuture<@Nullable Generation> generation) {
        List<Address> added = List.of(key);
        keys.put(key.entry(), key);
        puts.put(key.entry(), Put.reserved(cache, generations, reservation, generation));
        return accept(added, withFilter(added, reservation.thenCombine(generation, (made, known) -> made != null)));
    }

    /** Adds a key whose change, if there was one, is committed already. It may get a value while it keeps its version. */
    void add(Address key, EntryGenerations generations, EntryVersion version) {
        add(List.of(key));
        puts.put(key.entry(), Put.ifUnchanged(cache, generations, version, token));
    }

    /** Does nothing if the key has been evicted by this write since it was reserved. */
    void put(Address key, Scope from, Reservation.@Nullable Value value, long datesFrom) {
        Put put = puts.get(key.entry());
        if (put != null) {
            put.set(from, value, datesFrom);
        }
    }

    void replace(Address key, Reservation.Value old, Reservation.@Nullable Value value) {
        Put put = puts.get(key.entry());
        if (put != null) {
            put.replace(old, value);
        }
    }

    void dropValues() {
        puts.values().forEach(Put::clear);
    }

    private CompletableFuture<Void> accept(Collection<Address> added, CompletableFuture<Boolean> marks) {
        return marks.thenAccept(marked -> {
            added.forEach(key -> cache.group().forget(key.entry()));
            if (!marked && readers().isStrong()) {
                throw invalidator.refusal(readers());
            }
            accepted = true;
        });
    }

    /** Adds keys whose change is committed already. */
    void add(Collection<Address> added) {
        added.forEach(key -> keys.put(key.entry(), key));
        accepted = true;
    }

    /** If its cause is not committed yet, a clear is refused as a mark would be. Like a key, it stays in the write all the same. */
    void clear(boolean committed) {
        cleared = true;
        if (!committed) {
            invalidator.ensureReachable(readers(), invalidator.clearOf(cache.generation()));
        }
        accepted = true;
    }

    boolean covers(Object identity) {
        return cleared || keys.containsKey(KeyFormat.entryOf(identity));
    }

    void renew() {
        if (renewal.isDone()) {
            renewal = announce(List.copyOf(keys.values()));
        }
    }

    @Override
    CompletableFuture<Boolean> invalidate() {
        ending = true;
        // Nodes with another version of a key's class have it under a text that this one cannot work out.
        cleared |= cache.generation().keyShapes().haveRivals();
        List<Notice> notices = new ArrayList<>();
        for (Address key : keys.values()) {
            Notice end = Marks.end(
                    key.redisKey(), cache.generation(), token, cache.lifetimes().tombstone());
            Put put = puts.get(key.entry());
            notices.add(put == null ? end : put.addTo(end));
        }
        notices.addAll(unmarked());
        CompletableFuture<Boolean> evicted = invalidator.send(notices);
        CompletableFuture<Boolean> added =
                keys.isEmpty() ? completedFuture(true) : cache.filterStore().add(texts(keys.values()));
        // Only now: a copy that was dropped before Redis let go of the old value could be read back from there.
        return Futures.allTrue(List.of(evicted, added)).whenComplete((acknowledged, failure) -> {
            keys.keySet().forEach(cache.group()::forget);
            if (cleared) {
                cache.group().forgetAll();
            }
            cache.group().openWrites().decrementAndGet();
            cache.group().counters().count(Counter.WRITES);
        });
    }

    @Override
    List<Notice> unmarked() {
        return cleared ? List.of(invalidator.clearOf(cache.generation())) : List.of();
    }

    @Override
    ReaderWindows readers() {
        return cache.generation().readers();
    }

    private CompletableFuture<Boolean> announce(List<Address> some) {
        // A copy, since later windows are sent without the lock.
        Set<Object> reserved =
                some.stream().map(Address::entry).filter(puts::containsKey).collect(toSet());
        return withFilter(some, Futures.inWindows(some, key -> {
            if (ending) {
                return completedFuture(true);
            }
            return reserved.contains(key.entry())
                    ? marks.renewReserved(key.redisKey(), token, cache.lifetimes())
                    : marks.set(key.redisKey(), token, cache.lifetimes());
        }));
    }

    private CompletableFuture<Boolean> withFilter(List<Address> some, CompletableFuture<Boolean> marks) {
        return marks.thenCombine(cache.filterStore().addEarly(texts(some)), Boolean::logicalAnd);
    }

    private static List<String> texts(Collection<Address> some) {
        return some.stream().map(Address::text).toList();
    }
}
