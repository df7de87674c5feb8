package dev.seawall.internal.write;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.internal.cache.Address;
import dev.seawall.internal.cache.CacheGroup;
import dev.seawall.internal.cache.Counter;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.entry.EntryVersion;
import dev.seawall.internal.entry.Mark;
import dev.seawall.internal.entry.Marks;
import dev.seawall.internal.entry.Marks.Purpose;
import dev.seawall.internal.entry.WriteHistory;
import dev.seawall.internal.entry.WriteToken;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Generation;
import dev.seawall.internal.generation.Generations.ClearMark;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.redis.Command;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keys of one cache that a write names, and whether it clears the cache. Its write's lock guards it. */
final class CacheChange extends Change {
    /**
     * More keys also take longer to add, so renewing all their marks every few seconds would cost the square of their number.
     * Beyond this many, a mark's term grows with the age of its write.
     */
    private static final int FEW_KEYS = 100;

    private static final int TERM_PER_AGE = 8;

    /** In ordinary terms. It bounds how long a dead writer keeps its keys out of the cache. */
    private static final int LONGEST_TERM = 12;

    private final WriteTarget<?, ?> cache;
    private final Marks marks;
    private final Invalidator invalidator;
    private final Clock clock;
    private final WriteToken token;
    private final long begunAt;
    private final List<KeyChange> keys = new ArrayList<>(1);

    /** Null while there is at most one key, as in most writes. */
    private @Nullable Map<Object, KeyChange> byEntry;

    private boolean cleared;
    private @Nullable ClearMark clearMark;
    private @Nullable CompletableFuture<Boolean> renewal;
    private volatile boolean large;
    private volatile boolean ending;

    CacheChange(
            WriteTarget<?, ?> cache,
            Marks marks,
            Invalidator invalidator,
            Clock clock,
            WriteToken token,
            long begunAt) {
        this.cache = cache;
        this.marks = marks;
        this.invalidator = invalidator;
        this.clock = clock;
        this.token = token;
        this.begunAt = begunAt;
        cache.group().openWrites().incrementAndGet();
        invalidator.expectWrite(cache.generation());
    }

    boolean isOf(CacheGroup group) {
        return cache.group() == group;
    }

    boolean covers(Object identity) {
        return cleared || find(KeyFormat.entryOf(identity)) != null;
    }

    /** Adds keys that are about to change. The future fails if the cache is STRONG and Redis did not take the marks. */
    CompletableFuture<Void> mark(List<Address> addresses) {
        List<KeyChange> added = new ArrayList<>(addresses.size());
        for (Address address : addresses) {
            KeyChange key = keyOf(address);
            key.put = null;
            added.add(key);
        }
        return accept(added, each(added, key -> {
            CompletableFuture<@Nullable Mark> earlier = key.markInForce(clock);
            return acknowledged(earlier != null ? earlier : set(key, Purpose.MARK));
        }));
    }

    /** Like {@link #mark}, for a key that may get a value. A version says since when the value is known to be current. */
    CompletableFuture<Void> reserve(Address address, EntryGenerations generations, @Nullable EntryVersion version) {
        if (version != null && covers(address.entry())) {
            return mark(List.of(address));
        }
        KeyChange key = keyOf(address);
        if (key.put != null) {
            key.put.clear();
            return accept(List.of(key), acknowledged(set(key, Purpose.RENEW)));
        }
        CompletableFuture<@Nullable Mark> mark = version == null
                ? set(key, Purpose.RESERVE)
                : key.mark(() -> marks.reserve(version, token, cache.lifetimes()));
        // The value gets the generation from the time of the reservation, so that a later clear makes it a miss.
        CompletableFuture<Generation> generation = version == null
                ? cache.generationAfter(mark, generations, clock)
                : completedFuture(version.generation());
        CompletableFuture<@Nullable WriteHistory> history = mark.thenCombine(
                Futures.orElse(generation, null),
                (made, known) ->
                        made == null || known == null ? null : marks.historyIn(made, known, cache.lifetimes()));
        key.put = new Put(generations, (values, datesFrom) -> {
            WriteHistory found = history.getNow(null);
            return found == null || key.hadFailure() || !found.isQuietSince(datesFrom)
                    ? null
                    : Marks.put(address.redisKey(), token, cache.lifetimes(), found.generation(), values);
        });
        return accept(List.of(key), history.thenApply(found -> mark.join() != null));
    }

