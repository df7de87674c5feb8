package dev.seawall.internal.cache;

import dev.seawall.Mode;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.generation.CacheGeneration;
import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.Window;
import dev.seawall.internal.local.LocalCopies;
import dev.seawall.internal.recovery.Journal;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.InvalidationCounter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The caches of one name on one node. They differ in their value type, and a write to one is a write to all. */
public final class CacheGroup {
    private static final Logger log = LoggerFactory.getLogger(CacheGroup.class);

    private static final int STRIPES = 256;

    private final CacheGeneration generation;
    private final Counters counters = new Counters();
    private final AtomicInteger openWrites = new AtomicInteger();
    private final List<Member> members = new CopyOnWriteArrayList<>();

    /** Counts this node's writes by a hash of their key, once a variant has been read: no write can list the variants. */
    private final AtomicReference<AtomicInteger @Nullable []> writesByStripe = new AtomicReference<>();

    private final InvalidationCounter invalidations;
    private final String name;
    private final boolean tracksSql;
    private final EndedEntries endedEntries = new EndedEntries();
    private final List<Consumer<Mode>> modeListeners = new ArrayList<>();
    private volatile Mode mode = Mode.NORMAL;

    private record Member(CacheSettings<?, ?> settings, CacheKeys<?> keys, LocalCopies<?> local) {}

    public CacheGroup(
            CacheSettings<?, ?> first, Generations generations, Journal journal, InvalidationCounter invalidations) {
        name = first.name();
        tracksSql = first.tracksSql();
        this.invalidations = invalidations;
        Duration tombstone = first.lifetimes().tombstone();
        generation = generations.register(
                new Window(first.name(), first.maxStaleness(), first.strong()),
                first.tags() != null,
                tombstone.equals(CacheSettings.SHORTEST_TOMBSTONE) ? null : tombstone,
                first.audit().startsInShadow());
        generation.keyShapes().onNewRival(() -> {
            log.warn(
                    "Another node has another version of a key class of cache '{}'. Until that has been gone for five"
                            + " minutes, each write clears the cache.",
                    name);
            Futures.detach(journal.deliverAll(List.of(generations.clearOf(generation))));
        });
    }

    public CacheGeneration generation() {
        return generation;
    }

    public boolean tracksSql() {
        return tracksSql;
    }

    public EndedEntries endedEntries() {
        return endedEntries;
    }

    public Counters counters() {
        return counters;
    }

    /** Counts the unfinished writes on this node that name the cache. While there is none, a hit asks no thread-local. */
    public AtomicInteger openWrites() {
        return openWrites;
    }

    /** Adds a member, or throws {@link IllegalArgumentException}. The caller lets one in at a time. */
    public void admit(CacheSettings<?, ?> cache, CacheKeys<?> keys, LocalCopies<?> local) {
        for (Member member : members) {
            if (member.keys().shape() == keys.shape() || member.keys().keyShape() != keys.keyShape()) {
                throw new IllegalArgumentException("This Seawall instance has a cache named '" + cache.name()
                        + "' already. Build each cache once and share it, or choose another name. Only a cache with the"
                        + " same key type and another value type can share a name.");
            }
            if (!termsOfWrites(member.settings()).equals(termsOfWrites(cache))) {
                throw new IllegalArgumentException(
                        "The caches named '" + cache.name()
                                + "' differ in consistency, maxStaleness, replicaLag, startInShadow, trackSql or having tags. Set these alike.");
            }
            if (!member.settings().gate().equals(cache.gate())) {
                throw new IllegalArgumentException("The caches named '" + cache.name()
                        + "' share one gate, but differ in ownGate or noGate. Set these alike.");
            }
        }
        members.add(new Member(cache, keys, local));
    }

    /** Applies a write of one key made on this node. */
    public void forget(Object identity) {
        AtomicInteger[] stripes = writesByStripe.get();
        if (stripes != null) {
            stripeOf(stripes, identity).incrementAndGet();
            invalidations.add();
        }
        Object entry = KeyFormat.entryOf(identity);
        members.forEach(member -> member.local().forget(entry));
    }

    /** Returns a count that changes whenever this node writes the key that an identity is a variant of. */
    AtomicInteger writesOfVariants(Object identity) {
        AtomicInteger[] stripes = writesByStripe.updateAndGet(known -> known != null
                ? known
                : Stream.generate(AtomicInteger::new).limit(STRIPES).toArray(AtomicInteger[]::new));
        return stripeOf(Objects.requireNonNull(stripes), identity);
    }

    private static AtomicInteger stripeOf(AtomicInteger[] stripes, Object identity) {
        return stripes[Math.floorMod(KeyFormat.entryOf(identity).hashCode(), STRIPES)];
    }

    /** Applies a clear made on this node, in constant time. */
    public void forgetAll() {
        generation.noteLocalClear();
        members.forEach(member -> member.local().sweep());
    }

    public Mode mode() {
        return mode;
    }

    /** Tells a listener the mode, now and after each change. It must not block. */
    public synchronized void onMode(Consumer<Mode> listener) {
        modeListeners.add(listener);
        listener.accept(mode);
    }

    /** Takes on the latest mode, which is asked for under the lock so that an earlier one cannot overtake it. */
    public synchronized void switchTo(Supplier<Mode> latest) {
        Mode next = latest.get();
        if (next != mode) {
            forgetAll();
            mode = next;
            modeListeners.forEach(listener -> listener.accept(next));
            log.atLevel(next == Mode.NORMAL ? Level.INFO : Level.WARN).log("Cache '{}' is in mode {}", name, next);
        }
    }

    private static List<Object> termsOfWrites(CacheSettings<?, ?> settings) {
        return List.of(
                settings.strong(),
                settings.maxStaleness(),
                settings.replicaLag(),
                settings.tags() != null,
                settings.tracksSql(),
                settings.audit().startsInShadow());
    }
}