    /** Adds keys whose change is committed already. */
    void add(List<Address> addresses) {
        addresses.forEach(this::keyOf);
        accepted = true;
    }

    /** Adds a key whose change, if there was one, is committed already. It may get a value while it keeps its version. */
    void add(Address address, EntryGenerations generations, EntryVersion version) {
        keyOf(address).put = new Put(generations, (values, datesFrom) -> version.put(token, values, datesFrom));
        accepted = true;
    }

    /** Before the commit, a STRONG clear can be refused. It is sent at the end all the same, as a refused key is. */
    void clear(boolean committed) {
        cleared = true;
        if (!committed) {
            invalidator.ensureReachable(readers(), invalidator.clearOf(cache.generation()));
        }
        accepted = true;
    }

    /** Lets other nodes make the clear if this one dies before the end of the write. */
    CompletableFuture<Void> markClear() {
        if (clearMark != null) {
            return Futures.done();
        }
        clearMark = invalidator.newClearMark(cache.generation());
        return clearMark.set(marks.term());
    }

    /** Returns null if the key is not reserved, or has been added again since. */
    @Nullable
    Put putOf(Address address) {
        KeyChange key = find(address.entry());
        return key == null ? null : key.put;
    }

    void dropValues() {
        for (KeyChange key : keys) {
            if (key.put != null) {
                key.put.clear();
            }
        }
    }

    /** Sets the marks again that may need it, and adds the keys to any build of the filter that has begun meanwhile. */
    @Override
    void renew() {
        if (clearMark != null) {
            Futures.detach(clearMark.set(marks.term()));
        }
        if (renewal == null || renewal.isDone()) {
            long horizon = clock.now() + marks.term().toNanos();
            List<KeyChange> due =
                    keys.stream().filter(key -> key.needsRenewal(horizon)).toList();
            renewal = withFilter(List.copyOf(keys), each(due, key -> acknowledged(set(key, Purpose.RENEW))));
        }
    }

    @Override
    boolean isCoveredByMarks() {
        List<Long> builds = cache.filterStore().recentBuilds();
        if (builds == null
                || clears()
                || cache.hasUnreadChange()
                || !readers().window().isZero()
                || !invalidator.mayLeaveInFlight(keys.size())) {
            return false;
        }
        // The end must have ample time to arrive before the mark lapses.
        long horizon = clock.now() + marks.term().toNanos() / 2;
        for (KeyChange key : keys) {
            Mark mark = key.acknowledgedMark();
            if (mark == null || !mark.lastsUntil(horizon) || !builds.equals(key.addedTo)) {
                return false;
            }
        }
        return true;
    }

    @Override
    CompletableFuture<Boolean> send(boolean awaited) {
        ending = true;
        cleared = clears();
        List<Notice> notices = new ArrayList<>(keys.size());
        for (KeyChange key : keys) {
            notices.add(endOf(key, awaited));
        }
        if (cleared) {
            notices.add(clearMark == null ? invalidator.clearOf(cache.generation()) : clearMark.end());
        }
        CompletableFuture<Boolean> sent = each(notices, notice -> invalidator.send(notice, awaited));
        if (!keys.isEmpty() && !hasNoFilter(cache.filterStore().recentBuilds())) {
            sent = sent.thenCombine(cache.filterStore().add(textsOf(keys)), Boolean::logicalAnd);
        }
        // The change may be the declaration of a STRONG reader, which this write then has to wait for.
        return awaited && cache.hasUnreadChange()
                ? sent.thenCombine(readers().catchUpTo(clock.now()), (acknowledged, read) -> acknowledged)
                : sent;
    }

    @Override
    void dropLocalCopies() {
        forget(keys);
        if (cleared) {
            cache.group().forgetAll();
        }
        cache.group().openWrites().decrementAndGet();
        cache.group().counters().count(Counter.WRITES);
    }

    @Override
    List<Notice> unmarked() {
        return cleared ? List.of(invalidator.clearOf(cache.generation())) : List.of();
    }

    @Override
    ReaderWindows readers() {
        return cache.generation().readers();
    }

    /** Nodes with another version of a key's class have it under a text that this one cannot work out. */
    private boolean clears() {
        return cleared || cache.generation().keyShapes().haveRivals();
    }

    private Notice endOf(KeyChange key, boolean awaited) {
        String redisKey = key.address.redisKey();
        Command command = null;
        if (key.put != null && !key.put.isEmpty()) {
            command = key.put.command();
            if (command == null) {
                cache.group().counters().count(Counter.REFUSED_FILLS);
            }
        }
        if (command == null) {
            command = Marks.invalidate(redisKey, token, cache.lifetimes(), awaited);
        }
        return Marks.end(redisKey, cache.generation(), token, cache.lifetimes().tombstone(), command);
    }

    /** The later windows of a large renewal are sent without the lock, and must not mark a key after its end. */
    private CompletableFuture<@Nullable Mark> set(KeyChange key, Purpose purpose) {
        return key.mark(() -> ending ? completedFuture(null) : sendMark(key.address.redisKey(), purpose));
    }

    private CompletableFuture<@Nullable Mark> sendMark(String key, Purpose purpose) {
        long ordinary = marks.term().toNanos();
        long byAge = large && cache.isTracked() ? TERM_PER_AGE * (clock.now() - begunAt) : 0;
        return byAge <= ordinary
                ? marks.set(key, token, cache.lifetimes(), purpose)
                : marks.setLong(
                        key,
                        token,
                        cache.lifetimes(),
                        purpose,
                        Duration.ofNanos(Math.min(byAge, LONGEST_TERM * ordinary)));
    }

    private CompletableFuture<Void> accept(List<KeyChange> added, CompletableFuture<Boolean> marked) {
        return withFilter(added, marked).thenAccept(acknowledged -> {
            forget(added);
            if (!acknowledged && readers().isStrong()) {
                throw invalidator.refusal(readers());
            }
            accepted = true;
        });
    }

    /** Adds keys to the cache's filter before their commit, if it may have one. */
    private CompletableFuture<Boolean> withFilter(List<KeyChange> some, CompletableFuture<Boolean> marked) {
        List<Long> builds = cache.filterStore().recentBuilds();
        if (hasNoFilter(builds)) {
            some.forEach(key -> key.addedTo = builds);
            return marked;
        }
        List<KeyChange> due = some.stream()
                .filter(key -> builds == null || !builds.equals(key.addedTo))
                .toList();
        return marked.thenCombine(cache.filterStore().addEarly(textsOf(due)), (acknowledged, added) -> {
            due.forEach(key -> key.addedTo = added ? builds : null);
            return acknowledged && added;
        });
    }

    private void forget(List<KeyChange> some) {
        for (KeyChange key : some) {
            cache.group().forget(key.address.entry());
        }
    }

    private @Nullable KeyChange find(Object entry) {
        if (byEntry != null) {
            return byEntry.get(entry);
        }
        return !keys.isEmpty() && keys.get(0).address.entry().equals(entry) ? keys.get(0) : null;
    }

    private KeyChange keyOf(Address address) {
        KeyChange key = find(address.entry());
        if (key != null) {
            return key;
        }
        key = new KeyChange(address);
        if (keys.size() == 1) {
            byEntry = new HashMap<>(Map.of(keys.get(0).address.entry(), keys.get(0)));
        }
        if (byEntry != null) {
            byEntry.put(address.entry(), key);
        }
        keys.add(key);
        if (keys.size() > FEW_KEYS) {
            large = true;
        }
        return key;
    }

    private static <T> CompletableFuture<Boolean> each(List<T> items, Function<T, CompletableFuture<Boolean>> step) {
        return items.size() == 1 ? step.apply(items.get(0)) : Futures.inWindows(items, step);
    }

    private static CompletableFuture<Boolean> acknowledged(CompletableFuture<@Nullable Mark> mark) {
        return mark.thenApply(Objects::nonNull);
    }

    private static boolean hasNoFilter(@Nullable List<Long> builds) {
        return builds != null && builds.isEmpty();
    }

    private static List<String> textsOf(List<KeyChange> some) {
        return some.stream().map(key -> key.address.text()).toList();
    }
}
